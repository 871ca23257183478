import numpy as np
import pytest
import torch

import sparta
from sparta.models.checkpoint import open_checkpoint
from sparta.models.devices import backend_for
from sparta.models.network import load_encoder
from tests.corpus_for_tests import DEV_REPORTS, REPORTS
from tests.trainers import gradient_of, trainer_for, weights_of

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize(
    ("precision", "error"), [("float32", 1e-4), ("bf16", 3e-2), ("fp16", 1e-2)]
)
def test_variable_length_attention_gives_the_cpu_states_and_gradients(
    tiny_encoder, precision, error
):
    random = np.random.default_rng(0)
    windows = [random.integers(5, 100, length) for length in (3, 200, 17, 512, 64)]
    direction = torch.randn(sum(map(len, windows)), 32)
    results = []
    for device in ("cpu", "cuda"):
        encoder = load_encoder(open_checkpoint(tiny_encoder), dropout=0.0).to(device)
        if device == "cuda":
            encoder.compute_on(backend_for(encoder.device, precision))
        states = encoder(windows).float().cpu()
        (states * direction).sum().backward()
        results.append((states, encoder.layers[0].qkv.weight.grad.float().cpu()))
    for plain, ours in zip(*results, strict=True):
        assert (ours - plain).norm() / plain.norm() < error


@pytest.mark.parametrize("subtasks", ["tagger", "joint", "multitask"])
def test_a_step_never_waits_for_the_gpu(tiny_encoder, tmp_path, subtasks):
    trainer = trainer_for(tiny_encoder, tmp_path, REPORTS, subtasks, precision="bf16", average=0.2)
    step = trainer.task.steps(0)[0]
    trainer.take_step(step, 1.0)
    before = trainer.optimiser.copy()
    torch.cuda.set_sync_debug_mode("error")
    try:
        trainer.take_step(step, 1.0)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    name = "encoder.layers.0.qkv.weight"
    assert not torch.equal(before[name], trainer.optimiser.masters[name].cpu())


def test_micro_batches_add_up_on_the_gpu(tiny_encoder, tmp_path):
    whole, parts = (
        gradient_of(trainer_for(tiny_encoder, tmp_path, REPORTS, piece_budget=budget))
        for budget in (4096, 16)
    )
    torch.testing.assert_close(whole, parts, atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize("precision", ["bf16", "fp16", "float32"])
def test_a_seed_gives_one_model_that_has_learnt(train_tiny, precision):
    first, second = (train_tiny(precision=precision) for _ in range(2))
    torch.testing.assert_close(weights_of(first), weights_of(second), rtol=0, atol=0)
    predicted = list(sparta.Predictor(first).predict(DEV_REPORTS))
    assert [span.text for span in predicted[1].spans] == ["Nurses", "marched", "Delhi"]


@pytest.mark.parametrize("precision", ["bf16", "fp16", "float32"])
def test_every_kernel_that_can_run_here_agrees(precision):
    kernels = sparta.doctor(precision)["kernels"]
    assert not [verdict for verdict in kernels.values() if "disagrees" in verdict["why"]]
    assert any(verdict["used"] for name, verdict in kernels.items() if "attention" in name)


def test_running_out_of_real_memory_shrinks_the_pass(tiny_encoder, tmp_path):
    trainer = trainer_for(tiny_encoder, tmp_path, REPORTS, piece_budget=4096)
    encoder = trainer.task.model.encoder

    def greedy(*_):
        torch.empty(2**45 if encoder.piece_budget > 64 else 1, device="cuda")

    encoder.layers[0].register_forward_hook(greedy)
    trainer.take_step(trainer.task.steps(0)[0], 1.0)
    assert encoder.piece_budget == 64
