"""A bi-GRU with a backward pass that suits a CPU.

Shapes: 2 directions, N positions in packed order, B sequences alive at a step, H hidden units,
G = 3H gates (reset, update, new).
"""

from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sparta.models.gru import BiGru, Packing, rows
from sparta.models.kernels.backend import Kernel, examples, outputs_and_gradients, require_agreement


def run_batched_gru(gru: nn.GRU, states: Tensor, packing: Packing) -> Tensor:
    orders = (packing.forwards, packing.backwards)
    for layer in range(gru.num_layers):
        weights: Any = gru.all_weights[2 * layer : 2 * layer + 2]
        from_inputs, recurrent, input_biases, recurrent_biases = zip(*weights, strict=True)
        gates = map(F.linear, (rows(states, order) for order in orders), from_inputs, input_biases)
        stacked = [torch.stack([*pair]) for pair in (gates, recurrent, recurrent_biases)]
        both_2NH = _Recurrence.apply(*stacked, packing.alive.tolist())
        states = torch.cat(list(map(rows, both_2NH, map(np.argsort, orders))), dim=1)
    return states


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


def _check(device: torch.device, dtype: torch.dtype) -> None:
    module, lengths = BiGru(16, 16, 2), [3, 7, 1, 7, 4]
    weights = examples(*(tuple(weight.shape) for weight in module.parameters()), dtype=dtype)
    for parameter, weight in zip(module.parameters(), weights, strict=True):
        parameter.data = weight / 4
    inputs = {"input": examples((sum(lengths), 16), dtype=dtype)[0]}

    def results(dtype: torch.dtype) -> dict[str, Tensor]:
        module.to(device, dtype).zero_grad()
        found = outputs_and_gradients(lambda x: module(x, lengths)[0], inputs, device, dtype)
        gradients: Any = [parameter.grad for parameter in module.parameters()]
        return found | {"gradient of the weights": torch.cat([g.flatten() for g in gradients])}

    plain = results(torch.float32)
    module.run = run_batched_gru
    require_agreement(results(dtype), plain, dtype)


BATCHED_GRU = Kernel("batched GRU", ("cpu",), _check)
