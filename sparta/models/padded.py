"""Any other encoder that transformers has, on padded batches."""

from collections.abc import Collection, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForTokenClassification

from sparta.errors import InputError
from sparta.inputs.batches import within_budget
from sparta.models.checkpoint import Checkpoint
from sparta.models.encoder import Encoder
from sparta.models.hardware import to_device
from sparta.models.kernels.backend import Backend
from sparta.models.stock import load_stock, padded_logits


class PaddedEncoder(Encoder):
    """transformers' own tagger up to its classifier, so that what it saves opens there too."""

    def __init__(self, checkpoint: Checkpoint, layers: int | None, dropout: float | None) -> None:
        super().__init__()
        self.model, missing = load_stock(
            AutoModelForTokenClassification, checkpoint, dropout, layers
        )
        for name in missing:
            if name.startswith(f"{self.model.base_model_prefix}."):
                raise InputError(f"The weights of {checkpoint.name} lack {name}.")
        if not isinstance(getattr(self.model, "classifier", None), nn.Linear):
            raise InputError(f"{checkpoint.name} has no plain linear tagging head to train.")
        self.width = self.model.classifier.in_features
        self.family = type(self.model).__name__.removesuffix("ForTokenClassification")
        self.model.classifier = self.model.dropout = nn.Identity()
        self._dtype = torch.float32

    def encode(self, windows: Sequence[np.ndarray], keep: np.ndarray | None) -> Tensor:
        states: dict[int, Tensor] = {}
        by_length = sorted(range(len(windows)), key=lambda index: len(windows[index]))
        # Similar lengths side by side, in small groups, keep the padding low.
        budget = max(512, sum(map(len, windows)) // 4)
        for group in within_budget(by_length, lambda index: len(windows[index]), budget):
            padded = padded_logits(self.model, [windows[index] for index in group], self._dtype)
            for index, row in zip(group, padded, strict=True):
                states[index] = row[: len(windows[index])]
        flat = torch.cat([states[index] for index in range(len(windows))])
        return flat if keep is None else flat[to_device(keep, self.device)]

    def compute_on(self, backend: Backend) -> None:
        self._dtype = backend.dtype

    def train_rows(self, pieces: Collection[int] | None) -> None:
        """transformers' modules own the table, so all of it trains."""

    def stored_weights(self) -> dict[str, Tensor]:
        return dict(self.model.state_dict())
