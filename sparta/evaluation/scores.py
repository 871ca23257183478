"""Precision, recall and F1 from 0 to 100, over all labels and for each."""

from collections.abc import Iterable, Sequence

from sparta.document import Document, runs_of
from sparta.errors import InputError
from sparta.evaluation.counts import Item, Scores, count, count_classes


def span_scores(gold: Iterable[Document], predicted: Iterable[Document]) -> Scores:
    """Micro-averaged over exact spans."""
    gold, predicted = list(gold), list(predicted)
    shapes = [[[len(s.words) for s in d.sentences] for d in side] for side in (gold, predicted)]
    if shapes[0] != shapes[1]:
        raise InputError("The gold and predicted documents must have the same sentences and words.")
    return count(_spans(gold), _spans(predicted), len(gold)).scores()


def _spans(documents: Sequence[Document]) -> set[Item]:
    return {
        (index, label, (place, words.start, words.stop))
        for index, document in enumerate(documents)
        for place, sentence in enumerate(document.sentences)
        for label, words in runs_of(sentence.tags or ())
    }


def macro_scores(gold: Iterable[int], predicted: Iterable[int]) -> Scores:
    """Averaged over the classes "0" and "1"."""
    return count_classes(gold, predicted).scores()
