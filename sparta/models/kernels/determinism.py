"""Making a seed give one model on CUDA."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import torch

from sparta.models.kernels.switch import kernels_are_off


@contextmanager
def reproducible(device: torch.device) -> Iterator[None]:
    """Within this block CUDA's backward passes add in a fixed order."""
    if device.type != "cuda" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    options: Any = torch.utils.deterministic
    fills, options.fill_uninitialized_memory = options.fill_uninitialized_memory, False
    _set_deterministic(True)
    try:
        yield
    finally:
        _set_deterministic(False)
        options.fill_uninitialized_memory = fills


def _set_deterministic(wanted: bool) -> None:
    # The public call spends seconds on importing the compiler.
    if not kernels_are_off():
        with suppress(AttributeError, TypeError):
            torch._C._set_deterministic_algorithms(wanted)
    if torch.are_deterministic_algorithms_enabled() != wanted:
        torch.use_deterministic_algorithms(wanted)
