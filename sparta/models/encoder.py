"""The one encoder interface under every head."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint as recomputed

from sparta.inputs.batches import within_budget
from sparta.models.checkpoint import Checkpoint
from sparta.models.hardware import compute_dtype, default_piece_budget, reuse_freed_memory


class Encoder(nn.Module, ABC):
    """Windows of piece ids in, one vector for each piece out."""

    width: int
    family: str
    """The start of transformers' class names for this architecture, such as `XLMRoberta`."""
    piece_budget: int | None = None

    def forward(self, windows: Sequence[np.ndarray], keep: np.ndarray | None = None) -> Tensor:
        """States of the concatenated windows, or of the ascending positions in `keep`."""
        budget = self.piece_budget or default_piece_budget(self.device)
        batches = list(within_budget(windows, len, budget))
        states, start = [], 0
        for batch in batches:
            stop = start + sum(map(len, batch))
            kept = keep
            if keep is not None:
                kept = keep[slice(*np.searchsorted(keep, [start, stop]))] - start
            if torch.is_grad_enabled() and batch is not batches[-1]:
                # A document past the budget is recomputed in the backward pass, batch by batch.
                anchor = torch.empty(0, device=self.device)
                states.append(recomputed(self._replay, batch, kept, anchor, use_reentrant=False))
            else:
                states.append(self.encode(batch, kept))
            start = stop
        return states[0] if len(states) == 1 else torch.cat(states)

    def _replay(self, windows: list[np.ndarray], keep: np.ndarray | None, _: Tensor) -> Tensor:
        # The unused tensor tells checkpointing which device's random state to restore.
        return self.encode(windows, keep)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def for_inference(self, device: torch.device, precision: str = "auto") -> Self:
        reuse_freed_memory()
        self.to(device).eval().requires_grad_(False)
        self.compute_in(compute_dtype(device, precision))
        return self

    @abstractmethod
    def encode(self, windows: Sequence[np.ndarray], keep: np.ndarray | None) -> Tensor:
        """One batch, which is within the budget."""

    @abstractmethod
    def compute_in(self, dtype: torch.dtype) -> None:
        """Run the layers in this type from now on."""

    @abstractmethod
    def train_rows(self, pieces: Collection[int] | None) -> None:
        """Prepare for training on text that has only these pieces (any, if None)."""

    @abstractmethod
    def stored_weights(self) -> dict[str, Tensor]:
        """The weights under the names that transformers gives them below a task head."""


def load_encoder(
    checkpoint: Checkpoint, layers: int | None = None, dropout: float | None = None
) -> Encoder:
    """The checkpoint's encoder, or its first `layers`, without any head that it has."""
    from sparta.models.flat import FlatEncoder, can_run_flat

    if can_run_flat(checkpoint.config):
        return FlatEncoder(checkpoint, layers, dropout)
    from sparta.models.padded import PaddedEncoder

    return PaddedEncoder(checkpoint, layers, dropout)
