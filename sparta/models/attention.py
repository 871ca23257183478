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

# Short windows share a masked block: up to this size the wasted products cost less than the calls.
BLOCK_PIECES = 96


def attention_for(
    lengths: Sequence[int], like: Tensor, head_width: int, dropout: Dropout
) -> Attention:
    if like.is_cuda and head_width % 8 == 0:
        return VariableLengthAttention(lengths, like.device)
    return BlockAttention(lengths, like, dropout)


class BlockAttention:
    """Plain matrix products, which on a CPU take half the time of the fused kernel."""

    def __init__(self, lengths: Sequence[int], like: Tensor, dropout: Dropout) -> None:
        blocks = list(within_budget(lengths, int, BLOCK_PIECES))
        self._sizes = [sum(block) for block in blocks]
        self._walls = [_walls(block, like) if len(block) > 1 else None for block in blocks]
        self._dropout = dropout

    def __call__(self, qkv_N3HD: Tensor, rate: float) -> Tensor:
        scale = qkv_N3HD.shape[-1] ** -0.5
        nothing = qkv_N3HD.new_zeros(())
        outputs = []
        for block, walls in zip(qkv_N3HD.split(self._sizes), self._walls, strict=True):
            q_HLD, k_HLD, v_HLD = block.permute(1, 2, 0, 3).contiguous().unbind()
            if walls is None:
                scores_HLL = torch.baddbmm(nothing, q_HLD, k_HLD.mT, beta=0, alpha=scale)
            else:
                scores_HLL = torch.baddbmm(walls, q_HLD, k_HLD.mT, alpha=scale)
            weights_HLL = scores_HLL.softmax(-1)
            if rate:
                weights_HLL = weights_HLL * self._dropout.mask(weights_HLL, rate)
            outputs.append(torch.bmm(weights_HLL, v_HLD).transpose(0, 1))
        mixed_NHD = torch.cat(outputs)
        return mixed_NHD / (1 - rate) if rate else mixed_NHD


def _walls(lengths: Sequence[int], like: Tensor) -> Tensor:
    window = np.repeat(np.arange(len(lengths)), lengths)
    walls = np.where(window[:, None] == window, np.float32(0), np.float32("-inf"))
    return to_device(walls, like.device).to(like.dtype)


class VariableLengthAttention:
    """One CUDA kernel for all windows. torch's public wrapper of it has no dropout."""

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        self._ends = to_device(np.cumsum([0, *lengths], dtype=np.int32), device)
        self._longest = max(lengths)

    def __call__(self, qkv_N3HD: Tensor, rate: float) -> Tensor:
        q, k, v = qkv_N3HD.unbind(1)
        windows = (self._ends, self._ends, self._longest, self._longest)
        if q.dtype == torch.bfloat16:
            return torch.ops.aten._flash_attention_forward(q, k, v, *windows, rate, False, False)[0]
        return torch.ops.aten._efficient_attention_forward(
            q[None], k[None], v[None], None, *windows, rate, 0, q.requires_grad
        )[0][0]
