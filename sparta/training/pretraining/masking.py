"""The task of restoring masked pieces."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from sparta.models.masked_windows import MaskedWindow
from sparta.models.memory import within_memory
from sparta.runtime.progress import progress_bar
from sparta.training.pretraining.holdout import Split
from sparta.training.pretraining.store import PieceStore
from sparta.training.processes import Processes
from sparta.training.settings import PretrainSettings

# BERT's shares of the chosen positions: the mask piece, a random piece, and the rest unchanged.
_HIDDEN, _REPLACED = 0.8, 0.1
_DEV_ROUND = 0


class MaskedArticle(NamedTuple):
    article: int
    length: int
    round: int
    """Decides the masks. Each epoch has its own, and held-out articles always have the same."""


class Steps(Sequence):
    """An epoch's steps, each made when it is asked for."""

    def __init__(self, order: np.ndarray, lengths: np.ndarray, size: int, round: int) -> None:
        self._order, self._lengths, self._round = order, lengths, round
        self._size, self._starts = size, range(0, len(order), size)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: Any) -> list[MaskedArticle]:
        articles = self._order[self._starts[index] :][: self._size].tolist()
        examples = (MaskedArticle(at, int(self._lengths[at]), self._round) for at in articles)
        return sorted(examples, key=lambda example: -example.length)


class Masking:
    def __init__(
        self,
        model: Any,
        store: PieceStore,
        split: Split,
        settings: PretrainSettings,
        processes: Processes,
    ) -> None:
        self.model, self.store, self.split = model, store, split
        self.settings, self.processes = settings, processes
        self._lengths = store.entries["length"]
        self._longest = int(self._lengths.max())
        tokenizer = model.checkpoint.tokenizer
        self._mask = tokenizer.mask
        self._ordinary = np.delete(
            np.arange(tokenizer.backend.get_vocab_size()), list(tokenizer.controls)
        )

    def steps(self, epoch: int) -> Steps:
        order = np.random.default_rng([self.settings.seed, epoch]).permutation(self.split.train)
        return Steps(order, self._lengths, self.settings.batch_size, epoch + 1)

    def size(self, example: MaskedArticle) -> int:
        return self._longest if self.model.pads else example.length

    def count(self, step: Sequence[MaskedArticle]) -> int:
        return sum(map(self._masked_in, step))

    def _masked_in(self, example: MaskedArticle) -> int:
        # A fixed number, so that a step's total is known without reading its articles.
        return max(1, round(self.settings.mask_share * (example.length - 2)))

    def masked(self, example: MaskedArticle) -> MaskedWindow:
        seed = self.settings.split_seed if example.round == _DEV_ROUND else self.settings.seed
        seeds = [seed, example.round, example.article, example.length]
        random, count = np.random.default_rng(seeds), self._masked_in(example)
        pieces = self.store[example.article]
        positions = np.sort(random.choice(len(pieces) - 2, count, replace=False)) + 1
        targets, fate = pieces[positions], random.random(count)
        pieces[positions] = np.select(
            [fate < _HIDDEN, fate < _HIDDEN + _REPLACED],
            [self._mask, random.choice(self._ordinary, count)],
            targets,
        )
        return MaskedWindow(pieces, positions, targets)

    def loss(self, examples: Sequence[MaskedArticle], count: int) -> Tensor:
        return self.model([self.masked(example) for example in examples]) / count

    @torch.no_grad()
    def evaluate(self) -> dict[str, float]:
        if self.processes.shards:
            total = self._held_out_loss()
        else:
            total = within_memory(self.model.encoder, self._held_out_loss)
        return {"dev_loss": float(self.processes.sum(total))}

    def _held_out_loss(self) -> Tensor:
        """This process's part of it."""
        processes, dev = self.processes, self.split.dev
        examples = Steps(dev, self._lengths, len(dev), _DEV_ROUND)[0]
        own = processes.passes(examples, self.size, self.model.encoder.piece_budget)
        count, total = self.count(examples), torch.zeros((), device=processes.device)
        with progress_bar("Held-out loss", "batches", len(own)) as bar:
            for batch, weight in own:
                total += weight * self.loss(batch, count)
                bar.update()
        return total
