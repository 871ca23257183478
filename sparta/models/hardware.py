"""What this machine is good at."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def best_device() -> torch.device:
    """This process's GPU if there is one, else the CPU."""
    if not torch.cuda.is_available() or os.environ.get("ACCELERATE_USE_CPU", "").lower() == "true":
        return torch.device("cpu")
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())


def compute_dtype(device: torch.device, precision: str = "auto") -> torch.dtype:
    """bf16 where the hardware has it. Emulated bf16 is several times slower than float32."""
    if precision != "auto":
        return torch.bfloat16 if precision == "bf16" else torch.float32
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device)[0] >= 8
    else:
        native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return torch.bfloat16 if native else torch.float32


def has_onednn(device: torch.device) -> bool:
    return (
        device.type == "cpu"
        and torch.backends.mkldnn.is_available()
        and platform.machine().lower() in ("x86_64", "amd64")
    )


def default_piece_budget(device: torch.device) -> int:
    """Pieces in one pass: enough to saturate the device, few enough for XLM-R large to fit."""
    if device.type == "cpu":
        return 1536 if compute_dtype(device) == torch.bfloat16 else 768
    gigabytes = torch.cuda.get_device_properties(device).total_memory / 2**30
    return 16384 if gigabytes > 60 else 8192 if gigabytes > 30 else 2048


def to_device(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """Copy without waiting for the GPU's queue to drain."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def reuse_freed_memory() -> None:
    """Stop glibc from handing activations back to the kernel, to be page-faulted in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def release_freed_memory() -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@contextmanager
def reproducible(device: torch.device) -> Iterator[None]:
    """Make CUDA's backward passes add in a fixed order, so that a seed gives one model."""
    if device.type != "cuda" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    torch._C._set_deterministic_algorithms(True)  # The public call imports the whole compiler.
    try:
        yield
    finally:
        torch._C._set_deterministic_algorithms(False)
