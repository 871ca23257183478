"""Spans that are given by character offsets, as tags on words."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from sparta.document import Document, Sentence, tags_of

GROWN = "spans with an edge between two letters, which grew to the whole word"
CUT = "spans with an edge at a hyphen or the like, where the word was cut in two"
OVERLAPPING = "spans that were left out because they overlap a longer one"
BLANK = "spans that were left out because they hold no word"

# Scripts that have no spaces may be cut anywhere.
_LETTERS = regex.compile(
    r"(?V1)[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]{2}|.\p{M}", regex.DOTALL
)


class CharSpan(NamedTuple):
    start: int
    end: int
    label: str
    confidence: float | None = None


def with_spans(
    document: Document, spans: Sequence[CharSpan], note: Callable[[str], None]
) -> Document:
    """A split document with these spans as its tags. `note` is told of each one that changes.

    Sentences that a span crosses become one.
    """
    text, edges = document.text or "", sorted({edge for span in spans for edge in span[:2]})
    sentences = [_cut_at(edges, sentence, text, note) for sentence in document.sentences]
    words = [word for sentence in sentences for word in sentence.words]
    offsets = [pair for sentence in sentences for pair in sentence.offsets or ()]
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
    tags, confidences = ["O"] * len(words), [1.0] * len(words)
    for span in sorted(set(spans), key=lambda s: (s.start - s.end, s.start, s.label)):
        first, stop = bisect_right(ends, span.start), bisect_left(starts, span.end)
        if first >= stop or span.start == span.end:
            note(BLANK)
        elif any(tag != "O" for tag in tags[first:stop]):
            note(OVERLAPPING)
        else:
            if starts[first] < span.start or ends[stop - 1] > span.end:
                note(GROWN)
            tags[first:stop] = tags_of([(span.label, range(stop - first))], stop - first)
            confidences[first:stop] = [span.confidence or 1.0] * (stop - first)
    borders = accumulate(len(sentence.words) for sentence in sentences)
    cuts = [0, *(at for at in borders if at == len(tags) or tags[at][0] != "I")]
    is_predicted = any(span.confidence is not None for span in spans)
    tagged = (
        Sentence(
            tuple(words[left:right]),
            tuple(tags[left:right]),
            offsets=tuple(offsets[left:right]),
            confidences=tuple(confidences[left:right]) if is_predicted else None,
        )
        for left, right in pairwise(cuts)
    )
    return replace(document, sentences=tuple(tagged))


def _cut_at(
    edges: list[int], sentence: Sentence, text: str, note: Callable[[str], None]
) -> Sentence:
    first, last = sentence.extent
    if bisect_right(edges, first) >= bisect_left(edges, last):
        return sentence
    parts: list[tuple[str, tuple[int, int]]] = []
    for word, (start, end) in zip(sentence.words, sentence.offsets or (), strict=True):
        inside = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        cuts = [edge for edge in inside if not _LETTERS.match(text, edge - 1)]
        if cuts and text[start:end] == word and " " not in word:
            note(CUT)
            parts += [(text[a:b], (a, b)) for a, b in pairwise([start, *cuts, end])]
        else:
            parts.append((word, (start, end)))
    words, offsets = zip(*parts, strict=True)
    return Sentence(words, offsets=offsets)
