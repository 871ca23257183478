"""What torch does differently on each kind of device."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

CPU = torch.device("cpu")


def to_device(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """Copy without waiting for a CUDA queue to drain."""
    tensor = torch.from_numpy(array)
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


@contextmanager
def threads_limited(count: int) -> Iterator[None]:
    """Within this block, an operation of this thread or of a new one uses so many threads."""
    usual = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(usual)


class RandomState:
    """Where the random streams stand now. torch's own replay fails on Apple's GPU."""

    def __init__(self, device: torch.device) -> None:
        self._device, self._on_cpu = device, torch.get_rng_state()
        if device.type != "cpu":
            self._on_device = torch.get_device_module(device).get_rng_state(device)

    def restore(self) -> None:
        torch.set_rng_state(self._on_cpu)
        if self._device.type != "cpu":
            torch.get_device_module(self._device).set_rng_state(self._on_device, self._device)

    @contextmanager
    def replayed(self) -> Iterator[None]:
        """The block draws its numbers from this state, and leaves the streams as it found them."""
        found = RandomState(self._device)
        self.restore()
        try:
            yield
        finally:
            found.restore()
