"""Scores, confusion matrices and errors from a run's dev predictions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from sparta.document import Document
from sparta.formats.table_writers import as_text
from sparta.highlighting import in_reading_order
from sparta.pages.span_errors import runs, span_errors
from sparta.subtasks import DOCUMENTS, SENTENCES, SPANS, Subtask
from sparta.training.dev_scores import Pair, scores_by_language, scores_by_subtask

_CLASSES = ("no protest", "protest")
_NO_SPAN = "no span"
_DOCUMENT_WORDS = 400


class DevAnalysis:
    """`levels` has spans, sentences and documents, where the dev set and the model both do."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.passages: list[dict[str, Any]] = []
        self.errors: list[dict[str, Any]] = []
        self.labels: list[str] = []
        self.levels: list[dict[str, Any]] = []
        self._pairs = [(replace(g, lang=g.lang or "unknown"), predicted) for g, predicted in pairs]
        scores = scores_by_subtask(self._pairs)
        for subtask in (subtask for subtask in (SPANS, SENTENCES, DOCUMENTS) if subtask in scores):
            by_label = scores[subtask]["labels"]
            if subtask is SPANS:
                confusion = self._spans()
                scores[subtask]["labels"] = {label: by_label[label] for label in self.labels}
            else:
                confusion = self._classes(subtask)
                scores[subtask]["labels"] = {_CLASSES[int(k)]: by_label[k] for k in by_label}
            languages = scores_by_language(subtask, self._pairs)
            for found in languages.values():
                found["support"] = sum(label["support"] for label in found["labels"].values())
            self.levels.append(
                {
                    "name": f"{subtask.name}s",
                    "measure": "span F1" if subtask is SPANS else f"{subtask.name} macro F1",
                    "unit": subtask.head,
                    "scores": scores[subtask],
                    "languages": dict(sorted(languages.items())),
                    "confusion": confusion,
                }
            )

    def _units(self, whole: bool) -> Iterator[tuple[dict[str, Any], Any, Any]]:
        """Each document or sentence: where it is, its gold side and its predicted side."""
        for number, (gold, predicted) in enumerate(self._pairs, 1):
            where = f"document {number if gold.id is None else as_text(gold.id)}"
            if whole:
                yield {"where": where, "language": gold.lang}, gold, predicted
                continue
            for index, pair in enumerate(zip(gold.sentences, predicted.sentences, strict=True)):
                yield {"where": f"{where}, sentence {index}", "language": gold.lang}, *pair

    def _spans(self) -> dict[str, list[int]]:
        counts: Counter[tuple[str, str]] = Counter()
        for place, gold, predicted in self._units(whole=False):
            if gold.tags is None or predicted.tags is None:
                continue
            counts.update(zip(_word_labels(gold.tags), _word_labels(predicted.tags), strict=True))
            if errors := list(span_errors(gold.tags, predicted.tags)):
                sides = {"gold": runs(gold.tags), "predicted": runs(predicted.tags)}
                self.passages.append(place | {"words": gold.words} | sides)
            for error in errors:
                labels = list(dict.fromkeys(run[0] for run in error.gold + error.predicted))
                self.errors.append(error._asdict() | {"passage": self._last, "labels": labels})
        self.labels = in_reading_order({label for pair in counts for label in pair} - {_NO_SPAN})
        return _matrix(counts, [*self.labels, _NO_SPAN])

    def _classes(self, subtask: Subtask) -> dict[str, list[int]]:
        counts: Counter[tuple[str, str]] = Counter()
        for place, gold, predicted in self._units(whole=subtask is DOCUMENTS):
            if gold.label is None or predicted.label is None:
                continue
            counts[_CLASSES[gold.label], _CLASSES[predicted.label]] += 1
            # With spans on the page, their errors are the ones listed.
            if gold.label != predicted.label and not self.labels:
                self.passages.append(place | {"words": _opening(gold)})
                error = {"kind": "missed" if gold.label else "spurious", "labels": [subtask.name]}
                self.errors.append(error | {"gold": [], "predicted": [], "passage": self._last})
        return _matrix(counts, _CLASSES[::-1])

    @property
    def _last(self) -> int:
        return len(self.passages) - 1


def _opening(document: Document) -> Sequence[str]:
    if len(words := document.words) > _DOCUMENT_WORDS:
        return [*words[:_DOCUMENT_WORDS], f"… ({len(words):,} words in all)"]
    return words


def _word_labels(tags: Iterable[str]) -> list[str]:
    return [tag[2:] or _NO_SPAN for tag in tags]


def _matrix(pairs: Counter[tuple[str, str]], labels: Sequence[str]) -> dict[str, list[int]]:
    return {gold: [pairs[gold, predicted] for predicted in labels] for gold in labels}
