"""Choosing the attention, and its kernels for GPUs, which take all windows in one call.

Shapes: N pieces in the batch, B blocks, L pieces in a block, H heads, D a head's width.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from sparta.inputs.batches import within_budget
from sparta.models.attention import AttentionFor, BlockAttention
from sparta.models.dropout import Dropout
from sparta.models.hardware import CPU, RandomState, to_device
from sparta.models.kernels.backend import (
    Backend,
    Kernel,
    examples,
    outputs_and_gradients,
    require_agreement,
    require_rate,
)
from sparta.models.kernels.cpu_attention import UnshiftedAttention

# Windows below and above the kernels' tiles of 64 and 128, several to a block.
_CHECKED_LENGTHS, _CHECKED_HEADS = (3, 70, 17, 150, 1, 64), 2


class FlashAttention:
    """FlashAttention on windows of any lengths. torch's public wrapper of it has no dropout."""

    def __init__(self, lengths: Sequence[int], like: Tensor, _: Dropout) -> None:
        self._ends = to_device(np.cumsum([0, *lengths], dtype=np.int32), like.device)
        self._longest = max(lengths)

    def __call__(self, qkv_N3HD: Tensor, rate: float) -> Tensor:
        windows = (self._ends, self._ends, self._longest, self._longest)
        flash = torch.ops.aten._flash_attention_forward
        return flash(*qkv_N3HD.unbind(1), *windows, rate, False, False)[0]


class PackedAttention:
    """torch's public fused attention, on equal blocks that each hold some whole windows.

    Its private form takes windows of any lengths, but is not to be trusted with dropout.
    """

    def __init__(self, lengths: Sequence[int], like: Tensor, _: Dropout) -> None:
        size = -(-max(lengths) // 16) * 16  # CUDA would pad the mask to this in every layer.
        filled = np.array([sum(block) for block in within_budget(lengths, int, size)])
        is_piece_BL = np.arange(size) < filled[:, None]
        # Padding repeats the first piece, in a window of its own that nothing reads.
        source_BL, window_BL = np.zeros(is_piece_BL.shape, np.int64), np.full(is_piece_BL.shape, -1)
        source_BL[is_piece_BL] = np.arange(sum(lengths))
        window_BL[is_piece_BL] = np.repeat(np.arange(len(lengths)), lengths)
        self._sources = to_device(source_BL.ravel(), like.device)
        self._places = to_device(np.flatnonzero(is_piece_BL), like.device)
        window = to_device(window_BL, like.device)
        apart_B1LL = window[:, None, :, None] != window[:, None, None, :]
        self._mask_B1LL = like.new_zeros(apart_B1LL.shape).masked_fill_(apart_B1LL, -torch.inf)

    def __call__(self, qkv_N3HD: Tensor, rate: float) -> Tensor:
        qkv_BL3HD = qkv_N3HD.index_select(0, self._sources).unflatten(0, (len(self._mask_B1LL), -1))
        q, k, v = qkv_BL3HD.permute(2, 0, 3, 1, 4).unbind()
        mixed_BHLD = F.scaled_dot_product_attention(q, k, v, self._mask_B1LL, rate)
        return mixed_BHLD.transpose(1, 2).flatten(0, 1).index_select(0, self._places)


def attention_on(backend: Backend, head_width: int) -> AttentionFor:
    """The first that passes its check, or else the plain one."""
    # fp16 has too small a range for scores that are not shifted.
    on_cpu = () if backend.precision == "fp16" else ("cpu",)
    for name, devices, attention in (
        ("flash attention", ("cuda",), FlashAttention),
        ("packed attention", ("cuda", "mps"), PackedAttention),
        ("unshifted attention", on_cpu, UnshiftedAttention),
    ):
        if backend.uses(Kernel(name, devices, partial(check_attention, attention, head_width))):
            return attention
    return BlockAttention


class _GivenMasks(Dropout):
    """Hands the plain attention the decisions that a kernel took, block by block."""

    def __init__(self, mask_HNN: Tensor) -> None:
        self._rest = mask_HNN

    def mask(self, like: Tensor, rate: float) -> Tensor:
        size, rest = like.shape[-1], self._rest
        self._rest = rest[:, size:, size:]
        return rest[:, :size, :size]


def check_attention(
    attention: AttentionFor, head_width: int, device: torch.device, dtype: torch.dtype
) -> None:
    """With dropout, the backward pass must use the very mask that the forward pass drew."""
    lengths, state = _CHECKED_LENGTHS, RandomState(device)
    (qkv_N3HD,) = examples((sum(lengths), 3, _CHECKED_HEADS, head_width), dtype=dtype)
    inputs = dict(zip(("queries", "keys", "values"), qkv_N3HD.unbind(1), strict=True))

    def ours(rate: float, *qkv: Tensor) -> Tensor:
        with state.replayed():
            return attention(lengths, qkv[0], Dropout())(torch.stack(qkv, 1), rate)

    def plain(rate: float, *qkv: Tensor) -> Tensor:
        return BlockAttention(lengths, qkv[0], _GivenMasks(mask_HNN))(torch.stack(qkv, 1), rate)

    # Under equal scores, one-hot values show which weights were dropped, D columns at a time.
    places = torch.cat([torch.arange(length) for length in lengths])
    one_hot = F.one_hot(places, -(-max(lengths) // head_width) * head_width).to(device, dtype)
    zeros = torch.zeros_like(inputs["values"], device=device, dtype=dtype).requires_grad_()
    shown = [
        ours(0.25, zeros, zeros, columns[:, None].expand_as(zeros)).detach().cpu()
        for columns in one_hot.split(head_width, dim=1)
    ]
    kept = (torch.cat(shown, dim=2) != 0).transpose(0, 1).split(lengths, dim=1)
    masks = [mask[:, :, : mask.shape[1]] for mask in kept]
    require_rate(masks, 0.25)
    mask_HNN = torch.stack([torch.block_diag(*head) for head in zip(*masks, strict=True)])
    for rate in (0.0, 0.25):
        found = outputs_and_gradients(partial(ours, rate), inputs, device, dtype)
        require_agreement(found, outputs_and_gradients(partial(plain, rate), inputs, CPU), dtype)
