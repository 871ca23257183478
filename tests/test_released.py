"""What version 0.1 stored still opens and continues. Its files are in `released/0.1`."""

import csv
import json
import os
import shutil
from pathlib import Path

import pytest

import sparta
from sparta.extraction.folder import Extraction
from sparta.models.runs import read_run


@pytest.fixture
def expected(cli, tmp_path, monkeypatch):
    """Lays the stored files out, and gives what that version made of them."""
    # Its dropout is the CPU's kernel.
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    monkeypatch.delenv("SPARTA_KERNELS", raising=False)
    shutil.copytree(Path(__file__).with_name("released") / "0.1", tmp_path, dirs_exist_ok=True)
    for record in tmp_path.glob("*/run.json"):
        record.write_text(record.read_text().replace("ROOT", tmp_path.as_posix()))
    for weights in tmp_path.glob("joint/model/*.safetensors"):
        os.utime(weights, (1_700_000_000, 1_700_000_000))  # Git keeps no times.
    return json.loads(Path("expected.json").read_text())


def test_a_finished_run_predicts_reports_and_trains_on(cli, expected):
    found = sparta.Predictor("joint", precision="float32").predict(sparta.read("articles.json"))
    assert [[d.label, [span.text for span in d.spans]] for d in found] == expected["joint"]
    assert cli("report", "joint").code == 0
    assert "finished already" in cli("finetune", "--out", "joint", "--resume").err
    more = cli("finetune", "--model", "joint", "--train", "en-train.txt", "--epochs", 1, "--json")
    assert read_run(more.json["run"]).record.settings["split_seed"] == 2


@pytest.mark.parametrize("command", ["finetune", "pretrain"])
def test_a_stopped_run_ends_as_it_would_have(cli, expected, command):
    recipe = "default" if command == "finetune" else "pretrain"
    job = [command, "--out", f"stopped-{command}", "--resume", "--recipe", recipe, "--seed", 2]
    job += ["--batch-size", 4, "--set", "dev_share=0.3", "--set", "precision=float32", "--json"]
    job += ["--epochs", 4] if command == "finetune" else ["--epochs", 3, "--learning-rate", 1e-2]
    outcome = cli(*job)
    assert "Continuing after step" in outcome.err
    # The held-out masks follow the split's seed, which such a run takes from its own.
    assert outcome.json["dev_loss"] == pytest.approx(expected[command], rel=1e-4)


def test_a_stopped_corpus_stage_ends_as_it_would_have(cli, expected):
    for out, news in (("stopped-clean", "Resuming"), ("finished-clean", "already finished")):
        assert news in cli("corpus", "clean", "stories.jsonl", "--out", out, "--shard-size", 2).err
    for path in Path("finished-clean").glob("[!.]*"):
        assert path.read_bytes() == Path("stopped-clean", path.name).read_bytes()
    assert cli("corpus", "stats", "finished-clean", "--json").json["total"] == 4


def test_a_stopped_extraction_ends_as_it_would_have(cli, expected):
    def rows(folder):
        with Path(folder, "spans.csv").open(encoding="utf-8-sig") as file:
            return [row[:-1] for row in csv.reader(file)]  # Confidences depend on the precision.

    for out, news in (("stopped", "Resuming"), ("finished", "already finished")):
        assert (
            news
            in cli("extract", "news.jsonl", "--model", "joint", "--out", f"{out}-extraction").err
        )
    assert rows("stopped-extraction") == rows("finished-extraction")
    assert {row[0] for row in rows("stopped-extraction")} == {"id", "0", "257"}
    resumed = Extraction("stopped-extraction")
    assert {id for event in resumed.events for id in event.articles} == {0, 257}
    with pytest.raises(sparta.InputError, match="made by sparta 0.1"):
        Extraction("finished-extraction")


@pytest.mark.parametrize(
    ("damaged", "command"),
    [
        ("stopped-finetune/metrics.jsonl", "finetune --resume --out stopped-finetune"),
        (
            "stopped-extraction/.work/00000000.jsonl",
            "extract news.jsonl --model joint --out stopped-extraction",
        ),
    ],
)
def test_damage_to_what_it_did_not_stamp_is_refused_by_name(cli, expected, damaged, command):
    Path(damaged).write_text(Path(damaged).read_text().splitlines(True)[0])
    outcome = cli(*command.split())
    assert outcome.code == 1 and damaged in outcome.err
