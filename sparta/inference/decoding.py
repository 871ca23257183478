"""Probabilities to labelled documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sparta.document import Document, Sentence


@dataclass(frozen=True, slots=True)
class Probabilities:
    """For one document. A level is None if the model has no head for it."""

    words: np.ndarray | None
    sentences: np.ndarray | None
    document: np.ndarray | None


class Decoder:
    def __init__(self, tags: Sequence[str], gated: bool = False, threshold: float = 0.5) -> None:
        self.tags, self.gated, self.threshold = tuple(tags), gated, threshold
        self._opens = np.array([tag[0] != "I" for tag in tags], dtype=bool)
        self._follows = np.array(
            [[after[0] != "I" or after[2:] == tag[2:] for after in tags] for tag in tags],
            dtype=bool,
        )
        self._transitions = np.where(self._follows, 0.0, -np.inf)

    def best_paths(self, words_NT: np.ndarray, lengths: Sequence[int]) -> np.ndarray:
        """The most probable valid IOB2 tags of consecutive sentences."""
        path = words_NT.argmax(1)
        ends = np.cumsum(lengths)
        starts = ends - lengths
        valid = self._follows[np.roll(path, 1), path]
        valid[starts] = self._opens[path[starts]]
        # Where each word's best tag already makes a valid path, no path is better.
        if not valid.all():
            for sentence in np.unique(np.searchsorted(ends, np.flatnonzero(~valid), "right")):
                words = slice(starts[sentence], ends[sentence])
                path[words] = self._viterbi(words_NT[words])
        return path

    def _viterbi(self, words_NT: np.ndarray) -> list[int]:
        scores_NT = np.log(words_NT.astype(np.float64) + 1e-300)
        best_T = np.where(self._opens, scores_NT[0], -np.inf)
        pointers = []
        for scores_T in scores_NT[1:]:
            candidates_TT = best_T[:, None] + self._transitions
            pointers.append(candidates_TT.argmax(0))
            best_T = candidates_TT.max(0) + scores_T
        path = [int(best_T.argmax())]
        for pointer in reversed(pointers):
            path.append(int(pointer[path[-1]]))
        return path[::-1]

    def __call__(self, document: Document, probabilities: Probabilities) -> Document:
        """The document with the model's labels in place of any that it had."""
        probability = None if probabilities.document is None else float(probabilities.document)
        label = _label(probability, self.threshold)
        lengths = [len(sentence.words) for sentence in document.sentences]
        tags = confidences = None
        if (words_NT := probabilities.words) is not None and lengths:
            if self.gated and label == 0:
                path = np.full(len(words_NT), self.tags.index("O"))
            else:
                path = self.best_paths(words_NT, lengths)
            tags = tuple(map(self.tags.__getitem__, path.tolist()))
            confidences = tuple(words_NT[np.arange(len(path)), path].tolist())
        chances = probabilities.sentences
        sentences, start = [], 0
        for index, sentence in enumerate(document.sentences):
            words = slice(start, start + lengths[index])
            chance = None if chances is None else float(chances[index])
            sentences.append(
                Sentence(
                    sentence.words,
                    tags and tags[words],
                    _label(chance),
                    sentence.offsets,
                    confidences and confidences[words],
                    chance,
                )
            )
            start = words.stop
        return replace(document, sentences=tuple(sentences), label=label, probability=probability)


def _label(probability: float | None, threshold: float = 0.5) -> int | None:
    return None if probability is None else int(probability >= threshold)
