"""Attention on a CPU, without torch's softmax, which is slowest on the short rows of a window.

The weights are powers of two of the scores, and only the much smaller output is normalised.

Shapes: N pieces in the batch, L pieces in a block, H heads, D a head's width.
"""

import math
from typing import Any

import torch
from torch import Tensor

from sparta.models.attention import BlockAttention

# Softmax first subtracts each row's largest score. While the sums stay within this factor of 1,
# leaving that out loses no digit, in the gradients either.
_SAFE_SUM = 2.0**80


class UnshiftedAttention(BlockAttention):
    def __call__(self, qkv_N3HD: Tensor, rate: float) -> Tensor:
        return _Attend.apply(qkv_N3HD, rate, self, torch.is_grad_enabled())

    def weights(self, q_HLD: Tensor, k_HLD: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        """The weights before they are normalised, and each row's sum."""
        scale = q_HLD.shape[-1] ** -0.5 * math.log2(math.e)
        weights_HLL = self.scores(q_HLD, k_HLD, mask, scale).exp2_()
        least, largest = (sums_HL := weights_HLL.sum(-1)).aminmax()
        if 1 / _SAFE_SUM < least.item() <= largest.item() < _SAFE_SUM:
            return weights_HLL, sums_HL
        scores_HLL = self.scores(q_HLD, k_HLD, mask, scale)
        weights_HLL = scores_HLL.sub_(scores_HLL.amax(-1, keepdim=True)).exp2_()
        return weights_HLL, weights_HLL.sum(-1)


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, qkv_N3HD: Tensor, rate: float, plan: UnshiftedAttention, trains: bool
    ) -> Tensor:
        heads, width = qkv_N3HD.shape[2:]
        outputs, sums, saved = [], [], []
        for q_HLD, k_HLD, v_HLD, mask_LL in plan.blocks(qkv_N3HD):
            weights_HLL, sums_HL = plan.weights(q_HLD, k_HLD, mask_LL)
            sums.append(sums_HL.view(heads, -1))
            kept_HLL = weights_HLL * plan.dropout.mask(weights_HLL, rate) if rate else weights_HLL
            outputs.append(torch.bmm(kept_HLL, v_HLD).view(heads, -1, width))
            if trains:
                saved += [q_HLD, k_HLD, v_HLD, weights_HLL, kept_HLL]
        sums_NH1 = torch.cat(sums, 1).T[:, :, None].contiguous().float()
        shares_NH1 = (1 / (sums_NH1 * (1 - rate))).to(qkv_N3HD.dtype)
        mixed_NHD = qkv_N3HD.new_empty(len(qkv_N3HD), heads, width)
        torch.mul(torch.cat(outputs, 1).transpose(0, 1), shares_NH1, out=mixed_NHD)
        context.save_for_backward(mixed_NHD, shares_NH1, *saved)
        context.rate, context.sizes = rate, plan.sizes
        return mixed_NHD

    @staticmethod
    def backward(context: Any, outputs_NHD: Tensor) -> tuple[Tensor, None, None, None]:
        mixed_NHD, shares_NH1, *saved = context.saved_tensors
        pieces, heads, width = mixed_NHD.shape
        scaled_NHD = outputs_NHD * shares_NH1
        # What every weight of a row loses through the row's sum.
        common_NH1 = (scaled_NHD * mixed_NHD).sum(-1, keepdim=True).mul_(1 - context.rate)
        gradient_N3HD = mixed_NHD.new_empty(pieces, 3, heads, width)
        blocks = (whole.split(context.sizes) for whole in (scaled_NHD, common_NH1, gradient_N3HD))
        for index, (scaled, common, gradient) in enumerate(zip(*blocks, strict=True)):
            q_HLD, k_HLD, v_HLD, weights_HLL, kept_HLL = saved[5 * index : 5 * index + 5]
            scaled_HLD = scaled.transpose(0, 1).contiguous()
            scores_HLL = torch.bmm(scaled_HLD, v_HLD.mT).mul_(kept_HLL)
            scores_HLL.addcmul_(weights_HLL, common.transpose(0, 1), value=-1)
            for_q, for_k, for_v = gradient.permute(1, 2, 0, 3).unbind()
            torch.mul(torch.bmm(scores_HLL, k_HLD), width**-0.5, out=for_q)
            torch.mul(torch.bmm(scores_HLL.mT, q_HLD), width**-0.5, out=for_k)
            for_v.copy_(torch.bmm(kept_HLL.mT, scaled_HLD))
        return gradient_N3HD, None, None, None
