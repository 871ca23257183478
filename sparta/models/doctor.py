"""`doctor`: what this machine will compute with, and why."""

import os
import platform
import shutil

import torch

from sparta.errors import InputError
from sparta.models.devices import backend_for, device_choice
from sparta.models.kernels.attention import attention_on
from sparta.models.kernels.dropout import SLICED_DROPOUT
from sparta.models.kernels.gru import BATCHED_GRU
from sparta.models.kernels.int8 import weight_levels
from sparta.models.kernels.linear import GRADIENT_SUMS, PACKED_LINEAR, TRAINED_LINEAR
from sparta.models.kernels.optimiser import FUSED_ADAMW, FUSED_LISTS
from sparta.models.kernels.race import INSTRUCTION_LIMITS
from sparta.models.kernels.vocabulary import CHUNKED_LOSS
from sparta.models.runs import Machine
from sparta.runtime.versions import versions

_VARIABLES = (
    "SPARTA_KERNELS",
    "ACCELERATE_USE_CPU",
    "CUDA_VISIBLE_DEVICES",
    "OMP_NUM_THREADS",
    *INSTRUCTION_LIMITS,
)
_KERNELS = (
    TRAINED_LINEAR,
    PACKED_LINEAR,
    SLICED_DROPOUT,
    FUSED_ADAMW,
    FUSED_LISTS,
    CHUNKED_LOSS,
    BATCHED_GRU,
)
_XLM_R_HEAD_WIDTH = 64


class Diagnosis(Machine, total=False):
    versions: dict[str, str | None]
    system: str
    cpu: str
    threads: int
    environment: dict[str, str]
    device_reason: str
    problem: str | None
    """Why no device can be used. Nothing is then said of one."""


def doctor(precision: str = "auto") -> Diagnosis:
    """Versions, the device, the precision and each kernel's self-check. It holds no paths."""
    found: Diagnosis = {
        "versions": versions("ctranslate2"),
        "system": platform.platform(),
        "cpu": torch.cpu.get_capabilities().get("cpu_name") or platform.machine(),
        "threads": torch.get_num_threads(),
        "environment": {name: os.environ[name] for name in _VARIABLES if name in os.environ},
    }
    try:
        device, why = device_choice()
    except InputError as problem:
        return found | {"problem": str(problem)}
    if device.type == "cuda":
        card = torch.cuda.get_device_properties(device)
        why += f": {card.name}, {card.total_memory / 1e9:.0f} GB, CUDA {torch.version.cuda}"
    elif not torch.version.cuda and shutil.which("nvidia-smi"):
        why += ", though there is an NVIDIA driver; pytorch.org has the install line for it"
    backend = backend_for(device, precision)
    attention_on(backend, _XLM_R_HEAD_WIDTH)
    for kernel in _KERNELS:
        backend.uses(kernel)
    if backend.precision == "float32":
        backend.uses(GRADIENT_SUMS)
    weight_levels(backend)
    return {**found, **backend.record(), "device_reason": why, "problem": None}
