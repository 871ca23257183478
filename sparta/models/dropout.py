"""Dropout for one pass through the encoder."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor


class Dropout:
    """On a CPU, drawing a random number for every activation takes a sixth of a step.

    So each pass draws one stretch of independent keep-or-drop decisions, twice as long as its
    largest mask, and every mask is a slice of it from a random offset. Masks are views, so the
    backward pass keeps no copies either.
    """

    def __init__(self, largest_mask: int) -> None:
        self._length = 2 * largest_mask
        self._stretches: dict[float, Tensor] = {}
        self._random: np.random.Generator | None = None

    def __call__(self, values: Tensor, rate: float) -> Tensor:
        if not rate or values.is_cuda:
            return F.dropout(values, rate)
        return values * self.mask(values, rate) / (1 - rate)

    def add(self, residual: Tensor, values: Tensor, rate: float) -> Tensor:
        """`residual + dropout(values)` in one pass over memory."""
        if not rate or values.is_cuda:
            return residual + F.dropout(values, rate)
        return torch.addcmul(residual, values, self.mask(values, rate), value=1 / (1 - rate))

    def mask(self, like: Tensor, rate: float) -> Tensor:
        """Zeros with probability `rate` and ones otherwise, unscaled."""
        if self._random is None:
            # Seeded from torch, so that seeding and activation checkpointing replay it.
            self._random = np.random.Generator(np.random.SFC64(int(torch.randint(2**62, ()))))
        if rate not in self._stretches:
            bits = self._random.bit_generator.random_raw(self._length // 4 + 1).view(np.uint16)
            kept = torch.from_numpy(bits >= min(round(rate * 2**16), 2**16 - 1))
            self._stretches[rate] = kept.view(torch.uint8).to(like.device, like.dtype)
        offset = int(self._random.integers(self._length - like.numel() + 1))
        return self._stretches[rate][offset : offset + like.numel()].view(like.shape)
