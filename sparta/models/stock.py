"""Running transformers' own models, for architectures that have no flat path."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoConfig
from transformers.utils import logging

from sparta.errors import InputError
from sparta.models.checkpoint import Checkpoint
from sparta.models.hardware import to_device


def load_stock(
    auto_class: Any, checkpoint: Checkpoint, dropout: float | None, layers: int | None = None
) -> tuple[Any, list[str]]:
    """The model in float32, and the names of the weights that the checkpoint lacked."""
    # Its report would warn about heads that are replaced anyway.
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        config = AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)
        if layers is not None:
            config.num_hidden_layers = layers
        if dropout is not None:
            rates = [k for k, v in config.to_dict().items() if "dropout" in k and type(v) is float]
            config.update(dict.fromkeys(rates, dropout))
        model, report = auto_class.from_pretrained(
            checkpoint.folder,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except ValueError as problem:
        cause = str(problem).splitlines()[0]
        raise InputError(f"{checkpoint.name} cannot be used for this task: {cause}") from None
    finally:
        logging.set_verbosity(verbosity)
    return model, sorted(report["missing_keys"])


def padded_logits(model: Any, windows: Sequence[np.ndarray], dtype: torch.dtype) -> Tensor:
    """One row for each window, as long as the longest."""
    device, lengths = model.device, np.array([len(window) for window in windows])
    real = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(real.shape, model.config.pad_token_id or 0)
    ids[real] = np.concatenate(windows)
    mask = to_device(real.astype(np.int64), device)
    with nullcontext() if dtype == torch.float32 else torch.autocast(device.type, dtype):
        return model(input_ids=to_device(ids, device), attention_mask=mask).logits
