"""Any other encoder that transformers has, on padded batches."""

from collections.abc import Collection, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForTokenClassification
from transformers.utils import logging

from sparta.errors import InputError
from sparta.inputs.batches import within_budget
from sparta.models.checkpoint import Checkpoint
from sparta.models.encoder import Encoder
from sparta.models.hardware import to_device


class PaddedEncoder(Encoder):
    """transformers' own tagger up to its classifier, so that what it saves opens there too."""

    def __init__(self, checkpoint: Checkpoint, layers: int | None, dropout: float | None) -> None:
        super().__init__()
        self.model = _load(checkpoint, layers, dropout)
        if not isinstance(getattr(self.model, "classifier", None), nn.Linear):
            raise InputError(f"{checkpoint.name} has no plain linear tagging head to train.")
        self.width = self.model.classifier.in_features
        self.family = type(self.model).__name__.removesuffix("ForTokenClassification")
        self.model.classifier = self.model.dropout = nn.Identity()
        self._padding = self.model.config.pad_token_id or 0
        self._dtype = torch.float32

    def encode(self, windows: Sequence[np.ndarray], keep: np.ndarray | None) -> Tensor:
        states: dict[int, Tensor] = {}
        by_length = sorted(range(len(windows)), key=lambda index: len(windows[index]))
        # Similar lengths side by side, in small groups, keep the padding low.
        budget = max(512, sum(map(len, windows)) // 4)
        for group in within_budget(by_length, lambda index: len(windows[index]), budget):
            lengths = np.array([len(windows[index]) for index in group])
            real = np.arange(lengths.max()) < lengths[:, None]
            ids = np.full(real.shape, self._padding)
            ids[real] = np.concatenate([windows[index] for index in group])
            with torch.autocast(
                self.device.type, enabled=self._dtype != torch.float32, dtype=torch.bfloat16
            ):
                padded = self.model(
                    input_ids=to_device(ids, self.device),
                    attention_mask=to_device(real.astype(np.int64), self.device),
                ).logits
            for index, row, length in zip(group, padded, lengths.tolist(), strict=True):
                states[index] = row[:length]
        flat = torch.cat([states[index] for index in range(len(windows))])
        return flat if keep is None else flat[to_device(keep, self.device)]

    def compute_in(self, dtype: torch.dtype) -> None:
        self._dtype = dtype

    def train_rows(self, pieces: Collection[int] | None) -> None:
        """transformers' modules own the table, so all of it trains."""

    def stored_weights(self) -> dict[str, Tensor]:
        return dict(self.model.state_dict())


def _load(checkpoint: Checkpoint, layers: int | None, dropout: float | None) -> nn.Module:
    # Its report would warn about the head, which is replaced anyway.
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        config = AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)
        if layers is not None:
            config.num_hidden_layers = layers
        if dropout is not None:
            rates = [k for k, v in config.to_dict().items() if "dropout" in k and type(v) is float]
            config.update(dict.fromkeys(rates, dropout))
        model, report = AutoModelForTokenClassification.from_pretrained(
            checkpoint.folder,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except ValueError as problem:
        cause = str(problem).splitlines()[0]
        raise InputError(f"{checkpoint.name} cannot be used as an encoder: {cause}") from None
    finally:
        logging.set_verbosity(verbosity)
    prefix = f"{model.base_model_prefix}."
    if missing := sorted(name for name in report["missing_keys"] if name.startswith(prefix)):
        raise InputError(f"The weights of {checkpoint.name} lack {missing[0]}.")
    return model
