"""The one encoder interface under every head."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint as checkpointed

from sparta.inputs.batches import within_budget
from sparta.models.hardware import RandomState
from sparta.models.kernels.backend import Backend
from sparta.models.memory import within_memory


class Encoder(nn.Module, ABC):
    """Windows of piece ids in, one vector for each piece out."""

    width: int
    family: str
    """The start of transformers' class names for this architecture, such as `XLMRoberta`."""
    piece_budget: int = 768
    """Pieces in one pass."""

    def forward(self, windows: Sequence[np.ndarray], keep: np.ndarray | None = None) -> Tensor:
        """States of the concatenated windows, or of the ascending positions in `keep`."""
        if torch.is_grad_enabled():  # The training loop redoes a whole step by itself.
            return self._in_passes(windows, keep)
        return within_memory(self, lambda: self._in_passes(windows, keep))

    def _in_passes(self, windows: Sequence[np.ndarray], keep: np.ndarray | None) -> Tensor:
        batches = list(within_budget(windows, len, self.piece_budget))
        states, start = [], 0
        for batch in batches:
            stop = start + sum(map(len, batch))
            kept = keep
            if keep is not None:
                kept = keep[slice(*np.searchsorted(keep, [start, stop]))] - start
            if torch.is_grad_enabled() and batch is not batches[-1]:
                states.append(self._recomputed(batch, kept))
            else:
                states.append(self.encode(batch, kept))
            start = stop
        return states[0] if len(states) == 1 else torch.cat(states)

    def _recomputed(self, windows: list[np.ndarray], keep: np.ndarray | None) -> Tensor:
        """A document past the budget is encoded again in the backward pass, batch by batch."""
        contexts = nullcontext(), RandomState(self.device).replayed()
        return checkpointed(
            self.encode,
            windows,
            keep,
            use_reentrant=False,
            preserve_rng_state=False,
            context_fn=lambda: contexts,
        )

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def for_inference(self, backend: Backend) -> Self:
        self.to(backend.device).eval().requires_grad_(False)
        self.piece_budget = backend.piece_budget
        self.compute_on(backend)
        return self

    @abstractmethod
    def encode(self, windows: Sequence[np.ndarray], keep: np.ndarray | None) -> Tensor:
        """One batch, which is within the budget."""

    @abstractmethod
    def compute_on(self, backend: Backend) -> None:
        """From now on, run the layers in its precision and with its kernels."""

    @abstractmethod
    def train_rows(self, pieces: Collection[int] | None) -> None:
        """Prepare for training on text that has only these pieces (any, if None)."""

    @abstractmethod
    def stored_weights(self) -> dict[str, Tensor]:
        """The weights under the names that transformers gives them below a task head."""
