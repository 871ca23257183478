"""A bi-GRU over consecutive sequences of a flat batch. It never sees padding."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from sparta.models.hardware import to_device


class Packing:
    """The order in which a GRU reads a flat batch: by time step, the longest sequence first."""

    def __init__(self, lengths: Sequence[int]) -> None:
        sizes = np.array(lengths)
        ends = np.cumsum(sizes)
        self.firsts, self.lasts = ends - sizes, ends - 1
        time = np.arange(ends[-1]) - np.repeat(self.firsts, sizes)
        self.forwards = np.lexsort((-np.repeat(sizes, sizes), time))
        self.backwards = (np.repeat(self.lasts, sizes) - time)[self.forwards]
        self.alive = np.bincount(time)
        """How many sequences reach each time step."""


def run_gru(gru: nn.GRU, inputs: Tensor, packing: Packing) -> Tensor:
    packed = PackedSequence(rows(inputs, packing.forwards), torch.from_numpy(packing.alive))
    return rows(gru(packed)[0].data, np.argsort(packing.forwards))


class BiGru(nn.Module):
    def __init__(self, width: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.gru = nn.GRU(width, hidden, layers, bidirectional=True)
        self.run: Callable[[nn.GRU, Tensor, Packing], Tensor] = run_gru

    def forward(self, inputs: Tensor, lengths: Sequence[int]) -> tuple[Tensor, Tensor]:
        """Every position's state, and each sequence's two last states from the top layer."""
        packing = Packing(lengths)
        states = self.run(self.gru, inputs.to(next(self.parameters()).dtype), packing)
        forward, backward = states.chunk(2, dim=1)
        last = rows(forward, packing.lasts), rows(backward, packing.firsts)
        return states, torch.cat(last, dim=1)


def rows(values: Tensor, index: np.ndarray) -> Tensor:
    return values.index_select(0, to_device(index, values.device))
