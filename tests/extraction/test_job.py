import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import sparta
from sparta.extraction import tagging
from sparta.formats.splitting import join_words
from tests.corpus_for_tests import OTHER_NEWS, REPORTS, write_rows

TEXTS = [join_words(report.words) for report in REPORTS]
OUTPUTS = ("spans.csv", "mentions.csv", "events.csv", "tagged.jsonl.gz", "report.html")


def table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return [(Path(folder) / name).read_bytes() for name in OUTPUTS]


def news(path, texts):
    return write_rows(path, [{"id": f"0{n}", "text": text} for n, text in enumerate(texts)])


def test_a_spreadsheet_becomes_tables(cli, tagger_run):
    rows = f"\ufeffID;Text;Note\r\n007;{TEXTS[0]};=1+1\r\n008;;\r\n009;{TEXTS[1]};-5\r\n"
    Path("news.csv").write_bytes(rows.encode())
    done = cli("extract", "news.csv", "--model", tagger_run, "--out", "my out")
    assert done.code == 0
    assert "Tagged 2 articles; none were filtered" in done.out
    assert "Skipped 008: The text is empty." in done.err and "'my out/report.html'" in done.err
    spans = table("my out/spans.csv")
    assert list(spans[0]) == ["id", "sentence", "label", "text", "start", "end", "confidence"]
    gold = [(span.label, span.text) for report in REPORTS[:2] for span in report.spans]
    assert [(row["label"], row["text"]) for row in spans] == gold
    texts = {"007": TEXTS[0], "009": TEXTS[1]}
    assert all(texts[r["id"]][int(r["start"]) : int(r["end"])] == r["text"] for r in spans)
    first, *_, last = table("my out/mentions.csv")
    assert first["evidence"] == "Workers marched in Delhi, India."
    assert (first["place"], first["Note"], last["Note"]) == ("Delhi; India", "'=1+1", "-5")
    assert table("my out/skipped.csv") == [{"id": "008", "reason": "The text is empty."}]


def test_a_joint_model_gives_no_rows_for_other_news(cli, joint_run):
    path = news("news.jsonl", [OTHER_NEWS[0], TEXTS[0], "\u200b", OTHER_NEWS[1]])
    options = ("--format", "jsonl", "--no-evidence", "--json")
    result = cli("extract", path, "--model", joint_run, *options).json
    assert [result[name] for name in ("tagged", "filtered", "skipped")] == [1, 2, 1]
    rows = list(map(json.loads, Path("extracted/mentions.jsonl").read_bytes().splitlines()))
    assert {row["id"] for row in rows} == {"01"}
    assert rows[0]["protest_probability"] > 0.5 and "evidence" not in rows[0]


def test_the_newest_run_with_a_span_head_is_the_default(cli, tagger_run, classifier_run):
    path = write_rows("news.jsonl", [{"id": 1, "text": text} for text in TEXTS[:2]])
    assert "sparta finetune" in cli("extract", path).err
    assert "no span head" in cli("extract", path, "--model", classifier_run).err
    assert not Path("extracted").exists()
    Path("runs").mkdir()
    Path("runs/tagger").symlink_to(tagger_run)
    Path("runs/classifier").symlink_to(classifier_run)
    done = cli("extract", path)
    assert done.code == 0 and "Using runs/tagger" in done.err
    assert "1 of the articles repeat an earlier id" in done.err


def test_nothing_is_overwritten(cli, tagger_run):
    command = ("extract", news("news.jsonl", TEXTS), "--model", tagger_run)
    assert "already holds other files" in cli(*command, "--out", ".").err
    first = cli(*command, "--json").json
    Path("extracted/mentions.csv").write_text("edited")
    assert cli(*command, "--json").json == first
    assert "another --format" in cli(*command, "--format", "xlsx").err
    news("news.jsonl", TEXTS[:2])
    assert "other input files" in cli(*command).err
    assert Path("extracted/mentions.csv").read_text() == "edited"


def test_an_interrupted_job_resumes(tmp_path, tagger_run, monkeypatch):
    monkeypatch.setattr(tagging, "PART_ARTICLES", 3)
    path = news(tmp_path / "news.jsonl", TEXTS)
    sparta.extract(path, model=tagger_run, out=tmp_path / "whole")
    stream, started = sparta.Extractor.stream, []

    def interrupted_once(self, part):
        started.append(part[0].id)
        if len(started) == 2:
            raise KeyboardInterrupt
        return stream(self, part)

    monkeypatch.setattr(sparta.Extractor, "stream", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        sparta.extract(path, model=tagger_run, out=tmp_path / "out")
    assert not (tmp_path / "out" / "spans.csv").exists()
    sparta.extract(path, model=tagger_run, out=tmp_path / "out")
    assert started == ["00", "03", "03", "06"]
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_two_processes_write_what_one_does(tmp_path, tagger_run):
    path = news(tmp_path / "news.jsonl", TEXTS * 70)
    sparta.extract(path, model=tagger_run, out=tmp_path / "one")
    command = [sys.executable, "-m", "sparta", "extract", path, "--model", tagger_run, "--json"]
    processes = [
        subprocess.Popen(
            [*command, "--out", tmp_path / "two"],
            env=os.environ | {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": "2"},
            stdout=subprocess.PIPE,
        )
        for rank in "01"
    ]
    try:
        first, second = (process.communicate(timeout=120)[0] for process in processes)
    finally:
        for process in processes:
            process.kill()
    assert (json.loads(first)["tagged"], second) == (560, b"")
    assert contents(tmp_path / "two") == contents(tmp_path / "one")


def test_an_ensemble_with_a_joint_model_filters(tmp_path, tagger_run, joint_run):
    path = news(tmp_path / "news.jsonl", [TEXTS[0], OTHER_NEWS[0]])
    result = sparta.extract(path, model=[tagger_run, joint_run], out=tmp_path / "out")
    assert (result["tagged"], result["filtered"], result["mentions"]) == (1, 1, 2)


def test_mistakes_are_refused_before_the_model_is_opened(cli):
    path = write_rows("news.jsonl", [{"text": "They marched.", "html": "x" * 40_000}])
    assert "'html'" in cli("extract", path, "--format", "xlsx", "--model", "none").err
    assert "Unknown format 'xls'" in cli("extract", path, "--format", "xls").err
    assert "Unknown language 'fr'" in cli("extract", path, "--lang", "fr").err


def test_a_multitask_model_filters(cli, train_tiny, files):
    train = [files / "en-train.txt", files / "articles.json"]
    shape = {"gru_size": 16, "head_learning_rate": 5e-3, "sentence_loss": False, "reorder": 0}
    run = train_tiny(recipe="multitask", train=train, batch_size=16, **shape)
    result = cli("extract", files / "articles.json", "--model", run, "--json").json
    assert (result["has_filter"], result["tagged"], result["filtered"]) == (True, 8, 6)
    assert "protest_probability" in Path("extracted/mentions.csv").read_text("utf-8")
