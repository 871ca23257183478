"""Dropout on a CPU, where drawing a random number for every activation takes a sixth of a step."""

import numpy as np
import torch
from torch import Tensor

from sparta.models.dropout import Dropout
from sparta.models.hardware import CPU, RandomState
from sparta.models.kernels.backend import (
    Kernel,
    examples,
    outputs_and_gradients,
    require_agreement,
    require_rate,
)


class SlicedDropout(Dropout):
    """Each pass draws one stretch of independent keep-or-drop decisions, twice as long as its
    largest mask, and every mask is a slice of it from a random offset. Masks are views, so the
    backward pass keeps no copies either.
    """

    def __init__(self, largest_mask: int) -> None:
        self._length = 2 * largest_mask
        self._stretches: dict[float, Tensor] = {}
        self._random: np.random.Generator | None = None

    def __call__(self, values: Tensor, rate: float) -> Tensor:
        return values * self.mask(values, rate) / (1 - rate) if rate else values

    def add(self, residual: Tensor, values: Tensor, rate: float) -> Tensor:
        if not rate:
            return residual + values
        return torch.addcmul(residual, values, self.mask(values, rate), value=1 / (1 - rate))

    def mask(self, like: Tensor, rate: float) -> Tensor:
        if self._random is None:
            # Seeded from torch, so that seeding and activation checkpointing replay it.
            self._random = np.random.Generator(np.random.SFC64(int(torch.randint(2**62, ()))))
        if rate not in self._stretches:
            bits = self._random.bit_generator.random_raw(self._length // 4 + 1).view(np.uint16)
            kept = torch.from_numpy(bits >= min(round(rate * 2**16), 2**16 - 1))
            self._stretches[rate] = kept.view(torch.uint8).to(like.device, like.dtype)
        offset = int(self._random.integers(self._length - like.numel() + 1))
        return self._stretches[rate][offset : offset + like.numel()].view(like.shape)


def _check(device: torch.device, dtype: torch.dtype) -> None:
    rate, state = 0.25, RandomState(device)
    (values,) = examples((160, 128), dtype=dtype)

    def ours(values: Tensor) -> Tensor:
        dropout = SlicedDropout(values.numel())
        return dropout.add(dropout(values, rate), values, rate)

    def plain(values: Tensor) -> Tensor:
        return values * (masks[0] + masks[1]) / (1 - rate)

    with state.replayed():
        dropout = SlicedDropout(values.numel())
        masks = [dropout.mask(values, rate) for _ in range(2)]
    require_rate(masks, rate)
    found = outputs_and_gradients(ours, {"input": values}, device, dtype)
    require_agreement(found, outputs_and_gradients(plain, {"input": values}, CPU), dtype)


SLICED_DROPOUT = Kernel("sliced dropout", ("cpu",), _check)
