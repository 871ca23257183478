"""Heads that turn word states into logits for words, sentences and documents.

Shapes: N words, S sentences, D documents, P pairs, T tags, W the encoder's width.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sparta.inputs.pairs import sentence_pairs
from sparta.models.hardware import to_device

_PAIR_WIDTH, _FARTHEST, _SCALE = 128, 6, 20.0


@dataclass(frozen=True)
class Logits:
    words: Tensor | None
    sentences: Tensor | None
    documents: Tensor | None
    events: Tensor | None = None


def group_of(sizes: Sequence[int], device: torch.device) -> Tensor:
    """For consecutive groups of these sizes, each member's group."""
    return to_device(np.repeat(np.arange(len(sizes)), sizes), device)


def _sums(values: Tensor, group: Tensor, groups: int) -> Tensor:
    return values.new_zeros(groups, *values.shape[1:]).index_add(0, group, values)


def _fresh_linear(width: int, outputs: int) -> nn.Linear:
    linear = nn.Linear(width, outputs)
    nn.init.normal_(linear.weight, std=0.02)
    nn.init.zeros_(linear.bias)
    return linear


class PairHead(nn.Module):
    """Whether two sentences report the same event, from the vectors that one pass gave them."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, _PAIR_WIDTH)
        self.compare = nn.Sequential(
            nn.Linear(2 * _PAIR_WIDTH, _PAIR_WIDTH), nn.GELU(), _fresh_linear(_PAIR_WIDTH, 1)
        )
        # An encoder's own similarity is a good start, long before the layers above have learnt.
        self.likeness = nn.Parameter(torch.tensor([0.3]))
        self.by_distance = nn.Parameter(torch.linspace(0.02, -0.1, _FARTHEST))

    def forward(
        self, sentences_SW: Tensor, document_lengths: Sequence[int], counted_S: Tensor
    ) -> Tensor:
        """Distances are in `counted_S` sentences, so that an article's other ones add none."""
        starts = np.cumsum([0, *document_lengths[:-1]])
        own = zip(map(sentence_pairs, document_lengths), starts, strict=True)
        sides = np.concatenate([np.stack(pairs) + start for pairs, start in own], 1)

        def of_pairs(values: Tensor) -> list[Tensor]:
            return [values.index_select(0, side) for side in to_device(sides, values.device)]

        u, v = of_pairs(self.project(sentences_SW := sentences_SW.float()))
        learnt_P = self.compare(torch.cat([u * v, (u - v).abs()], 1))[:, 0]
        a_PW, b_PW = of_pairs(F.normalize(sentences_SW))
        earlier, later = of_pairs(counted_S.long().cumsum(0))
        by_distance_P = self.by_distance.index_select(0, (later - earlier).clamp(1, _FARTHEST) - 1)
        # Single numbers learn too slowly at the rate of a layer, so these two are scaled up.
        return learnt_P + _SCALE * (self.likeness * ((a_PW * b_PW).sum(1) - 0.6) + by_distance_P)


def with_spans(words_NT: Tensor | None, sentence_lengths: Sequence[int], like: Tensor) -> Tensor:
    """Which sentences have a word whose best tag is not the first, O. Without a tagger, all do."""
    if words_NT is None:
        return like.new_ones(len(sentence_lengths))
    sentence_N = group_of(sentence_lengths, words_NT.device)
    return _sums((words_NT.argmax(1) > 0).float(), sentence_N, len(sentence_lengths)) > 0


class WindowHeads(nn.Module):
    """SPARTA's linear tagger, with optional further heads on the same states."""

    def __init__(
        self, width: int, tags: int, sentences: bool, documents: bool, events: bool, dropout: float
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.words = _fresh_linear(width, tags) if tags else None
        self.sentences = _fresh_linear(width, 1) if sentences else None
        self.documents = _fresh_linear(width, 1) if documents else None
        self.events = PairHead(width) if events else None

    def forward(
        self, states_NW: Tensor, sentence_lengths: Sequence[int], document_lengths: Sequence[int]
    ) -> Logits:
        states_NW = F.dropout(states_NW.float(), self.dropout, self.training)
        words_NT = self.words(states_NW) if self.words else None
        if not (self.sentences or self.documents or self.events):
            return Logits(words_NT, None, None)
        device = states_NW.device
        means_SW = _sums(states_NW, group_of(sentence_lengths, device), len(sentence_lengths))
        means_SW = means_SW / to_device(np.array(sentence_lengths), device)[:, None]
        sentences_S = self.sentences(means_SW)[:, 0] if self.sentences else None
        documents_D = None
        if self.documents:
            # A soft maximum over sentences: one protest sentence decides a long article,
            # wherever it stands, and length alone does not raise the score.
            evidence_S = self.documents(means_SW)[:, 0]
            document, count = group_of(document_lengths, device), len(document_lengths)
            total_D = _sums(evidence_S.clamp(-60, 60).exp(), document, count)
            documents_D = (total_D / to_device(np.array(document_lengths), device)).log()
        pairs_P = None
        if self.events:
            counted_S = with_spans(words_NT, sentence_lengths, means_SW)
            pairs_P = self.events(means_SW, document_lengths, counted_S)
        return Logits(words_NT, sentences_S, documents_D, pairs_P)
