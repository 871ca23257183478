"""The data model: every reader gives documents and every writer takes them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from sparta.highlighting import notebook_html


@dataclass(frozen=True, slots=True)
class Sentence:
    words: tuple[str, ...]
    tags: tuple[str, ...] | None = None
    """One IOB2 tag a word."""
    label: int | None = None
    """1 if the sentence reports a protest, 0 if not."""
    offsets: tuple[tuple[int, int], ...] | None = None
    """Each word's start and end in the document's text."""
    confidences: tuple[float, ...] | None = None
    """In a prediction, the probability of each word's tag."""
    probability: float | None = None
    """In a prediction, the probability that the label is 1."""
    event: int | None = None
    """Sentences of a document that report the same event have the same number here."""

    @property
    def extent(self) -> tuple[int, int]:
        """Its start and end in the document's text."""
        assert self.offsets, "a sentence that was not split from raw text"
        return self.offsets[0][0], self.offsets[-1][1]


@dataclass(frozen=True, slots=True)
class Span:
    label: str
    text: str
    sentence: int
    """The index of its sentence, from 0."""
    words: range
    """The indices of its words in that sentence."""
    start: int | None = None
    end: int | None = None
    """Character offsets, where the document has its raw text: `text[start:end]` is the span."""
    confidence: float | None = None
    """The mean probability of its words' tags."""


@dataclass(frozen=True, slots=True, repr=False)
class Document:
    """A raw article is a document that has `text` and is not yet split into sentences."""

    sentences: tuple[Sentence, ...] = ()
    label: int | None = None
    """1 if the document reports a protest, 0 if not."""
    id: Any = None
    lang: str | None = None
    text: str | None = None
    """The raw text that the sentences' offsets point into."""
    origin: str | None = None
    """For a translation, the fingerprint of the document it was made from."""
    probability: float | None = None
    """In a prediction, the probability that the label is 1."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """The input's other columns, unchanged."""
    problem: str | None = None
    """Why an article could not be read or tagged."""
    headline: "Document | None" = None
    """It has a text of its own, and the model reads it as the article's opening."""
    published: date | None = None
    events: tuple[Any, ...] = ()
    """In an extracted article, the `sparta.Event`s that it reports."""
    duplicate_of: Any = None
    """In an extraction's folder, the id of an earlier article that this one is a copy of."""

    @property
    def is_protest(self) -> bool | None:
        return None if self.label is None else bool(self.label)

    @property
    def words(self) -> list[str]:
        return [word for sentence in self.sentences for word in sentence.words]

    @property
    def is_tagged(self) -> bool:
        return bool(self.sentences) and all(s.tags is not None for s in self.sentences)

    @property
    def spans(self) -> list[Span]:
        return [
            self._span(index, label, words)
            for index, sentence in enumerate(self.sentences)
            for label, words in runs_of(sentence.tags or ())
        ]

    def __repr__(self) -> str:
        found = self.problem or ", ".join(f"{span.label}: {span.text!r}" for span in self.spans)
        return f"<Document {self.id!r} of {len(self.words)} words: {found or 'no spans'}>"

    def _repr_html_(self) -> str | None:
        return None if self.text is None else notebook_html(self.text, self.spans, self.problem)

    def _span(self, index: int, label: str, words: range) -> Span:
        sentence = self.sentences[index]
        text = " ".join(sentence.words[words.start : words.stop])
        start = end = confidence = None
        if sentence.offsets is not None and self.text is not None:
            start, end = sentence.offsets[words[0]][0], sentence.offsets[words[-1]][1]
            text = self.text[start:end]
        if sentence.confidences is not None:
            confidence = sum(sentence.confidences[words.start : words.stop]) / len(words)
        return Span(label, text, index, words, start, end, confidence)


def runs_of(tags: Sequence[str]) -> Iterator[tuple[str, range]]:
    """The labelled runs of words. As in conlleval, a stray `I-x` opens a run."""
    label, start = "", 0
    for index, tag in enumerate(tags):
        if label and tag[0] == "I" and tag[2:] == label:
            continue
        if label:
            yield label, range(start, index)
        label, start = tag[2:], index
    if label:
        yield label, range(start, len(tags))


def tags_of(runs: Iterable[tuple[str, range]], n: int) -> list[str]:
    """IOB2 tags for `n` words, the inverse of `runs_of`."""
    tags = ["O"] * n
    for label, words in runs:
        tags[words.start : words.stop] = [f"B-{label}"] + [f"I-{label}"] * (len(words) - 1)
    return tags
