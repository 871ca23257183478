"""The one encoder interface under every head."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from itertools import starmap
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint as checkpointed

from sparta.inputs.batches import within_budget
from sparta.models.hardware import RandomState
from sparta.models.kernels.backend import Backend
from sparta.models.memory import within_memory
from sparta.models.streams import even_budget, in_streams
from sparta.runtime.progress import say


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
        read = self._by_length if self.device.type == "cpu" else self._in_passes
        return within_memory(self, lambda: read(windows, keep))

    def _by_length(self, windows: Sequence[np.ndarray], keep: np.ndarray | None) -> Tensor:
        """Windows of one length share their calls, and the short ones even out the cores' ends."""
        lengths = np.array([len(window) for window in windows])
        order = np.argsort(-lengths, kind="stable")
        moves = np.empty_like(lengths)
        moves[order] = np.cumsum(lengths[order])
        places = np.arange(lengths.sum()) + np.repeat(moves - np.cumsum(lengths), lengths)
        kept, back = np.unique(places if keep is None else places[keep], return_inverse=True)
        budget = even_budget(lengths, self.piece_budget)
        passes = _passes([windows[index] for index in order], kept, budget)
        return torch.cat(in_streams(self.encode, passes)).index_select(0, torch.from_numpy(back))

    def _in_passes(self, windows: Sequence[np.ndarray], keep: np.ndarray | None) -> Tensor:
        *earlier, last = _passes(windows, keep, self.piece_budget)
        encode = self._recomputed if torch.is_grad_enabled() else self.encode
        states = [*starmap(encode, earlier), self.encode(*last)]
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

    def freeze(self, share: float) -> None:
        """The embeddings and this share of the layers, from the bottom, will not learn."""
        parameters = [(depth_of(name), one) for name, one in self.named_parameters()]
        if not (layers := max(depth for depth, _ in parameters)):
            return say("This encoder has no numbered layers to freeze, so all of it learns.")
        for depth, parameter in parameters:
            parameter.requires_grad_(depth > int(share * layers))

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


def depth_of(parameter: str) -> int:
    """0 for embeddings, then 1 for the first layer and so on."""
    layer = re.search(r"\blayers?\.(\d+)\.", parameter)
    return int(layer[1]) + 1 if layer else 0


def _passes(
    windows: Sequence[np.ndarray], keep: np.ndarray | None, budget: int
) -> list[tuple[list[np.ndarray], np.ndarray | None]]:
    """Each pass's windows, and its own positions to keep."""
    passes, start = [], 0
    for batch in within_budget(windows, len, budget):
        stop = start + sum(map(len, batch))
        kept = None if keep is None else keep[slice(*np.searchsorted(keep, [start, stop]))] - start
        passes.append((batch, kept))
        start = stop
    return passes
