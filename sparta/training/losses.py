"""Losses summed over words. Shapes: N words, T tags."""

import torch
import torch.nn.functional as F
from torch import Tensor

from sparta.training.settings import FinetuneSettings


def dice_loss(logits_NT: Tensor, tags_N: Tensor, smooth: float, alpha: float) -> Tensor:
    """Li et al.'s dice loss as SPARTA sets it: squared denominator, nothing pooled over words."""
    predicted_NT = logits_NT.softmax(1)
    if alpha:
        # The power's gradient is infinite where a probability has rounded to 1.
        predicted_NT = predicted_NT * (1 - predicted_NT).clamp(min=1e-7) ** alpha
    tags_T = torch.arange(logits_NT.shape[1], device=tags_N.device)
    gold_NT = (tags_N[:, None] == tags_T).to(predicted_NT.dtype)
    return ((predicted_NT - gold_NT) ** 2 / (predicted_NT**2 + gold_NT + smooth)).sum(1)


def word_losses(logits_NT: Tensor, tags_N: Tensor, settings: FinetuneSettings) -> Tensor:
    if settings.loss == "dice":
        return dice_loss(logits_NT, tags_N, settings.dice_smooth, settings.dice_alpha)
    return F.cross_entropy(logits_NT, tags_N, reduction="none")
