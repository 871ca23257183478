"""What kind of mistake each wrong span is."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sparta.document import runs_of

KINDS = {
    "missed": "In gold, with nothing predicted there.",
    "spurious": "Predicted, with nothing in gold there.",
    "wrong boundary": "The right label on other words than gold's.",
    "wrong label": "Overlaps a gold span that has another label.",
}

LabelledRun = tuple[str, int, int]
"""A label, its first word and the word after its last."""


class SpanError(NamedTuple):
    kind: str
    gold: list[LabelledRun]
    predicted: list[LabelledRun]


def runs(tags: Sequence[str]) -> list[LabelledRun]:
    return [(label, words.start, words.stop) for label, words in runs_of(tags)]


def span_errors(gold_tags: Sequence[str], predicted_tags: Sequence[str]) -> Iterator[SpanError]:
    """One error for each gold span that was not found, and one for each span made from nothing."""
    gold, predicted = runs(gold_tags), runs(predicted_tags)
    predicted_at = {word: run for run in predicted for word in range(run[1], run[2])}
    explained: set[LabelledRun] = set()
    for run in gold:
        label, start, stop = run
        overlapping = list(
            dict.fromkeys(predicted_at[word] for word in range(start, stop) if word in predicted_at)
        )
        explained.update(overlapping)
        if not overlapping:
            yield SpanError("missed", [run], [])
        elif overlapping != [run]:
            has_label = any(other[0] == label for other in overlapping)
            yield SpanError("wrong boundary" if has_label else "wrong label", [run], overlapping)
    for run in predicted:
        if run not in explained:
            yield SpanError("spurious", [], [run])
