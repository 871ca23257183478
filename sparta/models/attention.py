"""Self-attention within each window of a flat batch.

Shapes: N pieces in the batch, L pieces in a block, H heads, D a head's width.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby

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
# Prediction sorts its windows, and stacks those of one length up to a size that stays in the cache.
_STACK_PIECES = 512


class BlockAttention:
    """Plain matrix products, which on a CPU take half the time of torch's fused kernel."""

    def __init__(self, lengths: Sequence[int], like: Tensor, dropout: Dropout) -> None:
        self.dropout, self.sizes = dropout, []
        self._shapes: list[tuple[int, Tensor | None]] = []
        stacks = not torch.is_grad_enabled()
        for block in _blocks(lengths) if stacks else within_budget(lengths, int, BLOCK_PIECES):
            is_stack = len(set(block) if stacks else block) == 1
            self.sizes.append(sum(block))
            self._shapes.append((block[0], None) if is_stack else (sum(block), _mask(block, like)))
        self._nothing = like.new_zeros(())

    def __call__(self, qkv_N3HD: Tensor, rate: float) -> Tensor:
        (heads, width), outputs = qkv_N3HD.shape[2:], []
        for q_HLD, k_HLD, v_HLD, mask_LL in self.blocks(qkv_N3HD):
            weights_HLL = self.scores(q_HLD, k_HLD, mask_LL, width**-0.5).softmax(-1)
            if rate:
                weights_HLL = weights_HLL * self.dropout.mask(weights_HLL, rate)
            outputs.append(torch.bmm(weights_HLL, v_HLD).view(heads, -1, width).transpose(0, 1))
        mixed_NHD = torch.cat(outputs)
        return mixed_NHD / (1 - rate) if rate else mixed_NHD

    def blocks(self, qkv_N3HD: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor, Tensor | None]]:
        """Each block's queries, keys, values and mask. In a stack, H is heads by windows."""
        for block, (length, mask_LL) in zip(qkv_N3HD.split(self.sizes), self._shapes, strict=True):
            by_head = block.permute(1, 2, 0, 3).contiguous()
            q_HLD, k_HLD, v_HLD = by_head.view(3, -1, length, block.shape[-1]).unbind()
            yield q_HLD, k_HLD, v_HLD, mask_LL

    def scores(self, q_HLD: Tensor, k_HLD: Tensor, mask_LL: Tensor | None, scale: float) -> Tensor:
        if mask_LL is None:
            return torch.baddbmm(self._nothing, q_HLD, k_HLD.mT, beta=0, alpha=scale)
        return torch.baddbmm(mask_LL, q_HLD, k_HLD.mT, alpha=scale)


def _blocks(lengths: Sequence[int]) -> Iterator[list[int]]:
    runs = [list(run) for _, run in groupby(lengths)]
    for fills_a_block, group in groupby(runs, lambda run: sum(run) > BLOCK_PIECES):
        if fills_a_block:
            yield from (stack for run in group for stack in within_budget(run, int, _STACK_PIECES))
        else:
            yield from within_budget(chain(*group), int, BLOCK_PIECES)


def _mask(lengths: Sequence[int], like: Tensor) -> Tensor:
    """Added to the scores, it keeps each piece's attention inside its own window."""
    window = np.repeat(np.arange(len(lengths)), lengths)
    mask = np.where(window[:, None] == window, np.float32(0), np.float32("-inf"))
    return to_device(mask, like.device).to(like.dtype)
