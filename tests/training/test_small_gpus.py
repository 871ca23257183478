"""fp16, running out of memory, and devices other than the CPU, as far as a CPU can show them."""

import pytest
import torch
from safetensors.torch import load_file, save_file

import sparta
from sparta.models import devices
from sparta.models.flat import Layer
from sparta.models.runs import read_run
from sparta.training import processes
from sparta.training.loss_scale import LossScale
from tests.corpus_for_tests import DEV_REPORTS, REPORTS
from tests.trainers import MODELS, trainer_for, weights_of


def spans_of(documents):
    return [span.text for document in documents for span in document.spans]


def true_gradient(trainer):
    _, _, scale = trainer._gradient(trainer.task.steps(0)[0])
    return trainer.optimiser.gradient / scale


@pytest.mark.parametrize("model", MODELS)
def test_an_overflowing_fp16_step_is_redone_at_a_lower_scale(tiny_encoder, tmp_path, model):
    exact, half = (
        trainer_for(tiny_encoder, tmp_path, REPORTS, model, precision=precision)
        for precision in ("float32", "fp16")
    )
    half.position.loss_scale = LossScale(2.0**24)
    wanted, found = true_gradient(exact), true_gradient(half)
    assert 1 < half.position.loss_scale.factor < 2**24
    assert (wanted - found).norm() / wanted.norm() < 0.01


def test_scaling_keeps_gradients_that_fp16_would_round_away(tiny_encoder, tmp_path):
    def error(scale):
        exact, half = (
            trainer_for(tiny_encoder, tmp_path, REPORTS, precision=precision)
            for precision in ("float32", "fp16")
        )
        half.position.loss_scale = LossScale(scale)
        for trainer in (exact, half):
            trainer.task.count = lambda _: {"words": 10**8}  # As in a very large step.
        wanted = true_gradient(exact)
        return (wanted - true_gradient(half)).norm() / wanted.norm()

    assert error(2.0**16) < 0.01 < 0.2 < error(1.0)


def test_the_scale_grows_back():
    scale = LossScale(4.0)
    assert [scale.lower() for _ in range(3)] == [True, True, False]
    for _ in range(400):
        scale.count_good_step()
    assert scale.factor == 4


def test_fp16_learns_what_float32_does(train_tiny):
    predictor = sparta.Predictor(train_tiny(precision="fp16"), precision="fp16")
    assert spans_of(predictor.predict(DEV_REPORTS)) == spans_of(DEV_REPORTS)


@pytest.fixture
def overflowing(tagger_run, tmp_path):
    """The tagger, with queries past fp16's range and keys that make up for them."""
    import shutil

    model = shutil.copytree(tagger_run / "model", tmp_path / "overflowing")
    weights = {name: x.clone() for name, x in load_file(model / "model.safetensors").items()}
    for name, tensor in weights.items():
        tensor *= 2.0**20 if ".query." in name else 2.0**-20 if ".key." in name else 1
    save_file(weights, model / "model.safetensors")
    return model


def test_a_model_that_overflows_fp16_is_not_taken_for_right(overflowing, train_tiny, monkeypatch):
    with pytest.raises(sparta.InputError, match="not finite at step 1.*precision=float32"):
        train_tiny(model=overflowing, precision="fp16")
    monkeypatch.setattr(devices, "_best_precision", lambda _: ("fp16", "as on a T4"))
    assert spans_of(sparta.Predictor(overflowing).predict(DEV_REPORTS)) == spans_of(DEV_REPORTS)


@pytest.fixture
def small_memory():
    """Makes a pass of more pieces fail as a GPU's would, in its forward or its backward half."""
    hooks = []

    def limit(pieces, backward=False, error=torch.OutOfMemoryError):
        def fail(*_):
            raise error("CUDA out of memory.")

        def watch(module, inputs):
            if isinstance(module, Layer) and len(inputs[0]) > pieces:
                if backward and inputs[0].requires_grad:
                    inputs[0].register_hook(fail)
                else:
                    fail()

        hooks.append(torch.nn.modules.module.register_module_forward_pre_hook(watch))

    yield limit
    for hook in hooks:
        hook.remove()


@pytest.mark.parametrize(
    ("backward", "error"), [(True, torch.OutOfMemoryError), (False, RuntimeError)]
)
@pytest.mark.parametrize("command", ["finetune", "pretrain"])
def test_running_out_of_memory_halves_the_pass_and_changes_no_result(
    train_tiny, tiny_encoder, files, tmp_path, small_memory, command, backward, error
):
    def train(out):
        same = {"epochs": 2, "batch_size": 8, "dropout": 0.0, "epsilon": 1e-4, "out": out}
        if command == "finetune":
            return train_tiny(**same)
        same |= {"learning_rate": 5e-3, "precision": "float32", "dev_share": 0.4}
        sparta.pretrain(files / "articles.json", model=tiny_encoder, **same)
        return out

    roomy = train(tmp_path / "roomy")
    small_memory(35, backward, error)
    tight = train(tmp_path / "tight")
    assert 16 <= read_run(tight).record.machine["piece_budget"] < 64
    torch.testing.assert_close(weights_of(tight), weights_of(roomy), atol=1e-4, rtol=1e-3)


def test_prediction_shrinks_its_pass_too(tagger_run, small_memory):
    small_memory(20)
    assert spans_of(sparta.Predictor(tagger_run).predict(DEV_REPORTS)) == spans_of(DEV_REPORTS)


def test_at_the_floor_there_is_one_message(cli, tiny_encoder, tagger_run, files, small_memory):
    small_memory(2)
    for command in (
        ["finetune", "--model", tiny_encoder, "--train", files / "en-train.txt"],
        ["predict", "--model", tagger_run, "--test", files / "en-dev.txt"],
    ):
        outcome = cli(*command)
        assert outcome.code == 1 and outcome.err.count("memory") == 1
        assert outcome.err.splitlines()[-1].startswith("Error: The GPU has too little free memory")


@pytest.mark.parametrize("model", MODELS)
def test_a_step_keeps_to_its_device(tiny_encoder, tmp_path, monkeypatch, model):
    """The meta device has no values, but it refuses a stray CPU tensor as Apple's GPU would."""
    monkeypatch.setattr(processes, "best_device", lambda: torch.device("meta"))
    trainer = trainer_for(tiny_encoder, tmp_path, REPORTS, model, dropout=0.1, average=0.5)
    trainer.take_step(trainer.task.steps(0)[0], 1.0)
    assert trainer.position.step == 1 and trainer.optimiser.gradient.is_meta
