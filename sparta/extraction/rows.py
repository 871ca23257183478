"""The rows of the tables of spans, mentions and articles."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from sparta.document import Document
from sparta.highlighting import TRIGGER, in_reading_order

SPAN_COLUMNS = ("id", "sentence", "label", "text", "start", "end", "confidence")
_ARTICLE_COLUMNS = ("id", "date", "protest_probability", "events", "duplicate_of", "problem")


def span_rows(article: Document) -> Iterator[list[Any]]:
    for s in article.spans:
        yield [article.id, s.sentence, s.label, s.text, s.start, s.end, _rounded(s.confidence)]


def article_columns(meta: Sequence[str]) -> list[str]:
    return [*_ARTICLE_COLUMNS, *_renamed(meta, _ARTICLE_COLUMNS)]


def article_row(article: Document, meta: Sequence[str]) -> list[Any]:
    return [
        article.id,
        article.published,
        _rounded(article.probability),
        None if article.problem else len(article.events),
        article.duplicate_of,
        article.problem,
        *(article.meta.get(name) for name in meta),
    ]


class Mentions:
    """One row for each sentence with a trigger. `meta` names the articles' other columns."""

    def __init__(
        self, labels: Iterable[str], meta: Sequence[str], *, evidence: bool, filters: bool
    ) -> None:
        self.labels, self.meta = in_reading_order(labels), meta
        self.evidence, self.filters = evidence, filters
        self.columns = ["id", "sentence", *self.labels, "start", "end", "confidence"]
        self.columns += ["protest_probability"] * filters + ["evidence"] * evidence
        # The newest column is last, for programs that take the others by position.
        last = "event_id" if "event" in self.labels else "event"
        self.columns += [*_renamed(meta, [*self.columns, last]), last]

    def rows(self, article: Document, position: int = 0) -> Iterator[list[Any]]:
        """`position` is the article's in the job, by which a merged event knows its sentences."""
        events = defaultdict(list)
        for event in article.events:
            for sentence in event.account_at(position).sentences:
                if not sentence.in_headline:
                    events[sentence.start].append(event.event)
        for index, group in groupby(article.spans, key=lambda span: span.sentence):
            spans = list(group)
            triggers = [span.confidence or 0 for span in spans if span.label == TRIGGER]
            if not triggers:
                continue
            start, end = article.sentences[index].extent
            yield [
                article.id,
                index,
                *("; ".join(s.text for s in spans if s.label == label) for label in self.labels),
                start,
                end,
                _rounded(max(triggers)),
                *[_rounded(article.probability)] * self.filters,
                *[(article.text or "")[start:end]] * self.evidence,
                *(article.meta.get(name) for name in self.meta),
                "; ".join(events[start]),
            ]


def _renamed(meta: Sequence[str], columns: Sequence[str]) -> Iterator[str]:
    """Only our own columns force a new name, and the new name takes nobody else's."""
    ours = {name.casefold() for name in columns}
    for name in meta:
        renamed = name
        while renamed.casefold() in ours or (renamed != name and renamed in meta):
            renamed = f"article_{renamed}"
        yield renamed


def _rounded(probability: float | None) -> float | None:
    return None if probability is None else round(probability, 4)
