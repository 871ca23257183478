import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from transformers import AutoModelForTokenClassification

from sparta import InputError
from sparta.formats.writing import write_case
from sparta.models.runs import read_run
from sparta.training import loop
from tests.corpus_for_tests import REPORTS, document
from tests.trainers import MODELS, gradient_of, trainer_for, weights_of

UNEVEN = [document("Delhi/place ."), document("Workers/participant marched/trigger " * 100)]


def log_of(run):
    return [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("loss", ["cross-entropy", "dice"])
@pytest.mark.parametrize("model", MODELS)
def test_micro_batches_give_the_gradient_of_one_batch(tiny_encoder, tmp_path, model, loss):
    whole, parts = (
        gradient_of(trainer_for(tiny_encoder, tmp_path, UNEVEN, model, loss=loss, piece_budget=n))
        for n in (4096, 8)
    )
    assert whole.norm() > 0.01
    torch.testing.assert_close(whole, parts, atol=1e-5, rtol=1e-3)


def test_steps_equal_plain_adamw_on_the_whole_embedding_table(tiny_encoder, tmp_path):
    settings = {"learning_rate": 1e-2, "weight_decay": 0.5, "epsilon": 1e-4, "clip": 0.5}
    trainer = trainer_for(tiny_encoder, tmp_path, REPORTS, batch_size=3, **settings)
    trainer.task.model.save(tmp_path / "before")
    plain = AutoModelForTokenClassification.from_pretrained(tmp_path / "before")
    groups = [
        {"params": [p for p in plain.parameters() if p.dim() > 1], "weight_decay": 0.5},
        {"params": [p for p in plain.parameters() if p.dim() == 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, lr=1e-2, eps=1e-4)
    for step in trainer.task.steps(0):
        trainer.take_step(step, 1.0)
        logits = [
            plain(torch.tensor(e.passage.windows[0])[None]).logits[0, e.passage.firsts]
            for e in step
        ]
        gold = torch.cat([torch.tensor(example.words) for example in step])
        optimiser.zero_grad()
        F.cross_entropy(torch.cat(logits), gold).backward()
        torch.nn.utils.clip_grad_norm_(plain.parameters(), 0.5)
        optimiser.step()
    trainer.task.model.save(tmp_path / "model")
    assert len(trainer.task.model.encoder.table.rows) < plain.config.vocab_size / 2
    torch.testing.assert_close(weights_of(tmp_path), plain.state_dict(), atol=2e-5, rtol=1e-4)


@pytest.mark.parametrize("model", MODELS)
def test_bf16_gradients_stay_close_to_float32(tiny_encoder, tmp_path, model):
    exact, rounded = (
        gradient_of(trainer_for(tiny_encoder, tmp_path, REPORTS, model, precision=precision))
        for precision in ("float32", "bf16")
    )
    assert 0 < (exact - rounded).norm() / exact.norm() < 0.05


def test_a_seed_gives_one_model(train_tiny):
    first, again, other = (weights_of(train_tiny(epochs=2, seed=seed)) for seed in (5, 5, 6))
    torch.testing.assert_close(first, again, atol=0, rtol=0)
    assert not torch.equal(first["classifier.weight"], other["classifier.weight"])


@pytest.mark.parametrize("stop", [1, 5, 9])
@pytest.mark.parametrize("precision", ["float32", "bf16", "fp16"])
def test_resuming_gives_the_weights_and_log_of_an_unbroken_run(
    train_tiny, tmp_path, monkeypatch, stop, precision
):
    settings = {"epochs": 3, "fresh_order": True, "average": 0.5, "precision": precision}
    unbroken, take_step = train_tiny(**settings), loop.Trainer.take_step
    monkeypatch.setattr(loop, "_WORK_PER_SAVE", 0)
    monkeypatch.setattr(loop, "_LEAST_SECONDS_BETWEEN_SAVES", 0)

    def interrupted(trainer, *arguments):
        if trainer.position.step == stop - 1:
            raise KeyboardInterrupt
        take_step(trainer, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop.Trainer, "take_step", interrupted)
        train_tiny(tmp_path / "run", **settings)
    assert (tmp_path / "run/state.safetensors").exists() == (stop > 1)
    resumed = train_tiny(tmp_path / "run", resume=True, **settings)
    torch.testing.assert_close(weights_of(resumed), weights_of(unbroken), atol=0, rtol=0)
    assert log_of(resumed) == log_of(unbroken)
    assert not (resumed / "state.safetensors").exists()


def test_a_killed_command_resumes_with_no_other_option(cli, tiny_encoder, files, tmp_path):
    job = ["finetune", "--model", tiny_encoder, "--train", files / "en-train.txt", "--epochs", "40"]
    job += ["--batch-size", "2"]
    child = subprocess.Popen([sys.executable, "-m", "sparta", *job], stderr=subprocess.DEVNULL)
    run, deadline = Path("runs/finetune-1"), time.monotonic() + 120
    while not (run / "state.safetensors").exists():
        assert child.poll() is None and time.monotonic() < deadline
        time.sleep(0.005)
    child.kill()
    child.wait()
    assert not read_run(run).is_finished
    assert "Continuing after step" in cli("finetune", "--resume").err
    assert cli(*job, "--out", "unbroken").code == 0
    torch.testing.assert_close(weights_of(run), weights_of(tmp_path / "unbroken"), atol=0, rtol=0)


def test_two_processes_give_the_gradients_and_predictions_of_one(
    cli, tiny_encoder, files, tmp_path
):
    # Seven windows in steps of three leave the second process idle in each epoch's last step.
    write_case(tmp_path / "train.txt", REPORTS[:5] + UNEVEN)
    job = ["finetune", "--model", tiny_encoder, "--train", tmp_path / "train.txt", "--recipe"]
    job += ["paper", "--dev", files / "en-dev.txt", "--epochs", "6", "--batch-size", "3"]
    job += ["--learning-rate", "0.01", "--reorder", "0", "--json"]
    for setting in ("dropout=0.0", "precision=float32", "piece_budget=16", "epsilon=1e-4"):
        job += ["--set", setting]
    one = cli(*job, "--out", "one").json
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--nnodes=1"]
    launch += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    launched = subprocess.run(
        [*launch, "-m", "sparta", *job, "--out", "two"],
        env=os.environ | {"ACCELERATE_USE_CPU": "true", "GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert launched.returncode == 0, launched.stderr
    assert json.loads(launched.stdout)["dev_f1"] == one["dev_f1"] > 0
    runs = (tmp_path / "one", tmp_path / "two")
    for ours, theirs in zip(*map(log_of, runs), strict=True):
        assert ours == pytest.approx(theirs, rel=1e-3)
    torch.testing.assert_close(*map(weights_of, runs), atol=1e-4, rtol=1e-3)
    assert len({(run / "dev-predictions.jsonl").read_text() for run in runs}) == 1


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_last_state(
    train_tiny, tmp_path, monkeypatch
):
    monkeypatch.setattr(loop, "_WORK_PER_SAVE", 0)
    take_step = loop.Trainer.take_step

    def poisoned(trainer, *arguments):
        if trainer.position.step == 6:
            trainer.optimiser.masters["heads.words.weight"].fill_(float("inf"))
        take_step(trainer, *arguments)

    with monkeypatch.context() as patch, pytest.raises(InputError, match="not finite at step 7"):
        patch.setattr(loop.Trainer, "take_step", poisoned)
        train_tiny(tmp_path / "run", epochs=3)
    assert not (tmp_path / "run/model").exists()
    weights = weights_of(train_tiny(tmp_path / "run", epochs=3, resume=True))
    assert all(tensor.isfinite().all() for tensor in weights.values())


def test_the_best_epoch_is_kept_and_dev_loss_breaks_ties(tagger_run):
    epochs = [row for row in log_of(tagger_run) if "dev_f1" in row]
    tied = [row for row in epochs if row["dev_f1"] == 100]
    assert len(tied) > 1
    best = min(tied, key=lambda row: row["dev_loss"])
    assert read_run(tagger_run).result["best_epoch"] == best["epoch"]


def test_the_rate_warms_up_and_decays(tagger_run):
    rates = [row["learning_rate"] for row in log_of(tagger_run) if "loss" in row]
    assert rates.index(max(rates)) == len(rates) // 10
    assert max(rates) == pytest.approx(5e-3, rel=0.01)
    assert rates[-1] < 5e-5


def test_metrics_reach_tensorboard_only_when_asked(train_tiny, tagger_run):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    run = train_tiny(epochs=2, tracker="tensorboard")
    recorded = events.EventAccumulator(str(run / "tensorboard")).Reload().Scalars("dev_f1")
    logged = [row["dev_f1"] for row in log_of(run) if "dev_f1" in row]
    assert [event.value for event in recorded] == pytest.approx(logged)
    assert not (tagger_run / "tensorboard").exists()


@pytest.mark.parametrize(("variable", "project"), [("mine", "mine"), ("", "sparta")])
def test_wandb_gets_the_users_project_and_numbers(tmp_path, variable, project):
    pytest.importorskip("wandb")
    script = """
import json, pathlib, wandb
from sparta.training.metrics import MetricsLog
from sparta.training.settings import Settings
log = MetricsLog(pathlib.Path.cwd(), Settings(tracker="wandb"), b"")
config = wandb.run.config
print(json.dumps([wandb.run.project, config["learning_rate"], config["epochs"]]))
log.close()
"""
    offline = {"WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false", "HOME": str(tmp_path)}
    environment = os.environ | offline | ({"WANDB_PROJECT": variable} if variable else {})
    out = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert json.loads(out) == [project, 2e-5, 20]
