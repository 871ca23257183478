"""Linear layers on oneDNN.

Left alone, torch lays a bf16 weight out again for every product, and sends float32 to MKL. That
is half as fast as oneDNN on some CPUs and a little faster on others, so float32 kernels are timed.
"""

import platform
from functools import partial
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
from sparta.models.kernels.race import Calls, require_faster
from sparta.models.linear import Linear

_CHECKED_SHAPES = ((96, 128), (160, 128), (160,))
_TIMED_SHAPES = ((384, 1536), (384, 768), (768, 1536), (768,))


class TrainedProduct:
    """`F.linear` on a float32 master weight, whose gradient it adds to a float32 buffer."""

    def __init__(
        self, master: Tensor, gradient: Tensor, dtype: torch.dtype, sums_on_onednn: bool = False
    ) -> None:
        self._master, self.gradient, self._dtype = master, gradient, dtype
        self._sums_on_onednn = sums_on_onednn

    def refresh(self) -> None:
        """Cast the master and lay it out for the products. Call it after each update."""
        self._weight = self._master.to(self._dtype)
        # Memory is spent on one layout, for the product that gains most from it.
        self._packed = _packed(self._weight.T if self._dtype == torch.float32 else self._weight)

    def __call__(self, inputs: Tensor, bias: Tensor) -> Tensor:
        return _Product.apply(inputs, bias, self)

    def forward(self, inputs: Tensor, bias: Tensor) -> Tensor:
        return _linear(inputs, self._weight if self._dtype == torch.float32 else self._packed, bias)

    def input_gradient(self, outputs: Tensor) -> Tensor:
        if self._dtype == torch.float32:
            return _linear(outputs, self._packed, None)
        return outputs @ self._weight

    def add_gradient(self, outputs: Tensor, inputs: Tensor) -> None:
        if self._dtype != torch.float32:
            self.gradient += outputs.T @ inputs
        elif self._sums_on_onednn:
            self.gradient += _linear(outputs.T, inputs.T, None)
        else:
            self.gradient.addmm_(outputs.T, inputs)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, bias: Tensor, product: TrainedProduct) -> Tensor:
        context.save_for_backward(inputs)
        context.product = product
        return product.forward(inputs, bias)

    @staticmethod
    def backward(context: Any, outputs: Tensor) -> tuple[Tensor, Tensor, None]:
        (inputs,), product = context.saved_tensors, context.product
        product.add_gradient(outputs, inputs)
        return product.input_gradient(outputs), outputs.sum(0), None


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


def _check_training(device: torch.device, dtype: torch.dtype, sums: bool = False) -> None:
    require_onednn()
    inputs, weight, bias = examples(*_CHECKED_SHAPES, dtype=dtype)
    product = TrainedProduct(weight, torch.zeros_like(weight), dtype, sums)
    product.refresh()
    found = outputs_and_gradients(product, {"input": inputs, "bias": bias}, device, dtype)
    every = {"input": inputs, "weight": weight, "bias": bias}
    plain = outputs_and_gradients(F.linear, every, device)
    require_agreement(found | {"gradient of the weight": product.gradient}, plain, dtype)
    if dtype == torch.float32:
        require_faster(*(("sums", _sum_rivals) if sums else ("training", _training_rivals)))


def _check_prediction(device: torch.device, dtype: torch.dtype) -> None:
    require_onednn()
    inputs, weight, bias = examples(*_CHECKED_SHAPES, dtype=dtype)
    for gelu in (False, True):
        # Outputs of about 1 lie where GELU bends.
        linear = Linear(weight / 8, bias, gelu).requires_grad_(False)
        plain = linear(inputs)
        found = PackedLinear(linear.to(dtype))(inputs.to(dtype))
        require_agreement({"output": found}, {"output": plain}, dtype)
    if dtype == torch.float32:
        require_faster("prediction", _prediction_rivals)


def _training_rivals() -> Calls:
    inputs, outputs, weight, bias = examples(*_TIMED_SHAPES)
    (product := TrainedProduct(weight, weight, torch.float32)).refresh()
    return (
        lambda: (product.forward(inputs, bias), product.input_gradient(outputs)),
        lambda: (F.linear(inputs, weight, bias), outputs @ weight),
    )


def _sum_rivals() -> Calls:
    inputs, outputs, weight, _ = examples(*_TIMED_SHAPES)
    ours, plain = (TrainedProduct(weight, weight, torch.float32, on) for on in (True, False))
    return lambda: ours.add_gradient(outputs, inputs), lambda: plain.add_gradient(outputs, inputs)


def _prediction_rivals() -> Calls:
    inputs, _, weight, bias = examples(*_TIMED_SHAPES)
    packed = PackedLinear(plain := Linear(weight, bias))
    return lambda: packed(inputs), lambda: plain(inputs)


TRAINED_LINEAR = Kernel("oneDNN linear for training", ("cpu",), _check_training)
GRADIENT_SUMS = Kernel("oneDNN float32 gradients", ("cpu",), partial(_check_training, sums=True))
PACKED_LINEAR = Kernel("oneDNN linear for prediction", ("cpu",), _check_prediction)
