"""What kind of mistake each wrong span is."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import ClassVar

from sparta.document import Document, runs_of
from sparta.evaluation.scores import plain_words
from sparta.highlighting import in_reading_order
from sparta.pages.levels import Confusion, JudgedPassage, Level, Mistake

NO_SPAN = "no span"

LabelledRun = tuple[str, int, int]
"""A label, its first word and the word after its last."""


class Spans(Level):
    kinds: ClassVar = {
        "missed": "In gold, with nothing predicted there.",
        "spurious": "Predicted, with nothing in gold there.",
        "wrong boundary": "The right label on other words than gold's.",
        "wrong label": "Overlaps a gold span that has another label.",
    }
    counted = "words"

    def passages(self, sides: Sequence[Document]) -> Iterator[JudgedPassage]:
        if len({tuple(sentence.words for sentence in side.sentences) for side in sides}) > 1:
            yield _recut(sides)
            return
        for index, row in enumerate(zip(*(side.sentences for side in sides), strict=True)):
            yield JudgedPassage(
                index, row[0].words, [runs(sentence.tags or ()) for sentence in row]
            )

    def mistakes(self, gold: list[LabelledRun], predicted: list[LabelledRun]) -> Iterable[Mistake]:
        """One for each gold span that was not found, and one for each span made from nothing."""
        predicted_at = {word: run for run in predicted for word in range(run[1], run[2])}
        explained: set[LabelledRun] = set()
        for run in gold:
            words = range(run[1], run[2])
            overlapping = list(dict.fromkeys(predicted_at[w] for w in words if w in predicted_at))
            explained.update(overlapping)
            if overlapping != [run]:
                found = [other[0] for other in overlapping]
                kind = "wrong boundary" if run[0] in found else "wrong label" if found else "missed"
                labels = tuple(dict.fromkeys([run[0], *found]))
                yield Mistake(kind, [run], overlapping, words, labels)
        for run in predicted:
            if run not in explained:
                yield Mistake("spurious", [], [run], range(run[1], run[2]), (run[0],))

    def confusion(self, passage: JudgedPassage) -> Confusion:
        gold, predicted = ([NO_SPAN] * len(passage.text) for _ in range(2))
        for labels, answer in ((gold, passage.answers[0]), (predicted, passage.answers[-1])):
            for label, start, stop in answer:
                labels[start:stop] = [label] * (stop - start)
        return Counter(zip(gold, predicted, strict=True))

    def classes(self, confusion: Confusion) -> list[str]:
        labels = {label for pair in confusion for label in pair}
        return [*in_reading_order(labels - {NO_SPAN}), NO_SPAN]


def runs(tags: Sequence[str]) -> list[LabelledRun]:
    return [(label, words.start, words.stop) for label, words in runs_of(tags)]


def _recut(sides: Sequence[Document]) -> JudgedPassage:
    """Sides that split one text in different ways, cut wherever any of them cuts it."""
    edges = [list(accumulate(map(len, plain_words(side.words)), initial=0)) for side in sides]
    cuts = {edge: index for index, edge in enumerate(sorted(set().union(*edges)))}
    answers = []
    for side, own in zip(sides, edges, strict=True):
        firsts = accumulate((len(sentence.words) for sentence in side.sentences), initial=0)
        answers.append(
            [
                (label, cuts[own[first + start]], cuts[own[first + stop]])
                for sentence, first in zip(side.sentences, firsts, strict=False)
                for label, start, stop in runs(sentence.tags or ())
            ]
        )
    text = "".join(plain_words(sides[0].words))
    return JudgedPassage(None, [text[start:end] for start, end in pairwise(cuts)], answers)
