"""Any other masked language model that transformers has, on padded batches."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForMaskedLM

from sparta.errors import InputError
from sparta.models.checkpoint import Checkpoint
from sparta.models.hardware import to_device
from sparta.models.masked import MaskedWindow, refuse_headless


class StockMaskedModel(nn.Module):
    pads = True

    def __init__(self, checkpoint: Checkpoint, dropout: float | None) -> None:
        super().__init__()
        self.checkpoint, self._dtype = checkpoint, torch.float32
        try:
            config = AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)
            for name, value in config.to_dict().items():
                if dropout is not None and "dropout" in name and type(value) is float:
                    setattr(config, name, dropout)
            self.encoder, report = AutoModelForMaskedLM.from_pretrained(
                checkpoint.folder,
                config=config,
                dtype=torch.float32,
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
        except ValueError as problem:
            cause = str(problem).splitlines()[0]
            raise InputError(f"{checkpoint.name} is no masked language model: {cause}") from None
        if report["missing_keys"]:
            refuse_headless(checkpoint)
        self._stored_names = set(self.encoder.state_dict())

    def forward(self, windows: Sequence[MaskedWindow]) -> Tensor:
        """The summed loss."""
        pieces, positions, targets = zip(*windows, strict=True)
        device, lengths = self.encoder.device, np.array([len(window) for window in pieces])
        real = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(real.shape, self.encoder.config.pad_token_id or 0)
        ids[real] = np.concatenate(pieces)
        masked = np.concatenate([at + row * real.shape[1] for row, at in enumerate(positions)])
        with torch.autocast(device.type, torch.bfloat16, enabled=self._dtype != torch.float32):
            scores = self.encoder(
                input_ids=to_device(ids, device),
                attention_mask=to_device(real.astype(np.int64), device),
            ).logits
        scores = scores.flatten(0, 1).index_select(0, to_device(masked, device)).float()
        gold = to_device(np.concatenate(targets), device)
        return F.cross_entropy(scores, gold, reduction="none").sum()

    def compute_in(self, dtype: torch.dtype) -> None:
        self._dtype = dtype

    def save(self, folder: Path) -> None:
        # `state_dict` would repeat tied weights, and under FSDP would bring the slices back.
        weights = dict(self.encoder.named_parameters())
        weights |= {k: v for k, v in self.encoder.named_buffers() if k in self._stored_names}
        self.checkpoint.save_as(folder, weights, {"architectures": [type(self.encoder).__name__]})
