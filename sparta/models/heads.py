"""Heads that turn word states into logits for words, sentences and documents.

Shapes: N words, S sentences, D documents, T tags, W the encoder's width.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sparta.models.hardware import to_device


@dataclass(frozen=True)
class Logits:
    words: Tensor | None
    sentences: Tensor | None
    documents: Tensor | None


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


class WindowHeads(nn.Module):
    """SPARTA's linear tagger, with optional sentence and document heads on the same states."""

    def __init__(
        self, width: int, tags: int, sentences: bool, documents: bool, dropout: float
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.words = _fresh_linear(width, tags) if tags else None
        self.sentences = _fresh_linear(width, 1) if sentences else None
        self.documents = _fresh_linear(width, 1) if documents else None

    def forward(
        self, states_NW: Tensor, sentence_lengths: Sequence[int], document_lengths: Sequence[int]
    ) -> Logits:
        states_NW = F.dropout(states_NW.float(), self.dropout, self.training)
        words_NT = self.words(states_NW) if self.words else None
        if not (self.sentences or self.documents):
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
        return Logits(words_NT, sentences_S, documents_D)
