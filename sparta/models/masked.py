"""An encoder under its masked-LM head.

Shapes: M masked positions, W the model's width, V pieces in the vocabulary, C pieces in a chunk.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sparta.errors import InputError
from sparta.models.checkpoint import Checkpoint
from sparta.models.flat import FlatEncoder, StoredWeights, can_run_flat
from sparta.models.hardware import to_device
from sparta.models.table import PieceTable

# The stored names of the head's dense layer, norm and bias, by the prefix of the encoder's weights.
_HEAD_NAMES = {
    "roberta": ("lm_head.dense", "lm_head.layer_norm", "lm_head.bias"),
    "bert": (
        "cls.predictions.transform.dense",
        "cls.predictions.transform.LayerNorm",
        "cls.predictions.bias",
    ),
}
# A CPU wants a chunk's scores to stay in its cache, and a GPU wants few kernel launches.
_CHUNK_PIECES = {"cpu": 2048, "cuda": 65536}


class MaskedWindow(NamedTuple):
    pieces: np.ndarray
    """As the encoder reads them."""
    positions: np.ndarray
    """Ascending."""
    targets: np.ndarray


class TiedTable(PieceTable):
    """Embeddings that also score the vocabulary, so every row has a gradient in every pass.

    Autograd would allocate that gradient twice a pass. Both uses add into `gradient` instead.
    """

    rows: nn.Parameter
    gradient: Tensor
    """Float32, and shaped like the rows. The trainer lends it."""

    def __init__(self, stored: Tensor) -> None:
        super().__init__(stored)
        self.train_rows(None)

    def look_up(self, ids: np.ndarray, device: torch.device) -> Tensor:
        index = to_device(ids, device)
        found = F.embedding(index, self.rows.detach()).float()

        def add(gradient: Tensor) -> None:
            self.gradient.index_add_(0, index, gradient)

        if torch.is_grad_enabled():
            found.requires_grad_().register_hook(add)
        return found


class _VocabularyLoss(torch.autograd.Function):
    """Summed cross-entropy over the table's rows, a chunk of rows at a time.

    Each chunk's scores become its unnormalised chances and then its gradient, in place.
    """

    @staticmethod
    def forward(
        context: Any, states_MW: Tensor, bias_V: Tensor, table: TiedTable, targets: np.ndarray
    ) -> Tensor:
        device, size = states_MW.device, _CHUNK_PIECES[states_MW.device.type]
        rows_VW = table.rows.detach()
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
    def backward(context: Any, scale: Tensor) -> tuple[Tensor, Tensor, None, None]:
        states_MW, table, chunks, hits, shares_KM, log_chances = context.kept
        del context.kept
        size, dtype = _CHUNK_PIECES[states_MW.device.type], states_MW.dtype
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
        return for_states_MW, torch.cat(for_bias).float(), None, None


class MaskedHead(nn.Module):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        stored = StoredWeights(checkpoint)
        self._names = dense, norm, bias = _HEAD_NAMES[stored.prefix]
        if f"{dense}.weight" not in stored.tensors:
            refuse_headless(checkpoint)
        if bias not in stored.tensors:
            # Saving keeps one name of a tied pair, and older versions chose the other.
            bias = bias.replace(".bias", ".decoder.bias")
        self.dense, self.norm = stored.linear(dense, gelu=True), stored.norm(norm)
        self.bias = nn.Parameter(stored[bias].to(torch.float32, copy=True))

    def forward(self, states_MW: Tensor, table: TiedTable, targets: np.ndarray) -> Tensor:
        states_MW = self.norm(self.dense(states_MW).float())
        return _VocabularyLoss.apply(states_MW, self.bias, table, targets)

    def stored_weights(self) -> dict[str, Tensor]:
        dense, norm, bias = self._names
        parameters = self.dense.named_parameters(dense), self.norm.named_parameters(norm)
        return {bias: self.bias, **dict(parameters[0]), **dict(parameters[1])}


class FlatMaskedModel(nn.Module):
    """Only the masked positions reach the last layer's feed-forward part and the head."""

    pads = False

    def __init__(self, checkpoint: Checkpoint, dropout: float | None) -> None:
        super().__init__()
        self.checkpoint = checkpoint
        self.heads = MaskedHead(checkpoint)
        self.encoder = FlatEncoder(checkpoint, None, dropout)
        self.encoder.table = TiedTable(self.encoder.table.whole())

    def forward(self, windows: Sequence[MaskedWindow]) -> Tensor:
        """The summed loss."""
        pieces, positions, targets = zip(*windows, strict=True)
        starts = np.cumsum([0, *map(len, pieces[:-1])])
        keep = np.concatenate([at + start for at, start in zip(positions, starts, strict=True)])
        return self.heads(self.encoder(pieces, keep), self.encoder.table, np.concatenate(targets))

    def compute_in(self, dtype: torch.dtype) -> None:
        self.encoder.compute_in(dtype)
        self.encoder.table.to(dtype)
        self.heads.dense.to(dtype)

    def save(self, folder: Path) -> None:
        weights = self.encoder.stored_weights() | self.heads.stored_weights()
        config = {"architectures": [f"{self.encoder.family}ForMaskedLM"]}
        self.checkpoint.save_as(folder, weights, config)


def refuse_headless(checkpoint: Checkpoint) -> NoReturn:
    raise InputError(
        f"{checkpoint.name} was saved without a masked-LM head, and a random one would damage "
        "its encoder. Give --model one that has it, such as FacebookAI/xlm-roberta-base or an "
        "earlier `sparta pretrain` run."
    )


def load_masked_model(checkpoint: Checkpoint, dropout: float | None = None) -> Any:
    """A module that takes masked windows and returns their summed loss."""
    if checkpoint.tokenizer.mask is None:
        raise InputError(f"The tokenizer of {checkpoint.name} has no mask piece to pre-train with.")
    if can_run_flat(checkpoint.config) and checkpoint.config.get("tie_word_embeddings", True):
        return FlatMaskedModel(checkpoint, dropout)
    from sparta.pretraining.padded import StockMaskedModel

    return StockMaskedModel(checkpoint, dropout)
