"""`--fast`: the encoder's matrix products in int8, on oneDNN's kernels.

Plain int8 changes one tag in twenty, because a few channels and pieces of XLM-R's activations
dwarf the rest. So each channel is shifted and shares its range with the weights (SmoothQuant), as
measured on the training text. The input plays no part in that, so the rounding is always the same.

Shapes: N pieces, I inputs, O outputs.
"""

from collections.abc import Mapping
from functools import partial

import torch
from torch import Tensor, nn

from sparta.models.activations import ranges_of
from sparta.models.flat import FlatEncoder
from sparta.models.kernels.backend import (
    Backend,
    Disagreement,
    Kernel,
    Unsuited,
    examples,
    require_agreement,
)
from sparta.models.kernels.linear import fused_activation, require_onednn
from sparta.models.linear import Linear

# How much of a channel's range moves into the weights, and the room left above the sample's range.
_SMOOTHING, _HEADROOM = 0.75, 1.25
_LOWEST_GELU = -0.173  # A little under it, to allow for rounding.
# Adding this rounds a float32 to a whole number, which is then the lowest byte of its bits.
_ROUNDER = 1.5 * 2**23


class Int8Linear(nn.Module):
    """Maps inputs to `(inputs - origin) / step`, and folds the way back into weight and bias."""

    zero = 128
    """The unsigned byte that stands for 0."""

    def __init__(self, linear: Linear, ranges: Tensor, levels: int, dtype: torch.dtype) -> None:
        """`ranges` are those of `activations.ranges_of`, and `dtype` is that of the outputs."""
        super().__init__()
        weight_OI = linear.weight.float()
        origin_I, step_I = self.fit(ranges, weight_OI.abs().amax(0) + 1e-6)
        self._scale_I, self._shift_I, self._dtype = 1 / step_I, -origin_I / step_I, dtype
        scaled_OI = weight_OI * step_I
        self._steps_O = scaled_OI.abs().amax(1).clamp(min=1e-12) / levels
        rounded_OI = scaled_OI.div_(self._steps_O[:, None]).round_()
        self._weight = torch.ops.onednn.qlinear_prepack(rounded_OI.char(), [1024, len(step_I)])
        self._zeros_O, self._gelu = torch.zeros(len(weight_OI), dtype=torch.long), linear.gelu
        # This bias makes the mean input's output exact, rounded weights and all.
        _, _, mean_I, _ = ranges
        rounded_mean_O = rounded_OI @ (mean_I * self._scale_I + self._shift_I) * self._steps_O
        self._bias_O = linear.bias.float() + weight_OI @ mean_I - rounded_mean_O

    def fit(self, ranges: Tensor, largest_weights_I: Tensor) -> tuple[Tensor, Tensor]:
        """Fixed ranges, which suit the bounded output of a layer norm."""
        low_I, high_I, _, _ = ranges
        reach_I = (high_I - low_I) / 2
        # A channel that happened to be quiet in the sample may not be quiet elsewhere.
        reach_I = reach_I.clamp(min=reach_I.median()) + 1e-6
        step_I = reach_I**_SMOOTHING / largest_weights_I ** (1 - _SMOOTHING)
        step_I *= _HEADROOM * (reach_I / step_I).max() / 127
        # A whole number of steps, since the shift is rounded together with the inputs.
        return ((low_I + high_I) / 2 / step_I).round() * step_I, step_I

    def forward(self, inputs_NI: Tensor) -> Tensor:
        middle = _ROUNDER + self.zero
        rounded_NI = torch.addcmul(self._shift_I + middle, inputs_NI, self._scale_I)
        return self._product(rounded_NI.clamp_(middle - 127, middle + 127), self._bias_O)

    def _product(self, rounded_NI: Tensor, bias_O: Tensor | None) -> Tensor:
        return torch.ops.onednn.qlinear_pointwise(
            rounded_NI.view(torch.int32).byte(), 1.0, self.zero, self._weight, self._steps_O,
            self._zeros_O, bias_O, 1.0, 0, self._dtype, *fused_activation(self._gelu),
        )  # fmt: skip


class PerPieceInt8Linear(Int8Linear):
    """For unbounded inputs: each piece is scaled by its own largest value, so nothing clips."""

    def fit(self, ranges: Tensor, largest_weights_I: Tensor) -> tuple[Tensor, Tensor]:
        _, _, mean_I, spread_I = ranges
        return mean_I, ((spread_I + spread_I.median() + 1e-6) / largest_weights_I).sqrt()

    def steps(self, scaled_NI: Tensor) -> Tensor:
        return _largest(scaled_NI.abs()) / 126

    def forward(self, inputs_NI: Tensor) -> Tensor:
        """It overwrites the inputs, which nothing else reads, to stay within the CPU's cache."""
        scaled_NI = inputs_NI.float()
        torch.addcmul(self._shift_I, scaled_NI, self._scale_I, out=scaled_NI)
        steps_N1 = self.steps(scaled_NI).clamp_(min=1e-12)
        middle_I = torch.full_like(self._shift_I, _ROUNDER + self.zero)
        torch.addcmul(middle_I, scaled_NI, 1 / steps_N1, out=scaled_NI)
        return self._product(scaled_NI, None).mul_(steps_N1).add_(self._bias_O)


class AfterGeluInt8Linear(PerPieceInt8Linear):
    """GELU has a floor, so all 256 levels can go to the values above it."""

    zero = 0

    def fit(self, ranges: Tensor, largest_weights_I: Tensor) -> tuple[Tensor, Tensor]:
        origin_I, step_I = super().fit(ranges, largest_weights_I)
        return torch.full_like(origin_I, _LOWEST_GELU), step_I

    def steps(self, scaled_NI: Tensor) -> Tensor:
        return _largest(scaled_NI) / 253


def _largest(positive_NI: Tensor) -> Tensor:
    # Positive floats sort as their bits do, and integers compare seven times faster.
    return positive_NI.view(torch.int32).amax(1, keepdim=True).view(torch.float32)


_KINDS = {
    "qkv": Int8Linear,
    "mix": PerPieceInt8Linear,
    "widen": Int8Linear,
    "narrow": AfterGeluInt8Linear,
}


def _output_type(part: str, dtype: torch.dtype) -> torch.dtype:
    """Attention gains from half precision. Everything between the products is faster without."""
    return dtype if part == "qkv" else torch.float32


def _check(levels: int, device: torch.device, dtype: torch.dtype) -> None:
    require_onednn()
    inputs, weight, bias = examples((96, 128), (160, 128), (160,), dtype=dtype)
    # Two values each, so that int8 loses next to nothing and every product is as large as can be.
    inputs, weight = inputs.sign() + 1, weight.sign() / 8
    for part, kind in _KINDS.items():
        linear = Linear(weight, bias, gelu=part == "widen").requires_grad_(False)
        found = kind(linear, ranges_of(inputs), levels, _output_type(part, dtype))(inputs.clone())
        require_agreement({"output": found}, {"output": linear(inputs)}, torch.bfloat16)


def _check_full_range(device: torch.device, dtype: torch.dtype) -> None:
    try:
        _check(127, device, dtype)
    except Disagreement:
        # Without VNNI, oneDNN sums pairs of products in 16 bits, which such weights overflow.
        raise Unsuited("8-bit weights overflow, as on every CPU without VNNI") from None


_KERNELS = {
    127: Kernel("int8 linear for --fast", ("cpu",), _check_full_range),
    63: Kernel("int8 linear with 7-bit weights for --fast", ("cpu",), partial(_check, 63)),
}


def weight_levels(backend: Backend) -> int | None:
    """The largest integer weight that gives right results here, if int8 works at all."""
    return next((levels for levels, kernel in _KERNELS.items() if backend.uses(kernel)), None)


@torch.no_grad()
def quantise(
    encoder: FlatEncoder, levels: int, ranges: Mapping[str, Tensor], dtype: torch.dtype
) -> None:
    """Replace each linear layer by one that is fitted to the ranges of its inputs."""
    encoder.has_float32_states = True
    for index, layer in enumerate(encoder.layers):
        for part, kind in _KINDS.items():
            own = ranges[f"{index}.{part}"]
            setattr(layer, part, kind(getattr(layer, part), own, levels, _output_type(part, dtype)))
