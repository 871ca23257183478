import json
from pathlib import Path

import pytest

import sparta
from sparta.experiments.stages import shipped
from sparta.formats.overlap import HeldOut
from sparta.formats.splitting import join_words
from sparta.models.runs import read_run
from sparta.training.files import RunFiles
from sparta.training.settings import FinetuneSettings, settings_from
from sparta.training.supervision import gather_supervision

SMALL = {"epochs": 1, "seeds": 1, "precision": "float32"}


def trained_on(run):
    """What training makes of the run's recorded files, and the run's holdout."""
    run = read_run(run["run"])
    sources = RunFiles(*(run.files(role) for role in ("train", "dev", "test")), False)
    seen = gather_supervision(sources, settings_from(FinetuneSettings, run.record.settings))
    files = sorted(run.folder.glob("data/*-holdout.txt"))
    return seen, [document for path in files for document in sparta.read(path)]


def assert_sound(result, official):
    assert not result["failed"]
    for run in (run for run in result["runs"] if run["command"] == "finetune"):
        seen, holdout = trained_on(run)
        assert holdout and not any(map(HeldOut(holdout).shares_text, seen.train + seen.dev))
        assert not any(map(HeldOut(seen.dev).holds, seen.train))
        # Only translations of dev documents are leaks. The experiment drew the documents itself.
        leaks = seen.left_out.get("span-labelled documents that repeat dev text")
        assert run["stage"].startswith("TR") or not leaks
        assert run["zips"] and all(Path(path).is_file() for path in run["zips"])
    last = result["runs"][-1]["zips"][0]
    sparta.check([last], against=official / f"{Path(last).stem[-2:]}-test.txt")


def test_help_names_every_shipped_experiment(cli):
    text = "".join(cli("experiment", "--help").out.split())
    assert len(shipped()) == 8
    assert all(name.removeprefix("negative-documents") in text for name in shipped())


@pytest.mark.parametrize("number", ["1", "2", "3", "3.1", "3.2"])
def test_negative_documents(number, official, tiny_encoder, tmp_path, ran):
    amount = {"span_count": 3} if number == "3.2" else {"span_share": 0.2}
    result = sparta.experiment(
        f"negative-documents-{number}",
        **{"data": official, "out": tmp_path, "model": tiny_encoder, "gru_size": 4},
        **SMALL | amount,
    )
    assert_sound(result, official)
    used = {r["stage"]: read_run(r["run"]).result["trained_on"] for r in result["runs"]}
    assert used["baseline"] == {"span-labelled documents": 3}
    coarse = {"3": 11, "3.1": 7, "3.2": 11}.get(number)
    assert used["doc"].get("coarse-only documents") == coarse
    assert ("negative documents" in used["doc"]) == (number != "1")
    assert "labelled sentences" in used["sent+doc"] and "labelled sentences" not in used["doc"]
    assert list(result["rows"][0]["scores"]) == ["dev", "en"]
    assert Path(result["files"][-2]).read_bytes().startswith(b"\x89PNG")


def test_reordering_scores_every_spanish_document_once(official, tiny_encoder, tmp_path, ran):
    result = sparta.experiment(
        "sparta-reordering", data=official, out=tmp_path, model=tiny_encoder, loss="dice", **SMALL
    )
    assert_sound(result, official)
    assert [row["variant"]["reorder"] for row in result["rows"]] == [0, 3]
    held = [d for run in result["runs"][:3] for d in trained_on(run)[1]]
    spanish = sparta.read(official / "subtask4-token" / "es-train.txt")
    assert sorted(d.words for d in held if d.lang == "es") == sorted(d.words for d in spanish)
    assert len({tuple(d.words) for d in held if d.lang == "en"}) == 2


def test_table_3(official, tiny_encoder, tmp_path, ran):
    result = sparta.experiment(
        "sparta-table-3",
        **{"data": official, "out": tmp_path / "out", "model": tiny_encoder},
        **SMALL | {"holdout_folds": 2, "pretrain.epochs": 2},
    )
    assert_sound(result, official)
    # Subtask 1 has 30 articles, and two of them are the English holdout.
    pretrained = read_run(result["runs"][0]["run"])
    assert pretrained.record.articles == 28 and not pretrained.record.sample
    starts = {
        Path(read_run(run["run"]).record.settings["model"])
        for run in result["runs"]
        if run["stage"] == "PT1"
    }
    assert starts == {Path(result["runs"][0]["run"], "epochs", n) for n in "12"}
    chosen = [row["stage"] for row in result["rows"] if row["chosen"]]
    assert chosen == ["IBM-S1", "PT1", "PT2", "FT-es-1", "FT-es-2"]
    assert sum(run["has_model"] for run in result["runs"]) == 6

    # A run made elsewhere can stand in for a stage, and is never deleted.
    borrowed = json.dumps(result["runs"][0]["run"])
    (tmp_path / "borrow.toml").write_text(
        f'keep = "none"\n[[stage]]\ncommand = "pretrain"\nrun = {borrowed}'
        '\n[[stage]]\nfrom = "pretrain"\neach_epoch = true\n'
    )
    again = sparta.experiment(tmp_path / "borrow.toml", data=official, out=tmp_path / "b", **SMALL)
    assert [run["has_model"] for run in again["runs"]] == [True, False, False]
    assert all(start.is_dir() for start in starts)


def test_table_4_never_trains_on_a_translated_holdout(official, tiny_encoder, tmp_path, ran):
    english = sparta.read(official / "subtask4-token" / "en-train.txt")
    supplied = {}
    for lang, word in (("es", "hoy"), ("pr", "hoje")):
        lines = [f"{word} {join_words(s.words)}\n" for d in english for s in d.sentences]
        (tmp_path / f"{lang}.txt").write_text("".join(lines))
        supplied[f"{lang}-pseudo.translation"] = tmp_path / f"{lang}.txt"
    result = sparta.experiment(
        "sparta-table-4",
        **{"data": official, "out": tmp_path / "out", "model": tiny_encoder},
        **SMALL | supplied | {"holdout_folds": 2, "aligner": tiny_encoder, "keep_all": True},
    )
    assert_sound(result, official)
    seen = {run["stage"]: trained_on(run)[0] for run in result["runs"][2:]}
    # Of 20 English documents, two are the holdout and two choose the epoch.
    assert sum(d.origin is not None for d in seen["TR-es"].train) == 16
    assert sum(d.origin is not None for d in seen["TR-en+es+pr"].train) == 32
    assert {d.lang for d in seen["TR-pr"].train} == {"es", "pr"}
    assert {d.lang for d in seen["TR-pr"].dev} == {"en"}
