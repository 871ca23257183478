"""The encoder's linear layers, where nearly all of its time goes."""

from collections.abc import Callable

import torch.nn.functional as F
from torch import Tensor, nn


class Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, gelu: bool = False) -> None:
        super().__init__()
        self.weight, self.bias, self.gelu = nn.Parameter(weight), nn.Parameter(bias), gelu
        self.product: Callable[[Tensor, Tensor], Tensor] | None = None
        """A kernel that has taken over the weight. It is given the inputs and the bias."""

    def forward(self, inputs: Tensor) -> Tensor:
        if self.product:
            outputs = self.product(inputs, self.bias)
        else:
            outputs = F.linear(inputs, self.weight, self.bias)
        return F.gelu(outputs) if self.gelu else outputs
