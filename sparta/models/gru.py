"""A bi-GRU over consecutive sequences of a flat batch. It never sees padding.

Shapes: 2 directions, N positions in packed order (by time step, longest sequence first),
B sequences alive at a step, H hidden units, G = 3H gates (reset, update, new).
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from sparta.models.hardware import to_device


class BiGru(nn.Module):
    def __init__(self, width: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.gru = nn.GRU(width, hidden, layers, bidirectional=True)

    def forward(self, inputs: Tensor, lengths: Sequence[int]) -> tuple[Tensor, Tensor]:
        """Every position's state, and each sequence's two last states from the top layer."""
        sizes = np.array(lengths)
        ends = np.cumsum(sizes)
        time = np.arange(ends[-1]) - np.repeat(ends - sizes, sizes)
        order, alive = np.lexsort((-np.repeat(sizes, sizes), time)), np.bincount(time)
        inputs = inputs.to(next(self.parameters()).dtype)
        if inputs.is_cuda:
            packed = PackedSequence(_rows(inputs, order), torch.from_numpy(alive))
            states = _rows(self.gru(packed)[0].data, np.argsort(order))
        else:
            mirrored = np.repeat(ends - 1, sizes) - time
            states = self._on_cpu(inputs, (order, mirrored[order]), alive.tolist())
        forward, backward = states.chunk(2, dim=1)
        last = _rows(forward, ends - 1), _rows(backward, ends - sizes)
        return states, torch.cat(last, dim=1)

    def _on_cpu(self, states: Tensor, orders: Sequence[np.ndarray], alive: list[int]) -> Tensor:
        for layer in range(self.gru.num_layers):
            weights: Any = self.gru.all_weights[2 * layer : 2 * layer + 2]
            from_inputs, recurrent, input_biases, recurrent_biases = zip(*weights, strict=True)
            gates = map(F.linear, (_rows(states, o) for o in orders), from_inputs, input_biases)
            stacked = [torch.stack([*pair]) for pair in (gates, recurrent, recurrent_biases)]
            both_2NH = _Recurrence.apply(*stacked, alive)
            states = torch.cat(list(map(_rows, both_2NH, map(np.argsort, orders))), dim=1)
        return states


def _rows(values: Tensor, index: np.ndarray) -> Tensor:
    return values.index_select(0, to_device(index, values.device))


class _Recurrence(torch.autograd.Function):
    """torch's packed GRU zero-fills a whole batch and updates the weights' gradient at every
    time step of its backward pass on a CPU. This one takes that gradient in one product."""

    @staticmethod
    def forward(
        context: Any, inputs_2NG: Tensor, weight_2GH: Tensor, bias_2G: Tensor, alive: list[int]
    ) -> Tensor:
        hidden, dtype = weight_2GH.shape[2], weight_2GH.dtype
        state_2BH, steps = torch.zeros(2, alive[0], hidden), []
        for inputs_2BG in inputs_2NG.split(alive, dim=1):
            before = state_2BH[:, : inputs_2BG.shape[1]]
            own_2BG = torch.baddbmm(bias_2G[:, None], before.to(dtype), weight_2GH.mT).float()
            reset, update = (own_2BG + inputs_2BG)[..., :-hidden].sigmoid().chunk(2, dim=2)
            own_new = own_2BG[..., -hidden:]
            new = (reset * own_new + inputs_2BG[..., -hidden:]).tanh()
            state_2BH = torch.lerp(new, before, update)
            steps.append((state_2BH, before, reset, update, new, own_new))
        states_2NH, *kept = (torch.cat(part, dim=1) for part in zip(*steps, strict=True))
        context.save_for_backward(weight_2GH, *kept)
        context.alive = alive
        return states_2NH.to(dtype)

    @staticmethod
    def backward(context: Any, outputs_2NH: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        weight_2GH, before, reset, update, new, own_new = context.saved_tensors
        dtype = weight_2GH.dtype
        # How each gate's sum moves the state. Times the state's gradient, they are the gates'.
        by_new = (1 - update) * (1 - new * new)
        by_reset = by_new * own_new * reset * (1 - reset)
        by_update = (before - new) * update * (1 - update)
        own_2N3H = torch.stack([by_reset, by_update, by_new * reset], dim=2)
        states_2NH, carried = outputs_2NH.to(torch.float32, copy=True), torch.zeros(2, 0, 1)
        for start, stop in reversed(list(pairwise(accumulate(context.alive, initial=0)))):
            state_2BH = states_2NH[:, start:stop]
            state_2BH[:, : carried.shape[1]] += carried
            own_2BG = own_2N3H[:, start:stop].mul_(state_2BH[:, :, None]).flatten(2)
            carried = state_2BH * update[:, start:stop] + own_2BG.to(dtype) @ weight_2GH
        own_2NG = own_2N3H.flatten(2).to(dtype)
        inputs_2NG = own_2NG.clone()
        inputs_2NG[..., -before.shape[2] :] = by_new * states_2NH
        return inputs_2NG, own_2NG.mT @ before.to(dtype), own_2NG.sum(1), None
