"""What a prediction is compared on, and what can go wrong there: classes and groupings."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import comb
from typing import Any, ClassVar, NamedTuple

from sparta.document import Document

_CLASSES = ("no protest", "protest")
_DOCUMENT_WORDS = 400

Confusion = Counter[tuple[str, str]]


class JudgedPassage(NamedTuple):
    sentence: int | None
    """Its index in the document, unless it is the whole document."""
    text: Sequence[str]
    answers: Sequence[Any]
    """Gold's, then each system's."""


class Mistake(NamedTuple):
    kind: str
    gold: Sequence[Any] = ()
    predicted: Sequence[Any] = ()
    """The spans, or the groups of sentences, that are at fault on each side."""
    site: range = range(1)
    """Two systems' mistakes are about the same thing if these overlap."""
    labels: tuple[str, ...] = ()


class Level(ABC):
    kinds: ClassVar[dict[str, str]]
    """Each kind of mistake and what it means."""
    counted: str
    """What the confusion matrix counts."""

    @abstractmethod
    def passages(self, sides: Sequence[Document]) -> Iterator[JudgedPassage]:
        """Of one document, given as gold and then as each system predicts it."""

    @abstractmethod
    def mistakes(self, gold: Any, predicted: Any) -> Iterable[Mistake]: ...

    @abstractmethod
    def confusion(self, passage: JudgedPassage) -> Confusion:
        """Between gold and the last system."""

    @abstractmethod
    def classes(self, confusion: Confusion) -> list[str]:
        """The rows of the confusion matrix."""

    def name_of(self, label: str) -> str:
        return label


class Classes(Level):
    kinds: ClassVar = {
        "missed": "A protest in gold only.",
        "spurious": "A protest in the prediction only.",
    }

    def __init__(self, counted: str) -> None:
        self.counted = counted

    def passages(self, sides: Sequence[Document]) -> Iterator[JudgedPassage]:
        units: Iterable[tuple[int | None, Sequence[Any]]] = [(None, sides)]
        if self.counted == "sentences":
            units = enumerate(zip(*(side.sentences for side in sides), strict=True))
        for index, unit in units:
            if all(side.label is not None for side in unit):
                words = unit[0].words or (sides[0].text or "").split()
                yield JudgedPassage(index, _opening(words), [_CLASSES[side.label] for side in unit])

    def mistakes(self, gold: str, predicted: str) -> Iterable[Mistake]:
        if gold != predicted:
            yield Mistake("missed" if gold == _CLASSES[1] else "spurious")

    def confusion(self, passage: JudgedPassage) -> Confusion:
        return Counter([(passage.answers[0], passage.answers[-1])])

    def classes(self, confusion: Confusion) -> list[str]:
        return [*reversed(_CLASSES)]

    def name_of(self, label: str) -> str:
        return _CLASSES[int(label)]


class Groupings(Level):
    kinds: ClassVar = {
        "merged": "Sentences of different events are predicted as one event.",
        "split": "Sentences of one event are predicted as several events.",
    }
    counted = "pairs of sentences"

    def passages(self, sides: Sequence[Document]) -> Iterator[JudgedPassage]:
        rows = zip(*(side.sentences for side in sides), strict=True)
        grouped = [row for row in rows if all(sentence.event is not None for sentence in row)]
        if grouped:
            answers = [_renumbered([s.event for s in side]) for side in zip(*grouped, strict=True)]
            yield JudgedPassage(None, [" ".join(row[0].words) for row in grouped], answers)

    def mistakes(self, gold: list[int], predicted: list[int]) -> Iterable[Mistake]:
        for kind, whole, parts in (("merged", predicted, gold), ("split", gold, predicted)):
            met = defaultdict(set)
            for event, part in zip(whole, parts, strict=True):
                met[event].add(part)
            if wrong := [index for index, event in enumerate(whole) if len(met[event]) > 1]:
                sides = [[(i, side[i]) for i in wrong] for side in (gold, predicted)]
                yield Mistake(kind, sides[0], sides[1])

    def confusion(self, passage: JudgedPassage) -> Confusion:
        def pairs(events: Iterable[Any]) -> int:
            return sum(comb(size, 2) for size in Counter(events).values())

        gold, predicted = passage.answers[0], passage.answers[-1]
        both, (same, other) = pairs(zip(gold, predicted, strict=True)), self.classes(Counter())
        split, merged = pairs(gold) - both, pairs(predicted) - both
        apart = comb(len(gold), 2) - both - split - merged
        return Counter(
            {(same, same): both, (same, other): split, (other, same): merged, (other, other): apart}
        )

    def classes(self, confusion: Confusion) -> list[str]:
        return ["same event", "different events"]


def _renumbered(events: Sequence[int]) -> list[int]:
    """From 1 in reading order, so that equal groupings look equal."""
    numbers: dict[int, int] = {}
    return [numbers.setdefault(event, len(numbers) + 1) for event in events]


def _opening(words: Sequence[str]) -> Sequence[str]:
    if len(words) > _DOCUMENT_WORDS:
        return [*words[:_DOCUMENT_WORDS], f"… ({len(words):,} words in all)"]
    return words
