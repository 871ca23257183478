"""Choosing a device and a precision. torch is told that it sees each kind of GPU."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch

from sparta import InputError
from sparta.models import devices
from sparta.models.device_check import DEVICE_CHECK
from sparta.models.hardware import CPU
from sparta.models.kernels.backend import PRECISIONS, Verdict, verdict_of

CUDA_13 = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120", "compute_120"]
CUDA_12 = ["sm_50", "sm_60", "sm_70", "sm_75", "sm_80", "sm_86", "sm_90"]


@pytest.fixture
def card(monkeypatch):
    monkeypatch.delenv("ACCELERATE_USE_CPU", raising=False)

    def plug_in(capability, built=CUDA_13, fp16_works=True):
        facts = {"is_available": True, "device_count": 1, "get_device_capability": capability}
        facts |= {"get_arch_list": built, "get_device_name": "card"}
        facts["get_device_properties"] = SimpleNamespace(total_memory=16e9)
        for name, value in facts.items():
            monkeypatch.setattr(torch.cuda, name, lambda *_, value=value: value)
        monkeypatch.setattr(devices, "_self_check", lambda *_: Verdict(fp16_works, ""))

    return plug_in


@pytest.mark.parametrize(
    ("capability", "built", "fp16_works", "precision"),
    [
        ((7, 5), CUDA_13, True, "fp16"),
        ((7, 5), CUDA_13, False, "float32"),
        ((7, 0), CUDA_12, True, "fp16"),
        ((6, 1), CUDA_12, True, "fp16"),
        ((8, 9), CUDA_13, True, "bf16"),
        ((13, 0), CUDA_13, True, "bf16"),
        ((9, 4), ["gfx942"], True, "bf16"),
    ],
)
def test_each_card_gets_its_precision(card, capability, built, fp16_works, precision):
    card(capability, built, fp16_works)
    backend = devices.backend_for(devices.best_device())
    assert (backend.device.type, backend.precision, backend.piece_budget) == (
        "cuda",
        precision,
        2048,
    )


@pytest.mark.parametrize(
    ("capability", "built", "line"),
    [
        ((7, 0), CUDA_13, "whl/cu126"),
        ((6, 0), CUDA_13, "whl/cu126"),
        ((12, 0), CUDA_12, "--upgrade"),
    ],
)
def test_a_card_that_torch_has_no_code_for_gets_the_install_line(
    card, cli, capability, built, line
):
    card(capability, built)
    with pytest.raises(InputError, match=f"pip install .*{line}"):
        devices.best_device()
    diagnosis = cli("doctor")
    assert diagnosis.code == 1 and line in diagnosis.out


@pytest.mark.parametrize(("works", "device"), [(True, "mps"), (False, "cpu")])
def test_apples_gpu_is_used_where_its_check_passes(monkeypatch, works, device):
    monkeypatch.delenv("ACCELERATE_USE_CPU", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(devices, "_self_check", lambda *_: Verdict(works, ""))
    assert devices.best_device().type == device


@pytest.mark.parametrize("precision", ["float32", "fp16"])
def test_the_device_check_passes_on_a_sound_device(precision):
    assert verdict_of(DEVICE_CHECK, CPU, PRECISIONS[precision]) == (
        Verdict(True, "agrees with plain torch")
    )


@pytest.mark.skipif(torch.backends.mps.is_available(), reason="Apple's GPU is there")
def test_the_device_check_fails_on_a_missing_device():
    assert not verdict_of(DEVICE_CHECK, torch.device("mps"), torch.float32).used


@pytest.mark.skipif(sys.platform != "linux", reason="tunes glibc")
def test_only_the_command_line_tunes_the_allocator(tiny_encoder, files, tmp_path):
    script = """
import sys
calls = []
sys.addaudithook(lambda event, given: event == "ctypes.dlsym" and calls.append(given[1]))
import sparta, sparta.cli
run = sparta.finetune(model=sys.argv[1], train=sys.argv[2], max_steps=1)["run"]
sparta.Extractor(run, force=True)("Workers marched.")
assert "mallopt" not in calls
try:
    sparta.cli.main(["doctor"])
finally:
    assert "mallopt" in calls
"""
    command = [sys.executable, "-c", script, tiny_encoder, files / "en-train.txt"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
