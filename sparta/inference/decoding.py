"""Probabilities to labelled documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sparta.document import Document, Sentence
from sparta.evaluation.calibration import scaled
from sparta.inference.clustering import cluster
from sparta.inference.tag_choice import BestPath, LikelySpans
from sparta.inputs.batches import within_budget
from sparta.models.description import Description, mean_calibration, mean_split_odds

# Enough to share each numpy call among many sentences, in a few tens of megabytes.
_WORDS_AT_ONCE = 50_000


@dataclass(frozen=True, slots=True)
class Probabilities:
    """For one document. Each level is an array, or None if the model has no head for it."""

    words: Any
    sentences: Any
    document: Any
    events: Any = None
    """For each pair of sentences, that they report the same event."""


class Decoder:
    """For one model or an ensemble. Tags are in the first model's order."""

    def __init__(self, descriptions: Sequence[Description]) -> None:
        self.tags = descriptions[0].tags
        self.gated = any(description.gated for description in descriptions)
        self._for_documents = _mean([d.document_threshold for d in descriptions if d.documents])
        self._for_sentences = _mean([d.sentence_threshold for d in descriptions if d.sentences])
        self._for_events = _mean([d.event_threshold for d in descriptions if d.events])
        self._calibration = mean_calibration(descriptions)
        if self.tags:
            odds = mean_split_odds([d for d in descriptions if set(d.tags) == set(self.tags)])
            self._choose = LikelySpans(self.tags, odds) if odds else BestPath(self.tags)

    def __call__(
        self, documents: Sequence[Document], probabilities: Sequence[Probabilities]
    ) -> Iterator[Document]:
        """The documents with the model's labels in place of any that they had."""
        pairs = zip(documents, probabilities, strict=True)
        for block in within_budget(pairs, _tagged_words, _WORDS_AT_ONCE):
            tagged = self._tagged([pair for pair in block if _tagged_words(pair)])
            for document, found in block:
                yield self._labelled(document, found, tagged)

    def _tagged(
        self, pairs: list[tuple[Document, Probabilities]]
    ) -> Iterator[tuple[tuple[str, ...], tuple[float, ...]]]:
        """The tags and confidences of each sentence in turn."""
        lengths = np.array([len(s.words) for document, _ in pairs for s in document.sentences])
        words_NT = np.concatenate([found.words for _, found in pairs])
        path, confidences = self._choose(words_NT, lengths)
        if "spans" in self._calibration:
            confidences = self._calibrated(path, confidences)
        if self.gated:
            negative = [_label(found.document, self._for_documents) == 0 for _, found in pairs]
            silent = np.repeat(negative, list(map(_tagged_words, pairs)))
            path[silent] = outside = self.tags.index("O")
            confidences[silent] = words_NT[silent, outside]
        tags, numbers = tuple(map(self.tags.__getitem__, path.tolist())), confidences.tolist()
        start = 0
        for stop in np.cumsum(lengths).tolist():
            yield tags[start:stop], tuple(numbers[start:stop])
            start = stop

    def _calibrated(self, path: np.ndarray, confidences: np.ndarray) -> np.ndarray:
        """Every word of a span gets the span's own probability."""
        letters = np.array([tag[0] for tag in self.tags])[path]
        sizes = np.diff(starts := np.flatnonzero(letters != "I"), append=len(path))
        chances = scaled(np.add.reduceat(confidences, starts) / sizes, self._calibration["spans"])
        return np.where(letters == "O", confidences, np.repeat(chances, sizes))

    def _labelled(
        self,
        document: Document,
        found: Probabilities,
        tagged: Iterator[tuple[tuple[str, ...], tuple[float, ...]]],
    ) -> Document:
        sentences = []
        for index, sentence in enumerate(document.sentences):
            tags, confidences = (None, None) if found.words is None else next(tagged)
            chance = None if found.sentences is None else float(found.sentences[index])
            label = _label(chance, self._for_sentences)
            sentences.append(
                Sentence(sentence.words, tags, label, sentence.offsets, confidences, chance)
            )
        probability = None if found.document is None else float(found.document)
        label = _label(probability, self._for_documents)
        if found.document is not None and "documents" in self._calibration:
            probability = float(scaled(found.document, self._calibration["documents"]))
        if found.events is not None:
            # A file of the subtask holds only sentences with an event. An article has others too.
            is_article = found.words is not None and document.text is not None
            chosen = [not is_article or set(s.tags or ()) != {"O"} for s in sentences]
            events = cluster(found.events, chosen, self._for_events)
            sentences = [replace(s, event=e) for s, e in zip(sentences, events, strict=True)]
        return replace(document, sentences=tuple(sentences), label=label, probability=probability)


def _mean(thresholds: list[float]) -> float:
    return sum(thresholds) / max(1, len(thresholds))


def _tagged_words(pair: tuple[Document, Probabilities]) -> int:
    return 0 if pair[1].words is None else len(pair[1].words)


def _label(probability: float | np.ndarray | None, threshold: float) -> int | None:
    return None if probability is None else int(float(probability) >= threshold)
