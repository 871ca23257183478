"""Dropout for one pass through the encoder."""

import torch
import torch.nn.functional as F
from torch import Tensor


class Dropout:
    def __call__(self, values: Tensor, rate: float) -> Tensor:
        return F.dropout(values, rate)

    def add(self, residual: Tensor, values: Tensor, rate: float) -> Tensor:
        """`residual + dropout(values)`. Prediction overwrites the values, to save memory."""
        values = F.dropout(values, rate)
        return residual + values if torch.is_grad_enabled() else values.add_(residual)

    def mask(self, like: Tensor, rate: float) -> Tensor:
        """False or zero with probability `rate`, and true or one otherwise."""
        return torch.empty_like(like, dtype=torch.bool).bernoulli_(1 - rate)
