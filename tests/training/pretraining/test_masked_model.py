from functools import partial

import numpy as np
import pytest
import torch
from transformers import AutoModelForMaskedLM

from sparta.errors import InputError
from sparta.models import masked
from sparta.models.checkpoint import open_checkpoint
from sparta.models.devices import backend_for
from sparta.models.kernels.determinism import reproducible
from sparta.models.kernels.vocabulary import chunked_vocabulary_loss
from sparta.training.optimiser import Optimiser
from sparta.training.processes import Processes
from sparta.training.settings import PretrainSettings
from tests.corpus_for_tests import build_encoder

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


def windows():
    random = np.random.default_rng(0)
    for length in (3, 40, 200, 17):
        pieces = np.array([0, *random.integers(4, 120, length - 2), 2])
        positions = np.sort(random.choice(length - 2, 1 + length // 7, replace=False)) + 1
        yield masked.MaskedWindow(pieces, positions, random.integers(5, 120, len(positions)))


def prepared(folder, device, precision):
    processes = Processes()
    processes.device = torch.device(device)
    model = masked.load_masked_model(open_checkpoint(folder)).eval()
    weights = Optimiser(
        model, PretrainSettings(), processes, backend_for(processes.device, precision)
    )
    if isinstance(model, masked.FlatMaskedModel) and model.heads.loss is chunked_vocabulary_loss:
        model.heads.loss = partial(chunked_vocabulary_loss, size=24)  # Several chunks.
    return model, weights


def accumulate(model, weights):
    total, every = 0, list(windows())
    for batch in (every[:1], every[1:]):
        loss = model(batch) / 7
        loss.backward()
        weights.collect()
        total += loss.detach()
    return total


def assert_equals_transformers(folder, tmp_path, device, precision):
    model, weights = prepared(folder, device, precision)
    loss = accumulate(model, weights)
    # Saving the gradients as if they were weights puts them under transformers' names.
    weights.load(weights.gradients)
    with weights.in_float32():
        model.save(tmp_path / "gradients")
    ours, report = AutoModelForMaskedLM.from_pretrained(
        tmp_path / "gradients", output_loading_info=True
    )
    assert not report["missing_keys"] and not report["unexpected_keys"]

    stock, expected = AutoModelForMaskedLM.from_pretrained(folder), 0
    for pieces, positions, targets in windows():
        labels = np.full(len(pieces), -100)
        labels[positions] = targets
        mean = stock(torch.tensor(pieces)[None], labels=torch.tensor(labels)[None]).loss
        expected += mean * len(targets) / 7
    expected.backward()
    tolerance = {"bf16": 0.05, "fp16": 0.01, "float32": 1e-4}[precision]
    assert loss.item() == pytest.approx(expected.item(), rel=tolerance / 10)
    for name, parameter in stock.named_parameters():
        wanted = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
        error = (ours.get_parameter(name) - wanted).norm()
        # On a CPU, torch sums a bf16 norm's gradient in bf16.
        slack = 2 if "LayerNorm" in name else 1
        assert error <= slack * tolerance * (wanted.norm() + 0.1), name


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize(
    ("kind", "config", "precision"),
    [
        ("xlm-roberta", {}, "float32"),
        ("xlm-roberta", {}, "bf16"),
        ("xlm-roberta", {}, "fp16"),
        ("xlm-roberta", {"tie_word_embeddings": False}, "float32"),
        ("bert", {}, "float32"),
        ("mpnet", {}, "bf16"),
        ("mpnet", {}, "fp16"),
        ("deberta-v2", {}, "float32"),
    ],
)
def test_loss_and_gradients_equal_transformers(kind, config, precision, device, tmp_path):
    folder = build_encoder(tmp_path / "model", kind, **config)
    assert_equals_transformers(folder, tmp_path, device, precision)


def test_a_step_leaves_no_gradient_for_the_next(tiny_encoder):
    model, weights = prepared(tiny_encoder, "cpu", "float32")
    accumulate(model, weights)
    first = weights.gradient.clone()
    weights.step(torch.ones(()), 0.0, 0.0)
    accumulate(model, weights)
    torch.testing.assert_close(weights.gradient, first)


@needs_gpu
def test_a_step_on_a_gpu_learns_and_never_waits_for_it(tiny_encoder):
    model, weights = prepared(tiny_encoder, "cuda", "bf16")
    losses = []
    with reproducible(weights.processes.device):
        try:
            for _ in range(10):
                losses.append(accumulate(model.train(), weights))
                weights.step(weights.gradient_norm(), 100.0, 0.0)
                torch.cuda.set_sync_debug_mode("error")
        finally:
            torch.cuda.set_sync_debug_mode("default")
    assert losses[-1] < losses[0]


@pytest.mark.parametrize("kind", ["xlm-roberta", "mpnet"])
def test_an_encoder_without_its_head_is_refused(kind, tmp_path):
    checkpoint = open_checkpoint(build_encoder(tmp_path, kind, head=None))
    with pytest.raises(InputError, match="without a masked-LM head"):
        masked.load_masked_model(checkpoint)
