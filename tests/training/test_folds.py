from pathlib import Path

import pytest

from sparta.evaluation.scores import span_scores
from sparta.formats.writing import write_case
from sparta.training import finetuning
from sparta.training.dev_scores import read_dev_predictions
from tests.corpus_for_tests import DEV_REPORTS, REPORTS


@pytest.fixture
def command(files, tiny_encoder, tmp_path):
    write_case(tmp_path / "es-train.txt", DEV_REPORTS)
    train = ("--train", files / "en-train.txt", "--train", tmp_path / "es-train.txt")
    learning = ("--epochs", 6, "--batch-size", 2, "--learning-rate", 5e-3, "--reorder", 0)
    return ("finetune", "--recipe", "paper", "--model", tiny_encoder, *train, *learning)


def test_every_document_is_scored_once_and_a_stopped_run_resumes(cli, command, monkeypatch):
    train_in = finetuning.train_in

    def stop(path, command, request):
        if request.settings.fold == 2:
            raise OSError("The disk is full.")
        return train_in(path, command, request)

    with monkeypatch.context() as patch:
        patch.setattr(finetuning, "train_in", stop)
        assert cli(*command, "--folds", 2).code == 1
    first = Path("runs/finetune-1/fold-1/model/model.safetensors").stat().st_mtime_ns
    outcome = cli("finetune", "--resume", "--json")
    result = outcome.json
    assert Path("runs/finetune-1/fold-1/model/model.safetensors").stat().st_mtime_ns == first
    assert result["runs"] == ["runs/finetune-1/fold-1", "runs/finetune-1/fold-2"]
    assert "--model runs/finetune-1/fold-1 --model runs/finetune-1/fold-2" in outcome.err

    pairs = [pair for run in result["runs"] for pair in read_dev_predictions(Path(run))]
    gold, predicted = zip(*pairs, strict=True)
    assert sorted(d.words for d in gold) == sorted(d.words for d in REPORTS + DEV_REPORTS)
    assert result["dev_f1"] == span_scores(gold, predicted)["f1"] > 0
    assert list(result["dev_f1_by_language"]) == ["en", "es"] and "best_epoch" not in result
    assert "over all folds" in cli("finetune", "--resume").out
    assert cli("average", "runs/finetune-1", "--json").json["members"] == result["runs"]


def test_a_dev_file_and_too_many_folds_are_refused(cli, command, files):
    assert "Leave out --dev" in cli(*command, "--folds", 2, "--dev", files / "en-dev.txt").err
    assert "too few documents for 9 folds" in cli(*command, "--folds", 9).err
    assert not Path("runs").exists()
