"""Linear layers on oneDNN.

Left alone, torch lays a bf16 weight out again for every product, and sends float32 to MKL, which
runs at half oneDNN's speed on AMD.
"""

import platform
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sparta.models.kernels.backend import (
    Kernel,
    Unsuited,
    examples,
    outputs_and_gradients,
    require_agreement,
)
from sparta.models.linear import Linear

_CHECKED_SHAPES = ((96, 128), (160, 128), (160,))


class TrainedProduct:
    """`F.linear` on a float32 master weight, whose gradient it adds to a float32 buffer."""

    def __init__(self, master: Tensor, gradient: Tensor, dtype: torch.dtype) -> None:
        self._master, self.gradient, self._dtype = master, gradient, dtype

    def refresh(self) -> None:
        """Cast the master and lay it out for the forward product. Call it after each update."""
        self.weight = self._master.to(self._dtype)
        # One more float32 copy would not be worth its memory.
        self.packed = self.weight if self._dtype == torch.float32 else _packed(self.weight)

    def __call__(self, inputs: Tensor, bias: Tensor) -> Tensor:
        return _Product.apply(inputs, bias, self)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, bias: Tensor, product: TrainedProduct) -> Tensor:
        context.save_for_backward(inputs)
        context.product = product
        return _linear(inputs, product.packed, bias)

    @staticmethod
    def backward(context: Any, outputs: Tensor) -> tuple[Tensor, Tensor, None]:
        (inputs,), product = context.saved_tensors, context.product
        product.gradient += _matmul(outputs.T, inputs)
        return _matmul(outputs, product.weight), outputs.sum(0), None


class PackedLinear(nn.Module):
    """For prediction: the weight is laid out once, and GELU is fused in."""

    def __init__(self, linear: Linear) -> None:
        super().__init__()
        self._weight = _packed(linear.weight.detach())
        self._bias, self._gelu = linear.bias.detach(), linear.gelu

    def forward(self, inputs: Tensor) -> Tensor:
        return _linear(inputs, self._weight, self._bias, self._gelu)


def fused_activation(gelu: bool) -> tuple[str, list[float], str]:
    """How oneDNN's kernels are told to apply the exact GELU, or nothing."""
    return ("gelu", [], "none") if gelu else ("none", [], "")


def require_onednn() -> None:
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    if not (is_x86 and torch.backends.mkldnn.is_available()):
        raise Unsuited("needs an x86 CPU and a torch with oneDNN")


def _packed(weight: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight, 1024)


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None, gelu: bool = False) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, *fused_activation(gelu))


def _matmul(left: Tensor, right: Tensor) -> Tensor:
    return _linear(left, right.T, None) if left.dtype == torch.float32 else left @ right


def _check_training(device: torch.device, dtype: torch.dtype) -> None:
    require_onednn()
    inputs, weight, bias = examples(*_CHECKED_SHAPES, dtype=dtype)
    product = TrainedProduct(weight, torch.zeros_like(weight), dtype)
    product.refresh()
    found = outputs_and_gradients(product, {"input": inputs, "bias": bias}, device, dtype)
    every = {"input": inputs, "weight": weight, "bias": bias}
    plain = outputs_and_gradients(F.linear, every, device)
    require_agreement(found | {"gradient of the weight": product.gradient}, plain, dtype)


def _check_prediction(device: torch.device, dtype: torch.dtype) -> None:
    require_onednn()
    inputs, weight, bias = examples(*_CHECKED_SHAPES, dtype=dtype)
    for gelu in (False, True):
        # Outputs of about 1 lie where GELU bends.
        linear = Linear(weight / 8, bias, gelu).requires_grad_(False)
        plain = linear(inputs)
        found = PackedLinear(linear.to(dtype))(inputs.to(dtype))
        require_agreement({"output": found}, {"output": plain}, dtype)


TRAINED_LINEAR = Kernel("oneDNN linear for training", ("cpu",), _check_training)
PACKED_LINEAR = Kernel("oneDNN linear for prediction", ("cpu",), _check_prediction)
