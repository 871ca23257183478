"""What both masked language models share."""

from typing import NamedTuple, NoReturn

import numpy as np

from sparta.errors import InputError
from sparta.models.checkpoint import Checkpoint


class MaskedWindow(NamedTuple):
    pieces: np.ndarray
    """As the encoder reads them."""
    positions: np.ndarray
    """Ascending."""
    targets: np.ndarray


def refuse_headless(checkpoint: Checkpoint) -> NoReturn:
    raise InputError(
        f"{checkpoint.name} was saved without a masked-LM head, and a random one would damage "
        "its encoder. Give --model one that has it, such as FacebookAI/xlm-roberta-base or an "
        "earlier `sparta pretrain` run."
    )
