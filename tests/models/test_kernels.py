"""A kernel is used only where it agrees with plain torch."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F

import sparta
from sparta.models.attention import BlockAttention
from sparta.models.devices import backend_for
from sparta.models.dropout import Dropout
from sparta.models.hardware import CPU, RandomState
from sparta.models.kernels.attention import (
    FlashAttention,
    PackedAttention,
    attention_on,
    check_attention,
)
from sparta.models.kernels.backend import PRECISIONS, Backend, Disagreement
from sparta.models.kernels.dropout import SlicedDropout
from sparta.models.runs import read_run
from tests.corpus_for_tests import DEV_REPORTS
from tests.trainers import weights_of

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
needs_onednn = pytest.mark.skipif(
    "x86_64" not in torch.cpu.get_capabilities()["architecture"], reason="needs an x86 CPU"
)


@pytest.fixture(autouse=True)
def kernels_on_the_cpu(monkeypatch):
    monkeypatch.delenv("SPARTA_KERNELS", raising=False)
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    # Without a cache nothing is timed, so a right kernel is used on a CPU where it is slower too.
    monkeypatch.setenv("SPARTA_CACHE", __file__)


def spoil(monkeypatch, owner, name, how):
    """Replace one of torch's private operators, as another release or machine might."""
    real = getattr(owner, name)

    def wrong(*arguments, **options):
        result = real(*arguments, **options)
        for tensor in [result] if isinstance(result, torch.Tensor) else arguments[0]:
            tensor.mul_(1.1)
        return result

    def failing(*_, **__):
        raise RuntimeError("not built for this machine")

    if how != "absent":
        monkeypatch.setattr(owner, name, wrong if how == "wrong" else failing)
    elif owner is torch:
        monkeypatch.delattr(torch, name)
    else:  # torch would look a deleted operator up again.
        monkeypatch.setattr(torch.ops, owner.name, object())


def test_only_kernels_touch_private_parts_of_torch():
    package = Path(sparta.__file__).parent
    private = re.compile(r"\btorch\.(\w+\.)*(ops\b|_(?!_))|from torch\S* import .*\b_")
    users = {path.parent for path in package.rglob("*.py") if private.search(path.read_text())}
    assert users == {package / "models/kernels"}


@pytest.mark.parametrize("precision", PRECISIONS)
def test_no_kernel_disagrees_on_this_machine(precision):
    before = torch.get_rng_state()
    kernels = sparta.doctor(precision)["kernels"]
    assert not [verdict for verdict in kernels.values() if "disagrees" in verdict["why"]]
    assert kernels["fused AdamW"]["used"] and kernels["sliced dropout"]["used"]
    assert torch.equal(before, torch.get_rng_state())


@needs_onednn
@pytest.mark.parametrize("how", ["wrong", "failing", "absent"])
@pytest.mark.parametrize(
    ("owner", "name", "kernel"),
    [
        (torch.ops.mkldnn, "_linear_pointwise", "oneDNN linear for training"),
        (torch, "_fused_adamw_", "fused AdamW"),
        (torch, "_foreach_lerp_", "fused copies and averages"),
    ],
    ids=["linear", "adamw", "lists"],
)
def test_a_bad_kernel_gives_way_and_the_record_says_so(
    train_tiny, monkeypatch, owner, name, kernel, how
):
    settings = {"epochs": 2, "average": 0.5, "epsilon": 1e-4}
    healthy = train_tiny(**settings)
    assert read_run(healthy).record.machine["kernels"][kernel]["used"]
    spoil(monkeypatch, owner, name, how)
    run = train_tiny(**settings)
    verdict = read_run(run).record.machine["kernels"][kernel]
    assert not verdict["used"]
    assert verdict["why"].startswith("disagrees" if how == "wrong" else "fails")
    torch.testing.assert_close(weights_of(run), weights_of(healthy), atol=1e-4, rtol=1e-3)


@needs_onednn
@pytest.mark.parametrize("how", ["wrong", "failing", "absent"])
def test_prediction_survives_bad_kernels(tagger_run, monkeypatch, capsys, how):
    spoil(monkeypatch, torch.ops.mkldnn, "_linear_pointwise", how)
    spoil(monkeypatch, torch.ops.onednn, "qlinear_pointwise", how)
    found = sparta.Predictor(tagger_run, fast=True, precision="float32").predict(DEV_REPORTS)
    assert [s.text for d in found for s in d.spans] == [
        s.text for d in DEV_REPORTS for s in d.spans
    ]
    assert "the usual path is used" in capsys.readouterr().err


def test_plain_turns_every_kernel_off(train_tiny, cli, monkeypatch):
    settings = {"epochs": 2, "dropout": 0.0, "average": 0.5, "epsilon": 1e-4}
    fast = train_tiny(**settings)
    monkeypatch.setenv("SPARTA_KERNELS", "plain")
    plain = train_tiny(**settings)
    torch.testing.assert_close(weights_of(plain), weights_of(fast), atol=1e-4, rtol=1e-3)
    for found in (read_run(plain).record.machine, cli("doctor", "--json").json):
        assert {verdict["why"] for verdict in found["kernels"].values()} == {"SPARTA_KERNELS=plain"}
    assert "off  fused AdamW (SPARTA_KERNELS=plain)" in cli("doctor").out
    monkeypatch.setenv("SPARTA_KERNELS", "plane")
    assert "must be plain or auto" in cli("doctor").err


def test_a_cpu_without_bf16_trains_in_float32_and_can_still_be_asked_for_bf16(
    tiny_encoder, files, tmp_path
):
    script = """
import sys, sparta
for precision in ("auto", "bf16"):
    sparta.finetune(model=sys.argv[1], train=sys.argv[2], max_steps=2, precision=precision)
    sparta.predict(test=sys.argv[2], precision=precision, fast=True, force=True)
"""
    command = [sys.executable, "-c", script, tiny_encoder, files / "en-train.txt"]
    limited = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    done = subprocess.run(command, cwd=tmp_path, env=limited, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    machines = [read_run(tmp_path / f"runs/finetune-{n}").record.machine for n in (1, 2)]
    assert [machine["precision"] for machine in machines] == ["float32", "bf16"]


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize(
    "path", ["plain", "sliced", "packed", pytest.param("cuda", marks=needs_gpu)]
)
def test_the_backward_pass_uses_the_dropout_mask_of_the_forward_pass(path, precision):
    backend = backend_for(torch.device("cuda" if path == "cuda" else "cpu"), precision)
    attention = PackedAttention if path == "packed" else attention_on(backend, 64)
    lengths = [3, 200, 17, 512, 64]
    torch.manual_seed(0)
    qkv = torch.randn(sum(lengths), 3, 2, 64).to(backend.device, backend.dtype).requires_grad_()
    dropout = SlicedDropout(2 * 512**2) if path == "sliced" else Dropout()
    out = attention(lengths, qkv, dropout)(qkv, 0.3).float()
    # The output is linear in the values. Along itself, a fresh mask would lose a good part of it.
    (total := (out * out.detach()).sum()).backward()
    from_values = (qkv.detach().float() * qkv.grad.float())[:, 2].sum()
    assert from_values.item() == pytest.approx(total.item(), rel=0.01)


class RedrawsItsMask(PackedAttention):
    def __call__(self, qkv, rate):
        first, second = super().__call__(qkv, rate), super().__call__(qkv, rate)
        return second + (first - second).detach()


class IgnoresDropout(PackedAttention):
    def __call__(self, qkv, rate):
        return super().__call__(qkv, 0.0)


class ForgetsToRescale(PackedAttention):
    def __call__(self, qkv, rate):
        return super().__call__(qkv, rate) * (1 - rate)


class JoinsWindows(BlockAttention):
    def __init__(self, lengths, like, dropout):
        super().__init__([lengths[0] + lengths[1], *lengths[2:]], like, dropout)


@pytest.mark.parametrize("dtype", PRECISIONS.values(), ids=PRECISIONS)
def test_the_attention_check_tells_right_from_wrong(dtype):
    for head_width in (16, 64):
        check_attention(PackedAttention, head_width, CPU, dtype)
    for wrong in (RedrawsItsMask, IgnoresDropout, ForgetsToRescale, JoinsWindows):
        with pytest.raises(Disagreement):
            check_attention(wrong, 64, CPU, dtype)


class AnyKernel(Backend):
    """The CPU, which is offered the kernels that are made for CUDA."""

    def uses(self, kernel):
        devices = ("cpu",) * ("cuda" in kernel.devices)
        return super().uses(type(kernel)(kernel.name, devices, kernel.check))


def test_a_gpu_without_flash_attention_takes_the_next_path_that_is_right(monkeypatch):
    backend = AnyKernel(CPU, "bf16", 512)
    assert attention_on(backend, 64) is PackedAttention
    assert backend.verdicts["flash attention"].why.startswith("fails")
    fused = F.scaled_dot_product_attention
    monkeypatch.setattr(F, "scaled_dot_product_attention", lambda *given: fused(*given[:4]))
    assert attention_on(AnyKernel(CPU, "bf16", 512), 64) is BlockAttention


def test_a_flash_kernel_that_is_right_is_chosen(monkeypatch):
    def flash(q, k, v, ends, _, __, ___, rate, *rest):
        lengths = ends.diff().tolist()
        return (BlockAttention(lengths, q, Dropout())(torch.stack([q, k, v], 1), rate),)

    monkeypatch.setattr(torch.ops.aten, "_flash_attention_forward", flash)
    assert attention_on(AnyKernel(CPU, "bf16", 512), 64) is FlashAttention


def test_a_replay_repeats_the_numbers_and_leaves_the_stream_alone():
    state, first = RandomState(CPU), torch.rand(3)
    after = torch.get_rng_state()
    with state.replayed():
        assert torch.equal(torch.rand(5)[:3], first)
    assert torch.equal(after, torch.get_rng_state())
