"""Scoring masked positions against the whole vocabulary.

Shapes: M masked positions, W the model's width, V pieces in the vocabulary.
"""

import numpy as np
import torch.nn.functional as F
from torch import Tensor

from sparta.models.hardware import to_device
from sparta.models.table import TiedTable


def vocabulary_loss(
    states_MW: Tensor, bias_V: Tensor, table: TiedTable, targets: np.ndarray
) -> Tensor:
    """The summed cross-entropy over the table's rows."""
    rows_VW = table.rows.detach().requires_grad_()

    def add(gradient_VW: Tensor) -> None:
        table.gradient += gradient_VW

    rows_VW.register_hook(add)
    scores_MV = F.linear(states_MW.to(rows_VW.dtype), rows_VW, bias_V.to(rows_VW.dtype))
    gold_M = to_device(targets, scores_MV.device)
    return F.cross_entropy(scores_MV.float(), gold_M, reduction="none").sum()
