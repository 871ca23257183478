"""The heads of "Negative documents are positive": two bi-GRUs and three classifiers.

Shapes: N pieces, S sentences, D documents, W the encoder's width, G both directions of a GRU.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from sparta.models.hardware import to_device
from sparta.models.heads import Logits


class BiGru(nn.Module):
    """A bi-GRU over consecutive sequences of a flat batch. It never sees padding."""

    def __init__(self, width: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.gru = nn.GRU(width, hidden, layers, bidirectional=True)

    def forward(self, inputs: Tensor, lengths: Sequence[int]) -> tuple[Tensor, Tensor]:
        """Every position's state, and each sequence's two last states from the top layer."""
        sizes = np.array(lengths)
        ends = np.cumsum(sizes)
        time = np.arange(ends[-1]) - np.repeat(ends - sizes, sizes)
        # Packed order: by time step, longest sequence first.
        order = np.lexsort((-np.repeat(sizes, sizes), time))
        device = inputs.device
        packed = inputs.index_select(0, to_device(order, device)).to(self.gru.weight_ih_l0.dtype)
        outputs, _ = self.gru(PackedSequence(packed, torch.from_numpy(np.bincount(time))))
        states = outputs.data.index_select(0, to_device(np.argsort(order), device))
        forward, backward = states.chunk(2, dim=1)
        last = forward.index_select(0, to_device(ends - 1, device))
        first = backward.index_select(0, to_device(ends - sizes, device))
        return states, torch.cat([last, first], dim=1)


class Classifier(nn.Module):
    def __init__(self, width: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU(), nn.Dropout(dropout), nn.Linear(4 * width, width)
        )
        self.output = nn.Linear(width, outputs)

    def forward(self, states: Tensor) -> Tensor:
        return self.output(self.body(states).float())


class MultitaskHeads(nn.Module):
    def __init__(
        self,
        width: int,
        tags: int,
        sentences: bool,
        documents: bool,
        dropout: float,
        hidden: int,
        layers: int,
    ) -> None:
        super().__init__()
        self.within = BiGru(width, hidden, layers)
        self.words = Classifier(2 * hidden, tags, dropout) if tags else None
        # Made last, so that a seed starts the tagger alike whichever losses are on.
        self.across = BiGru(2 * hidden, hidden, layers) if sentences or documents else None
        self.sentences = Classifier(2 * hidden, 1, dropout) if sentences else None
        self.documents = Classifier(2 * hidden, 1, dropout) if documents else None

    def compute_in(self, dtype: torch.dtype) -> None:
        for module in self.modules():
            if isinstance(module, BiGru):
                module.to(dtype)
            elif isinstance(module, Classifier):
                module.body.to(dtype)

    def forward(
        self,
        states_NW: Tensor,
        firsts: np.ndarray,
        sentence_pieces: Sequence[int],
        document_lengths: Sequence[int],
    ) -> Logits:
        pieces_NG, sentences_SG = self.within(states_NW, sentence_pieces)
        words = sentences = documents = None
        if self.words:
            words = self.words(pieces_NG.index_select(0, to_device(firsts, states_NW.device)))
        if self.across:
            sentences_SG, documents_DG = self.across(sentences_SG, document_lengths)
            sentences = self.sentences(sentences_SG)[:, 0] if self.sentences else None
            documents = self.documents(documents_DG)[:, 0] if self.documents else None
        return Logits(words, sentences, documents)
