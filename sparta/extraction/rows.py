"""The rows of the two tables."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from sparta.document import Document
from sparta.highlighting import in_reading_order

TRIGGER = "trigger"
SPAN_COLUMNS = ("id", "sentence", "label", "text", "start", "end", "confidence")


def span_rows(article: Document) -> Iterator[list[Any]]:
    for s in article.spans:
        yield [article.id, s.sentence, s.label, s.text, s.start, s.end, _rounded(s.confidence)]


class Mentions:
    """One row for each sentence with a trigger. `meta` names the articles' other columns."""

    def __init__(
        self, labels: Iterable[str], meta: Sequence[str], *, evidence: bool, filters: bool
    ) -> None:
        self.labels, self.meta = in_reading_order(labels), meta
        self.evidence, self.filters = evidence, filters
        self.columns = ["id", "sentence", *self.labels, "start", "end", "confidence"]
        self.columns += ["protest_probability"] * filters + ["evidence"] * evidence
        ours = {name.casefold() for name in self.columns}
        for name in meta:
            # Only our own columns force a new name, and the new name takes nobody else's.
            renamed = name
            while renamed.casefold() in ours or (renamed != name and renamed in meta):
                renamed = f"article_{renamed}"
            self.columns.append(renamed)

    def rows(self, article: Document) -> Iterator[list[Any]]:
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
            ]


def _rounded(probability: float | None) -> float | None:
    return None if probability is None else round(probability, 4)
