"""Timing a kernel against the plain operation, where the CPU's make decides which is faster.

The two round differently. So the first result is kept, and a seed gives one model on one machine.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b
from typing import ClassVar

import torch

from sparta.errors import InputError
from sparta.models.hardware import threads_limited
from sparta.models.kernels.backend import Unsuited
from sparta.runtime.paths import cache_folder
from sparta.runtime.records import read_record, write_record

INSTRUCTION_LIMITS = (
    "ONEDNN_MAX_CPU_ISA",
    "DNNL_MAX_CPU_ISA",
    "MKL_ENABLE_INSTRUCTIONS",
    "ATEN_CPU_CAPABILITY",
)
_ROUNDS = 4
Calls = tuple[Callable[[], object], Callable[[], object]]
"""The kernel's call and the plain call."""


@dataclass(frozen=True)
class Race:
    VERSION: ClassVar[int] = 1
    speed: float
    """The kernel's, as a multiple of the plain operation's."""


def require_faster(name: str, rivals: Callable[[], Calls]) -> None:
    limits = [os.environ.get(variable) for variable in INSTRUCTION_LIMITS]
    machine = torch.__version__, sorted(torch.cpu.get_capabilities().items()), limits
    key = blake2b(repr(machine).encode(), digest_size=8).hexdigest()
    path, race = cache_folder() / "kernels" / f"{name}-{key}.json", None
    # Without a cache there is no race, since each command might get another result.
    with suppress(OSError, InputError):
        if not path.is_file():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_record(path, _run(rivals))
        race = read_record(path, Race)
    if race and race.speed < 1:
        raise Unsuited(f"it has {race.speed:.0%} of plain torch's speed on this CPU")


def _run(rivals: Callable[[], Calls]) -> Race:
    # The best time of one thread hardly depends on what else the machine is doing.
    calls, best = rivals(), [float("inf")] * 2
    with threads_limited(1), torch.no_grad():
        for _ in range(_ROUNDS):
            for index, call in enumerate(calls):
                start = time.perf_counter()
                call()
                best[index] = min(best[index], time.perf_counter() - start)
    return Race(best[1] / best[0])
