"""Self-attention within each window of a flat batch.

Shapes: N pieces in the batch, L pieces in a block, H heads, D a head's width.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from sparta.inputs.batches import within_budget
from sparta.models.dropout import Dropout
from sparta.models.hardware import to_device

Attention = Callable[[Tensor, float], Tensor]
"""Takes queries, keys and values as [N, 3, H, D], and the dropout rate. Gives [N, H, D]."""
AttentionFor = Callable[[Sequence[int], Tensor, Dropout], Attention]
"""Takes the windows' lengths, a tensor of the right device and type, and the pass's dropout."""

# Short windows share a masked block: up to this size the wasted products cost less than the calls.
BLOCK_PIECES = 96


class BlockAttention:
    """Plain matrix products, which on a CPU take half the time of torch's fused kernel."""

    def __init__(self, lengths: Sequence[int], like: Tensor, dropout: Dropout) -> None:
        blocks = list(within_budget(lengths, int, BLOCK_PIECES))
        self._sizes = [sum(block) for block in blocks]
        self._masks = [_window_mask(block, like) if len(block) > 1 else None for block in blocks]
        self._dropout = dropout

    def __call__(self, qkv_N3HD: Tensor, rate: float) -> Tensor:
        scale = qkv_N3HD.shape[-1] ** -0.5
        nothing = qkv_N3HD.new_zeros(())
        outputs = []
        for block, mask_LL in zip(qkv_N3HD.split(self._sizes), self._masks, strict=True):
            q_HLD, k_HLD, v_HLD = block.permute(1, 2, 0, 3).contiguous().unbind()
            if mask_LL is None:
                scores_HLL = torch.baddbmm(nothing, q_HLD, k_HLD.mT, beta=0, alpha=scale)
            else:
                scores_HLL = torch.baddbmm(mask_LL, q_HLD, k_HLD.mT, alpha=scale)
            weights_HLL = scores_HLL.softmax(-1)
            if rate:
                weights_HLL = weights_HLL * self._dropout.mask(weights_HLL, rate)
            outputs.append(torch.bmm(weights_HLL, v_HLD).transpose(0, 1))
        mixed_NHD = torch.cat(outputs)
        return mixed_NHD / (1 - rate) if rate else mixed_NHD


def _window_mask(lengths: Sequence[int], like: Tensor) -> Tensor:
    """Added to the scores, it keeps each piece's attention inside its own window."""
    window = np.repeat(np.arange(len(lengths)), lengths)
    mask = np.where(window[:, None] == window, np.float32(0), np.float32("-inf"))
    return to_device(mask, like.device).to(like.dtype)
