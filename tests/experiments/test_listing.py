import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sparta
from sparta.experiments.listing import models_of
from sparta.experiments.outcomes import read_outcome
from sparta.runtime.claims import claim_folder

HOLDER = """
import pathlib, sys
from sparta.runtime.claims import claim_folder
with claim_folder(pathlib.Path(sys.argv[1])):
    print(flush=True)
    sys.stdin.read()
"""


def copy(run, name, settings=(), result=(), **record):
    folder = shutil.copytree(run, Path("runs", name))
    stored = json.loads((folder / "run.json").read_text()) | record
    stored["settings"].update(settings)
    stored["result"].update(result)
    (folder / "run.json").write_text(json.dumps(stored))
    return folder


def names(listing, key):
    return [(Path(run["run"]).name, run[key]) for run in listing["runs"]]


def test_runs_are_ranked_only_against_those_with_the_same_dev_set(
    cli, tagger_run, joint_run, classifier_run, train_tiny
):
    copy(tagger_run, "worse", result={"dev_f1": 10.0})
    copy(joint_run, "joint", result={"dev_f1": 30.0})
    copy(tagger_run, "unstamped", result={"dev_f1": 20.0, "dev_stamp": None})
    copy(classifier_run, "classifier", result={"dev_f1": 99.0})
    train_tiny(Path("runs/other-dev"), epochs=1, dev=None)
    train_tiny(Path("runs/final"), epochs=1, dev=None, dev_share=0)
    listing = cli("runs", "--json").json
    assert names(listing, "group") == [
        *(("joint", 1), ("unstamped", 1), ("worse", 1)),
        *(("other-dev", 2), ("classifier", 3), ("final", None)),
    ]
    assert listing["differences"] is None
    shown = cli("runs")
    assert "Group 3: subtask 1" in shown.out and "only within a group" in shown.out
    assert "Next: sparta report" in shown.err and "joint" in shown.err


def test_only_what_differs_is_shown(cli, tagger_run, joint_run):
    a, b = copy(tagger_run, "a"), copy(tagger_run, "b", {"seed": 7, "loss": "dice"})
    assert cli("runs", a, b, "--json").json["differences"].keys() == {"seed", "loss"}
    assert "dice" in cli("runs", a, b).out and "batch_size" not in cli("runs", a, b).out
    assert "batch_size" in cli("runs", a, a).out
    assert "the same settings" in cli("runs", a, tagger_run).out
    files = sparta.runs(a, joint_run)["differences"]["train files"]
    assert files[str(a)] == [] and files[str(joint_run)][0].startswith("articles.json@")


def test_a_live_run_is_told_from_a_killed_one_and_left_alone(cli, tagger_run):
    folder = copy(tagger_run, "run", status="running")
    copy(tagger_run, "stopped", status="stopped")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, folder], **pipes) as holder:
        holder.stdout.readline()
        before = sorted(folder.iterdir())
        assert dict(names(sparta.runs(), "status")) == {"run": "running", "stopped": "stopped"}
        with pytest.raises(sparta.InputError, match="Another command"), claim_folder(folder):
            pass
        holder.kill()
    assert dict(names(sparta.runs(), "status"))["run"] == "killed"
    assert sorted(folder.iterdir()) == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:50],
        lambda text: "",
        lambda text: "[]",
        lambda text: text.replace('"version": ', '"version": 9'),
        lambda text: text.replace('"dev_f1": ', '"dev_f1": "high", "was": '),
    ],
)
def test_a_damaged_record_hides_no_other_run(cli, tagger_run, damage):
    copy(tagger_run, "sound")
    record = copy(tagger_run, "damaged") / "run.json"
    record.write_text(damage(record.read_text()))
    assert [name for name, _ in names(sparta.runs(), "status")] == ["sound"]
    assert str(record) in cli("runs").out


def test_mistakes_and_an_empty_folder(cli):
    assert "There is no run" in cli("runs").out and "sparta finetune" in cli("runs").err
    assert "does not exist" in cli("runs", "missing").err
    Path("empty").mkdir()
    assert "is not a run" in cli("runs", "empty").err


def test_folds_pretraining_and_averages(cli, train_tiny, tiny_encoder, files):
    folds = train_tiny(Path("runs/folds"), epochs=1, dev=None, folds=2)
    sparta.average(folds, "runs/mean")
    for rate in (1e-2, 1e-9):
        corpus, out = files / "articles.json", f"runs/{rate}"
        sparta.pretrain(corpus=corpus, model=tiny_encoder, epochs=2, learning_rate=rate, out=out)
    listing = sparta.runs()
    assert names(listing, "group") == [("folds", 1), ("0.01", 2), ("1e-09", 2), ("mean", None)]
    assert all(run["has_model"] for run in listing["runs"])
    assert "mean of 2 runs" in cli("runs").out and "dev loss" in cli("runs", "runs").out
    assert models_of(folds) == [folds / "fold-1", folds / "fold-2"]
    assert models_of(folds / "fold-2") == [folds / "fold-2"]
    with pytest.raises(sparta.InputError, match="different settings"):
        models_of("runs")


def test_an_experiment_and_the_models_of_its_rows(cli, grid, ran, capsys):
    path = grid("seeds = 2\nholdout = 0.2\ngrid = { warmup = [0.1, 0.2] }")
    row = Path(cli("experiment", path, "--json").json["rows"][0]["folder"])
    listing = sparta.runs("runs/grid")
    assert [run["group"] for run in listing["runs"]] == [1] * 4
    assert listing["differences"].keys() == {"warmup", "seed"}
    assert models_of(row) == [row / "seed-1", row / "seed-2"]
    with pytest.raises(sparta.InputError, match="Name one row"):
        models_of("runs/grid")
    shutil.rmtree(row / "seed-1/model")
    assert models_of(row) == [row / "seed-2"] and "seed-1 no longer" in capsys.readouterr().err
    assert "finished, no weights" in cli("runs", row).out
    with pytest.raises(sparta.InputError, match="no model to use"):
        models_of(row / "seed-1")
    for other in ("owner/name", row / "seed-2/model"):
        assert models_of(other) == [Path(other)]


def test_what_version_0_1_stored_opens_and_is_left_alone(cli, grid, ran):
    shutil.copytree(Path(__file__).with_name("released") / "0.1", "runs")
    (run,) = Path("runs/study").glob("*/seed-*")
    stored = json.loads((run / "outcome.json").read_text())
    assert read_outcome(run).summary.dev_f1 == stored["dev_f1"]
    (found,), counts = cli("runs", run, "--json").json["holdout"], stored["holdout"]["en"]
    assert found["scores"]["recall"] == pytest.approx(100 * counts["right"] / counts["gold"])
    assert counts["right"] and f"{found['scores']['f1']:.2f}" in cli("runs", run).out
    before = sorted(run.parent.rglob("*"))
    assert cli("experiment", grid(), "--out", "runs/study").code == 0
    assert sorted(run.parent.rglob("*")) == before and len(sparta.runs()["runs"]) == 2


def test_it_needs_no_torch(tagger_run):
    code = "import sparta, sys; sparta.runs(sys.argv[1]); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, tagger_run], check=True)
