"""The masked-LM loss without a matrix of the whole vocabulary's scores or gradient.

Shapes: M masked positions, W the model's width, V pieces in the vocabulary, K chunks of C pieces.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from sparta.models.hardware import CPU, to_device
from sparta.models.kernels.backend import Kernel, examples, outputs_and_gradients, require_agreement
from sparta.models.table import TiedTable
from sparta.models.vocabulary import vocabulary_loss


def chunked_vocabulary_loss(
    states_MW: Tensor, bias_V: Tensor, table: TiedTable, targets: np.ndarray, size: int = 0
) -> Tensor:
    # A CPU wants a chunk's scores to stay in its cache, and a GPU wants few launches.
    size = size or (2048 if states_MW.is_cpu else 65536)
    return _VocabularyLoss.apply(states_MW, bias_V, table, targets, size)


class _VocabularyLoss(torch.autograd.Function):
    """Summed cross-entropy over the table's rows, a chunk of rows at a time.

    Each chunk's scores become its unnormalised chances and then its gradient, in place.
    """

    @staticmethod
    def forward(
        context: Any,
        states_MW: Tensor,
        bias_V: Tensor,
        table: TiedTable,
        targets: np.ndarray,
        size: int,
    ) -> Tensor:
        device, rows_VW = states_MW.device, table.rows.detach()
        states_MW, bias_V = states_MW.to(rows_VW.dtype), bias_V.to(rows_VW.dtype)
        # For each chunk, the positions whose target is in it, and the target's column there.
        order = np.argsort(targets, kind="stable")
        counts = np.bincount(targets // size, minlength=-(-len(rows_VW) // size)).tolist()
        hits = to_device(np.stack([order, targets[order] % size]), device).split(counts, dim=1)
        chunks, tops, sums, right = [], [], [], []
        for rows_CW, bias_C, hit in zip(rows_VW.split(size), bias_V.split(size), hits, strict=True):
            scores_MC = F.linear(states_MW, rows_CW, bias_C)
            right.append(scores_MC[hit[0], hit[1]])
            tops.append(scores_MC.amax(1, keepdim=True))
            sums.append(scores_MC.sub_(tops[-1]).exp_().sum(1, dtype=torch.float32))
            chunks.append(scores_MC)
        tops_KM = torch.stack(tops).squeeze(2).float()
        total_M = (tops_KM + torch.stack(sums).log()).logsumexp(0)
        log_chances = torch.cat(right).float() - total_M[to_device(order, device)]
        context.kept = (states_MW, table, chunks, hits, (tops_KM - total_M).exp(), log_chances)
        return -log_chances.sum()

    @staticmethod
    def backward(context: Any, scale: Tensor) -> tuple[Tensor, Tensor, None, None, None]:
        states_MW, table, chunks, hits, shares_KM, log_chances = context.kept
        del context.kept
        size, dtype = chunks[0].shape[1], states_MW.dtype
        # A chance near 1 has too few digits in bf16 to take 1 from.
        misses = (log_chances.expm1() * scale).to(dtype).split([hit.shape[1] for hit in hits])
        for_states_MW, for_bias = torch.zeros_like(states_MW, dtype=torch.float32), []
        # Reused, because temporaries of this size among small lasting tensors fragment the heap.
        product_CW = torch.empty_like(table.rows[:size])
        widened_CW = product_CW if product_CW.is_cuda else product_CW.float()
        for chunk_MC, share_M, hit, miss, rows_CW, for_rows_CW in zip(
            chunks,
            (shares_KM * scale).to(dtype),
            hits,
            misses,
            table.rows.detach().split(size),
            table.gradient.split(size),
            strict=True,
        ):
            chunk_MC.mul_(share_M[:, None])
            chunk_MC[hit[0], hit[1]] = miss
            for_states_MW += chunk_MC @ rows_CW
            torch.mm(chunk_MC.T, states_MW, out=product_CW[: len(rows_CW)])
            # A CPU would allocate a float32 copy to add across types. A GPU converts as it reads.
            for_rows_CW += widened_CW.copy_(product_CW)[: len(rows_CW)]
            for_bias.append(chunk_MC.sum(0))
        return for_states_MW, torch.cat(for_bias).float(), None, None, None


def _check(device: torch.device, dtype: torch.dtype) -> None:
    states, rows, bias = examples((24, 32), (150, 32), (150,), dtype=dtype)
    inputs, targets = {"states": states / 4, "bias": bias}, np.arange(24) * 37 % 150

    def results(loss: Callable, device: torch.device, dtype: torch.dtype) -> dict[str, Tensor]:
        table = TiedTable(rows).to(device, dtype)
        table.gradient = torch.zeros(rows.shape, device=device)
        found = outputs_and_gradients(partial(loss, table=table, targets=targets), inputs, device)
        return found | {"gradient of the embeddings": table.gradient}

    found = results(partial(chunked_vocabulary_loss, size=64), device, dtype)
    require_agreement(found, results(vocabulary_loss, CPU, torch.float32), dtype)


CHUNKED_LOSS = Kernel("chunked masked-LM loss", ("cpu", "cuda", "mps"), _check)
