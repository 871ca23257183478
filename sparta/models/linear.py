"""The encoder's linear layers, where nearly all of its time goes."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sparta.models.hardware import has_onednn


class Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, gelu: bool = False) -> None:
        super().__init__()
        self.weight, self.bias, self.gelu = nn.Parameter(weight), nn.Parameter(bias), gelu

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.dtype == torch.float32 and has_onednn(inputs.device):
            outputs = _OneDnnProduct.apply(inputs, self.weight, self.bias)
        else:
            outputs = F.linear(inputs, self.weight, self.bias)
        return F.gelu(outputs) if self.gelu else outputs


class PackedLinear(nn.Module):
    """For prediction on a CPU: weights laid out once for oneDNN, with GELU fused in."""

    def __init__(self, linear: Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 1024)
        self._bias, self._gelu = linear.bias.detach(), linear.gelu

    def forward(self, inputs: Tensor) -> Tensor:
        return _product(inputs, self._weight, self._bias, self._gelu)


def _product(inputs: Tensor, weight: Tensor, bias: Tensor | None, gelu: bool = False) -> Tensor:
    fused = ("gelu", [], "none") if gelu else ("none", [], "")
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, *fused)


class _OneDnnProduct(torch.autograd.Function):
    """torch sends float32 products to MKL, which runs at half oneDNN's speed on AMD."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(inputs, weight)
        return _product(inputs, weight, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        inputs, weight = context.saved_tensors
        return (
            _product(gradient, weight.T, None),
            _product(gradient.T, inputs.T, None),
            gradient.sum(0),
        )
