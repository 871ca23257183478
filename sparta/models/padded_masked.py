"""Any other masked language model that transformers has, on padded batches."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import AutoModelForMaskedLM

from sparta.models.checkpoint import Checkpoint
from sparta.models.hardware import to_device
from sparta.models.kernels.backend import Backend
from sparta.models.masked_windows import MaskedWindow, refuse_headless
from sparta.models.stock import load_stock, padded_logits


class StockMaskedModel(nn.Module):
    pads = True

    def __init__(self, checkpoint: Checkpoint, dropout: float | None) -> None:
        super().__init__()
        self.checkpoint, self._dtype = checkpoint, torch.float32
        self.encoder, missing = load_stock(AutoModelForMaskedLM, checkpoint, dropout)
        if missing:
            refuse_headless(checkpoint)
        self._stored_names = set(self.encoder.state_dict())

    def forward(self, windows: Sequence[MaskedWindow]) -> Tensor:
        """The summed loss."""
        pieces, positions, targets = zip(*windows, strict=True)
        scores, device = padded_logits(self.encoder, pieces, self._dtype), self.encoder.device
        masked = np.concatenate([at + row * scores.shape[1] for row, at in enumerate(positions)])
        scores = scores.flatten(0, 1).index_select(0, to_device(masked, device)).float()
        gold = to_device(np.concatenate(targets), device)
        return F.cross_entropy(scores, gold, reduction="none").sum()

    def compute_on(self, backend: Backend) -> None:
        self._dtype = backend.dtype

    def save(self, folder: Path) -> None:
        # `state_dict` would repeat tied weights, and under FSDP would bring the slices back.
        weights = dict(self.encoder.named_parameters())
        weights |= {k: v for k, v in self.encoder.named_buffers() if k in self._stored_names}
        self.checkpoint.save_as(folder, weights, {"architectures": [type(self.encoder).__name__]})
