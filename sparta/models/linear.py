"""The encoder's linear layers, where nearly all of its time goes."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, gelu: bool = False) -> None:
        super().__init__()
        self.weight, self.bias, self.gelu = nn.Parameter(weight), nn.Parameter(bias), gelu
        self.gradient: Tensor | None = None
        """For training on oneDNN: the float32 buffer that the weight's gradient is added to."""
        self.packed: tuple[Tensor, ...] = ()

    def pack(self) -> None:
        """Cast the float32 weight, and lay it out for the forward product, once a step."""
        weight = self.weight.detach().to(self.bias.dtype)
        # One more float32 copy would not be worth its memory.
        self.packed = (weight if weight.dtype == torch.float32 else _packed(weight), weight)

    def forward(self, inputs: Tensor) -> Tensor:
        if self.packed:
            outputs = _OneDnnProduct.apply(inputs, self.bias, self)
        else:
            outputs = F.linear(inputs, self.weight, self.bias)
        return F.gelu(outputs) if self.gelu else outputs


class PackedLinear(nn.Module):
    """For prediction on a CPU: weights laid out once for oneDNN, with GELU fused in."""

    def __init__(self, linear: Linear) -> None:
        super().__init__()
        self._weight = _packed(linear.weight.detach())
        self._bias, self._gelu = linear.bias.detach(), linear.gelu

    def forward(self, inputs: Tensor) -> Tensor:
        return _product(inputs, self._weight, self._bias, self._gelu)


def fused_activation(gelu: bool) -> tuple[str, list[float], str]:
    """How oneDNN's kernels are told to apply the exact GELU, or nothing."""
    return ("gelu", [], "none") if gelu else ("none", [], "")


def _packed(weight: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight, 1024)


def _product(inputs: Tensor, weight: Tensor, bias: Tensor | None, gelu: bool = False) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, *fused_activation(gelu))


def _matmul(left: Tensor, right: Tensor) -> Tensor:
    return _product(left, right.T, None) if left.dtype == torch.float32 else left @ right


class _OneDnnProduct(torch.autograd.Function):
    """Left alone, torch lays a bf16 weight out again for every product, and sends float32 to
    MKL, which runs at half oneDNN's speed on AMD."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, bias: Tensor, linear: Linear) -> Tensor:
        context.save_for_backward(inputs)
        context.linear = linear
        return _product(inputs, linear.packed[0], bias)

    @staticmethod
    def backward(context: Any, outputs: Tensor) -> tuple[Tensor, Tensor, None]:
        (inputs,), linear = context.saved_tensors, context.linear
        linear.gradient += _matmul(outputs.T, inputs)
        return _matmul(outputs, linear.packed[1]), outputs.sum(0), None
