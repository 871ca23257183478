"""Documents to windows of whole sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

import numpy as np

from sparta.document import Document
from sparta.inputs.pieces import PieceTokenizer


@dataclass(frozen=True, slots=True)
class Window:
    ids: np.ndarray
    """Piece ids, with the start and end pieces."""
    words: range
    """The document's words that begin in this window."""
    firsts: np.ndarray
    """Where in `ids` each of those words begins."""
    owned: range
    """The words that take their tags from this window."""


@dataclass(frozen=True, slots=True)
class Passage:
    """What a model reads at once: windows, and the one position that speaks for each word."""

    windows: list[np.ndarray]
    firsts: np.ndarray
    """Positions in the concatenated windows."""
    sentence_lengths: list[int]

    @property
    def size(self) -> int:
        return sum(map(len, self.windows))


@dataclass(frozen=True)
class Windower:
    tokenizer: PieceTokenizer
    max_length: int
    single_sentences: bool = False

    def windows(self, document: Document) -> list[Window]:
        pieces = self.tokenizer.pieces_of(document.words)
        ids = np.fromiter(chain.from_iterable(pieces), np.int64)
        word_starts = np.fromiter(accumulate(map(len, pieces), initial=0), np.int64)
        sentence_ends = word_starts[list(accumulate(len(s.words) for s in document.sentences))]
        room = self.max_length - 2
        if len(ids) <= room and not self.single_sentences:
            everything = range(len(pieces))
            return [Window(self._framed(ids), everything, word_starts[:-1] + 1, everything)]

        # A unit is a sentence, or a part of one that is too long for any window.
        cuts, groups = [0], []
        for start, end in pairwise([0, *sentence_ends.tolist()]):
            first_unit = len(cuts) - 1
            cuts += _cut_sentence(start, end, word_starts, room)
            groups.append(range(first_unit, len(cuts) - 1))
        if not self.single_sentences:
            groups = [range(len(cuts) - 1)]
        first_word = np.searchsorted(word_starts, cuts).tolist()
        windows = []
        for group in groups:
            spans = list(_slide(cuts, group, room))
            for units, owned in zip(spans, _owned_units(cuts, spans), strict=True):
                words = range(first_word[units.start], first_word[units.stop])
                windows.append(
                    Window(
                        self._framed(ids[cuts[units.start] : cuts[units.stop]]),
                        words,
                        word_starts[words.start : words.stop] - cuts[units.start] + 1,
                        range(first_word[owned.start], first_word[owned.stop]),
                    )
                )
        return windows

    def passage(self, document: Document) -> Passage:
        """The whole document, each word read from the window that gives it the most context."""
        windows = self.windows(document)
        firsts, offset = [], 0
        for window in windows:
            skipped = window.owned.start - window.words.start
            firsts.append(window.firsts[skipped : skipped + len(window.owned)] + offset)
            offset += len(window.ids)
        lengths = [len(sentence.words) for sentence in document.sentences]
        return Passage([window.ids for window in windows], np.concatenate(firsts), lengths)

    def _framed(self, ids: np.ndarray) -> np.ndarray:
        return np.concatenate(([self.tokenizer.start], ids, [self.tokenizer.end]))


def _cut_sentence(start: int, end: int, word_starts: np.ndarray, room: int) -> list[int]:
    """Where a sentence's units end. Parts are short so that their windows can overlap."""
    if end - start <= room:
        return [end]
    part, cuts = max(1, room // 4), []
    while end - start > part:
        boundary = int(word_starts[np.searchsorted(word_starts, start + part, side="right") - 1])
        start = boundary if boundary > start else start + part
        cuts.append(start)
    return [*cuts, end]


def _slide(cuts: Sequence[int], units: range, room: int) -> Iterator[range]:
    """Full windows of units. Each repeats the last unit of the one before, where that fits,
    and more of it up to a quarter of a window."""
    start = stop = units.start
    while True:
        while stop < units.stop and cuts[stop + 1] - cuts[start] <= room:
            stop += 1
        yield range(start, stop)
        if stop == units.stop:
            return
        previous, start = start, stop
        while (
            start - 1 > previous
            and cuts[stop + 1] - cuts[start - 1] <= room
            and (start == stop or cuts[stop] - cuts[start - 1] <= room // 4)
        ):
            start -= 1


def _owned_units(cuts: Sequence[int], spans: Sequence[range]) -> list[range]:
    """Split each overlap: a unit goes to the window with more pieces on its poorer side."""

    def context(unit: int, span: range) -> tuple[int, int]:
        left, right = cuts[unit] - cuts[span.start], cuts[span.stop] - cuts[unit + 1]
        return min(left, right), left + right

    borders = [spans[0].start]
    for earlier, later in pairwise(spans):
        border = max(later.start, borders[-1])
        while border < earlier.stop and context(border, earlier) >= context(border, later):
            border += 1
        borders.append(border)
    return [range(*ends) for ends in pairwise([*borders, spans[-1].stop])]
