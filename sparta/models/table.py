"""The piece embeddings."""

from collections.abc import Collection

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sparta.models.hardware import to_device


class PieceTable(nn.Module):
    """The table is most of a multilingual encoder, and a corpus touches a few percent of it.

    It stays in its memory-mapped file, and only the rows named to `train_rows` are parameters.
    Under AdamW the other rows would only decay, so one extra row of ones, which never gets a
    gradient, records that decay for `whole` to apply.
    """

    def __init__(self, stored: Tensor) -> None:
        super().__init__()
        self._stored = stored
        self._slots: np.ndarray | None = None
        self.rows: nn.Parameter | None = None

    def train_rows(self, pieces: Collection[int] | None) -> None:
        """Make these rows trainable, or all of them. No other row may be looked up after."""
        if pieces is None:
            self.rows = nn.Parameter(self._stored.to(torch.float32, copy=True))
            self._stored = self._stored.new_empty(0)
            return
        self._in_use = np.array(sorted(pieces), dtype=np.int64)
        self._slots = np.full(len(self._stored), -1)
        self._slots[self._in_use] = np.arange(len(self._in_use))
        rows = self._stored[self._in_use].float()
        self.rows = nn.Parameter(torch.cat([rows, torch.ones_like(rows[:1])]))

    def look_up(self, ids: np.ndarray, device: torch.device) -> Tensor:
        if self.rows is None:
            if self._stored.device != device:
                self._stored = self._stored.to(device)
            return F.embedding(to_device(ids, device), self._stored).float()
        if self._slots is not None:
            ids = self._slots[ids]
            assert ids.min() >= 0, "a piece outside the rows in use"
        return F.embedding(to_device(ids, device), self.rows)

    def whole(self) -> Tensor:
        if self.rows is None:
            return self._stored
        rows = self.rows.detach().cpu()
        if self._slots is None:
            return rows
        table = self._stored * rows[-1]
        table[self._in_use] = rows[:-1]
        return table


class TiedTable(PieceTable):
    """Embeddings that also score the vocabulary, so every row has a gradient in every pass.

    Autograd would allocate that gradient twice a pass. Both uses add into `gradient` instead.
    """

    rows: nn.Parameter
    gradient: Tensor
    """Float32, and shaped like the rows. The trainer lends it."""

    def __init__(self, stored: Tensor) -> None:
        super().__init__(stored)
        self.train_rows(None)

    def look_up(self, ids: np.ndarray, device: torch.device) -> Tensor:
        index = to_device(ids, device)
        found = F.embedding(index, self.rows.detach()).float()

        def add(gradient: Tensor) -> None:
            self.gradient.index_add_(0, index, gradient)

        if torch.is_grad_enabled():
            found.requires_grad_().register_hook(add)
        return found
