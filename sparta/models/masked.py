"""An encoder under its masked-LM head.

Shapes: M masked positions, W the model's width.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sparta.errors import InputError
from sparta.models.checkpoint import Checkpoint
from sparta.models.flat import FlatEncoder, StoredWeights, can_run_flat
from sparta.models.kernels.backend import Backend
from sparta.models.kernels.vocabulary import CHUNKED_LOSS, chunked_vocabulary_loss
from sparta.models.masked_windows import MaskedWindow, refuse_headless
from sparta.models.table import TiedTable
from sparta.models.vocabulary import vocabulary_loss

# The stored names of the head's dense layer, norm and bias, by the prefix of the encoder's weights.
_HEAD_NAMES = {
    "roberta": ("lm_head.dense", "lm_head.layer_norm", "lm_head.bias"),
    "bert": (
        "cls.predictions.transform.dense",
        "cls.predictions.transform.LayerNorm",
        "cls.predictions.bias",
    ),
}


class MaskedHead(nn.Module):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        stored = StoredWeights(checkpoint)
        self._names = dense, norm, bias = _HEAD_NAMES[stored.prefix]
        if f"{dense}.weight" not in stored.tensors:
            refuse_headless(checkpoint)
        if bias not in stored.tensors:
            # Saving keeps one name of a tied pair, and older versions chose the other.
            bias = bias.replace(".bias", ".decoder.bias")
        self.dense, self.norm = stored.linear(dense, gelu=True), stored.norm(norm)
        self.bias = nn.Parameter(stored[bias].to(torch.float32, copy=True))
        self.loss = vocabulary_loss

    def forward(self, states_MW: Tensor, table: TiedTable, targets: np.ndarray) -> Tensor:
        states_MW = self.norm(self.dense(states_MW).float())
        return self.loss(states_MW, self.bias, table, targets)

    def stored_weights(self) -> dict[str, Tensor]:
        dense, norm, bias = self._names
        parameters = self.dense.named_parameters(dense), self.norm.named_parameters(norm)
        return {bias: self.bias, **dict(parameters[0]), **dict(parameters[1])}


class FlatMaskedModel(nn.Module):
    """Only the masked positions reach the last layer's feed-forward part and the head."""

    pads = False

    def __init__(self, checkpoint: Checkpoint, dropout: float | None) -> None:
        super().__init__()
        self.checkpoint = checkpoint
        self.heads = MaskedHead(checkpoint)
        self.encoder = FlatEncoder(checkpoint, None, dropout)
        self.encoder.table = TiedTable(self.encoder.table.whole())

    def forward(self, windows: Sequence[MaskedWindow]) -> Tensor:
        """The summed loss."""
        pieces, positions, targets = zip(*windows, strict=True)
        starts = np.cumsum([0, *map(len, pieces[:-1])])
        keep = np.concatenate([at + start for at, start in zip(positions, starts, strict=True)])
        return self.heads(self.encoder(pieces, keep), self.encoder.table, np.concatenate(targets))

    def compute_on(self, backend: Backend) -> None:
        self.encoder.compute_on(backend)
        self.encoder.table.to(backend.dtype)
        self.heads.dense.to(backend.dtype)
        if backend.uses(CHUNKED_LOSS):
            self.heads.loss = chunked_vocabulary_loss

    def save(self, folder: Path) -> None:
        weights = self.encoder.stored_weights() | self.heads.stored_weights()
        config = {"architectures": [f"{self.encoder.family}ForMaskedLM"]}
        self.checkpoint.save_as(folder, weights, config)


def load_masked_model(checkpoint: Checkpoint, dropout: float | None = None) -> Any:
    """A module that takes masked windows and returns their summed loss."""
    if checkpoint.tokenizer.mask is None:
        raise InputError(f"The tokenizer of {checkpoint.name} has no mask piece to pre-train with.")
    if can_run_flat(checkpoint.config) and checkpoint.config.get("tie_word_embeddings", True):
        return FlatMaskedModel(checkpoint, dropout)
    from sparta.models.padded_masked import StockMaskedModel

    return StockMaskedModel(checkpoint, dropout)
