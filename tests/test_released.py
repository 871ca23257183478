"""What version 0.1 stored still opens and continues. Its files are in `released/0.1`."""

import json
import shutil
from pathlib import Path

import pytest

import sparta
from sparta.training.runs import read_run


@pytest.fixture
def expected(cli, tmp_path, monkeypatch):
    """Lays the stored files out, and gives what that version made of them."""
    # Its dropout is the CPU's kernel.
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    monkeypatch.delenv("SPARTA_KERNELS", raising=False)
    shutil.copytree(Path(__file__).with_name("released") / "0.1", tmp_path, dirs_exist_ok=True)
    for record in tmp_path.glob("*/run.json"):
        record.write_text(record.read_text().replace("ROOT", tmp_path.as_posix()))
    return json.loads(Path("expected.json").read_text())


def test_a_finished_run_predicts_reports_and_trains_on(cli, expected):
    found = sparta.Predictor("joint", precision="float32").predict(sparta.read("articles.json"))
    assert [[d.label, [span.text for span in d.spans]] for d in found] == expected["joint"]
    assert cli("report", "joint").code == 0
    assert "finished already" in cli("finetune", "--out", "joint", "--resume").err
    more = cli("finetune", "--model", "joint", "--train", "en-train.txt", "--epochs", 1, "--json")
    assert read_run(more.json["run"]).record["settings"]["split_seed"] == 2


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
