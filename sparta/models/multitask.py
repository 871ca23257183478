"""The heads of "Negative documents are positive": two bi-GRUs and three classifiers.

Shapes: N pieces, S sentences, D documents, W the encoder's width, G both directions of a GRU.
"""

from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn

from sparta.models.gru import BiGru
from sparta.models.hardware import to_device
from sparta.models.heads import Logits, PairHead, with_spans
from sparta.models.kernels.backend import Backend
from sparta.models.kernels.gru import BATCHED_GRU, run_batched_gru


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
        events: bool,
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
        self.events = PairHead(2 * hidden) if events else None

    def compute_on(self, backend: Backend) -> None:
        if backend.device.type != "cpu":
            return  # On a GPU the GRUs are fastest in cuDNN's float32.
        for module in self.modules():
            if isinstance(module, BiGru):
                module.to(backend.dtype)
                if backend.uses(BATCHED_GRU):
                    module.run = run_batched_gru
            elif isinstance(module, Classifier):
                module.body.to(backend.dtype)

    def forward(
        self,
        states_NW: Tensor,
        firsts: np.ndarray,
        sentence_pieces: Sequence[int],
        document_lengths: Sequence[int],
    ) -> Logits:
        pieces_NG, sentences_SG = self.within(states_NW, sentence_pieces)
        words = sentences = documents = events = None
        if self.words:
            words = self.words(pieces_NG.index_select(0, to_device(firsts, states_NW.device)))
        if self.events:
            lengths = np.diff(np.searchsorted(firsts, np.cumsum([0, *sentence_pieces]))).tolist()
            counted_S = with_spans(words, lengths, sentences_SG)
            events = self.events(sentences_SG, document_lengths, counted_S)
        if self.across:
            sentences_SG, documents_DG = self.across(sentences_SG, document_lengths)
            sentences = self.sentences(sentences_SG)[:, 0] if self.sentences else None
            documents = self.documents(documents_DG)[:, 0] if self.documents else None
        return Logits(words, sentences, documents, events)
