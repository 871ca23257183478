"""Choosing the device and the precision."""

import os
import re
from functools import cache

import torch

from sparta.errors import InputError
from sparta.models.device_check import DEVICE_CHECK
from sparta.models.hardware import CPU
from sparta.models.kernels.backend import PRECISIONS, Backend, Verdict, verdict_of
from sparta.models.kernels.switch import kernels_are_off
from sparta.runtime.ranks import is_kept_off_gpus, local_rank, process_count

# CUDA 13 dropped Volta and older cards, and 2.14 is the last torch with a CUDA 12 build.
_OLD_GPU_TORCH = '"torch<2.15" --index-url https://download.pytorch.org/whl/cu126'


def best_device() -> torch.device:
    return device_choice()[0]


def device_choice() -> tuple[torch.device, str]:
    """This process's GPU if it has one that works, else the CPU, and the reason."""
    if is_kept_off_gpus():
        return CPU, "ACCELERATE_USE_CPU=true"
    if torch.cuda.is_available():
        index = local_rank() % torch.cuda.device_count()
        _require_cuda_code(index)
        return torch.device("cuda", index), "torch finds a CUDA GPU"
    if not torch.backends.mps.is_available():
        return CPU, "torch finds no GPU" if torch.version.cuda else "this torch has no CUDA"
    if process_count() > 1:
        return CPU, "several processes cannot share Apple's GPU"
    verdict = _self_check(apple := torch.device("mps"), "float32")
    return apple if verdict.used else CPU, f"Apple's GPU {verdict.why}"


def _require_cuda_code(index: int) -> None:
    """A torch that was not compiled for a card sees it all the same, and fails on first use."""
    major, minor = torch.cuda.get_device_capability(index)
    found = [re.match(r"(sm|compute)_(\d+)(\d)", name) for name in torch.cuda.get_arch_list()]
    built = [(match[1], (int(match[2]), int(match[3]))) for match in found if match]
    older = [(kind, version) for kind, version in built if version <= (major, minor)]
    # Machine code runs on later cards of its generation, and PTX on all later ones.
    if not built or any(kind == "compute" or version[0] == major for kind, version in older):
        return
    wanted = "--upgrade torch" if older else f"--force-reinstall {_OLD_GPU_TORCH}"
    raise InputError(
        f"torch {torch.__version__} has no code for the {torch.cuda.get_device_name(index)}. "
        f"Set ACCELERATE_USE_CPU=true to use the CPU, or run: pip install {wanted}"
    )


def backend_for(device: torch.device, precision: str = "auto") -> Backend:
    kernels_are_off()  # A mistyped value is refused whichever kernels come up.
    if precision not in ("auto", *PRECISIONS):
        raise InputError(f"precision is {precision!r}, but must be auto, bf16, fp16 or float32.")
    why = "it was asked for"
    if precision == "auto":
        precision, why = _best_precision(device)
    if device.type == "cuda":
        gigabytes = torch.cuda.get_device_properties(device).total_memory / 2**30
        budget = 16384 if gigabytes > 60 else 8192 if gigabytes > 30 else 2048
    else:
        budget = 1536 if device.type == "cpu" and _cpu_has_bf16() else 768
    return Backend(device, precision, budget, why)


def _best_precision(device: torch.device) -> tuple[str, str]:
    """Emulated half precision is several times slower than float32."""
    if device.type == "cpu":
        if _cpu_has_bf16():
            return "bf16", "this CPU has bf16 instructions"
        return "float32", "this CPU has no bf16 instructions that torch may use"
    if device.type != "cuda":
        return "float32", "half precision has not been measured on this kind of GPU"
    if torch.cuda.get_device_capability(device)[0] >= 8:
        return "bf16", "this GPU has bf16"
    verdict = _self_check(device, "fp16")
    return "fp16" if verdict.used else "float32", f"this GPU has no bf16, and fp16 {verdict.why}"


def _cpu_has_bf16() -> bool:
    limit = os.environ.get("ONEDNN_MAX_CPU_ISA") or os.environ.get("DNNL_MAX_CPU_ISA") or "ALL"
    return (
        any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
        and torch.backends.mkldnn.is_available()
        and bool(re.search("BF16|FP16|AMX|AVX10|ALL|DEFAULT", limit.upper()))
    )


@cache
def _self_check(device: torch.device, precision: str) -> Verdict:
    return verdict_of(DEVICE_CHECK, device, PRECISIONS[precision])
