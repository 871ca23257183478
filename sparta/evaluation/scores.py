"""Precision, recall and F1 from 0 to 100, over all labels and for each."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, islice

from sparta.document import Document, runs_of, tags_of
from sparta.errors import InputError
from sparta.evaluation.counts import Counts, Item, Scores, count

_QUOTES = dict.fromkeys(("``", "''", *"“”«»„"), '"')


def span_scores(gold: Iterable[Document], predicted: Iterable[Document]) -> Scores:
    """Micro-averaged over exact spans."""
    return count_spans(list(gold), list(predicted)).scores()


def count_spans(gold: Sequence[Document], predicted: Sequence[Document]) -> Counts:
    """The two sides may cut the same text into other words and sentences."""
    if len(gold) != len(predicted):
        raise InputError(f"There are {len(gold)} gold documents, but {len(predicted)} predictions.")
    for number, pair in enumerate(zip(gold, predicted, strict=True), 1):
        if (
            pair[0].words != pair[1].words
            and len({"".join(plain_words(d.words)) for d in pair}) > 1
        ):
            raise InputError(
                f"Gold document {number} and its prediction do not have the same words. "
                "Give both in the same order."
            )
    return count(_spans(gold), _spans(predicted), len(gold))


def on_words_of(gold: Document, predicted: Document) -> Document:
    """The prediction on the gold's words, for showing them side by side."""
    if [s.words for s in gold.sentences] == [s.words for s in predicted.sentences]:
        return predicted
    starts = list(accumulate(map(len, plain_words(gold.words)), initial=0))
    runs = [
        (label, range(bisect_right(starts, start) - 1, bisect_left(starts, end)))
        for _, label, (start, end) in sorted(_spans([predicted]))
    ]
    tags = iter(tags_of(runs, len(gold.words)))
    sentences = (replace(s, tags=tuple(islice(tags, len(s.words)))) for s in gold.sentences)
    return replace(gold, sentences=tuple(sentences))


def plain_words(words: Iterable[str]) -> list[str]:
    return [_QUOTES.get(word) or word.replace(" ", "").replace("’", "'") for word in words]


def _spans(documents: Sequence[Document]) -> set[Item]:
    """Each span is placed by the characters before it."""
    spans = set()
    for index, document in enumerate(documents):
        edges = [0]
        for sentence in document.sentences:
            edges = list(accumulate(map(len, plain_words(sentence.words)), initial=edges[-1]))
            for label, words in runs_of(sentence.tags or ()):
                spans.add((index, label, (edges[words.start], edges[words.stop])))
    return spans
