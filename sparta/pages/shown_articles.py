"""An extracted article as the page holds it: whole, or cut down to its evidence."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

from sparta.document import Document
from sparta.events.event import Account, Excerpt
from sparta.formats.table_writers import as_text

_TITLES = ("title", "headline", "titulo", "título")
_READ_FROM = ("date", "place", "size")
_SHORT_VALUE = 200
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")

Accounts = Sequence[tuple[str, Account]]
"""What an article says of each of its events, after the event's id."""


class Stretch(NamedTuple):
    text: str
    spans: list[tuple[int, int, str, float]]
    """Start, end, label and confidence."""
    evidence: list[tuple[int, int, str, str]]
    """Start, end, the event, and `sentence` or the column that was read from these words."""


class ShownArticle(TypedDict):
    id: str
    title: Stretch | None
    body: list[Stretch]
    details: list[tuple[str, str]]
    probability: float | None
    events: list[str]
    whole: bool


def shown_article(article: Document, accounts: Accounts, whole: bool) -> ShownArticle:
    details = {name: text for name, value in article.meta.items() if (text := as_text(value))}
    named = next((details[name] for name in details if name.lower() in _TITLES), None)
    headline = article.headline or Document(text=named)
    if article.published and article.published.isoformat() not in details.values():
        details = {"published": article.published.isoformat()} | details
    if article.duplicate_of is not None:
        details["copy of"] = as_text(article.duplicate_of)
    best = {s for _, account in accounts for s in account.sentences[:1] if not s.in_headline}
    kept = [Excerpt(0, len(article.text or ""))] if whole else sorted(best)
    title = _stretches(headline, accounts, [Excerpt(0, len(headline.text or ""), True)])
    return ShownArticle(
        id=as_text(article.id),
        title=next(title) if headline.text else None,
        body=list(_stretches(article, accounts, kept)),
        details=[
            (name, text if whole or len(text) <= _SHORT_VALUE else f"{text[:_SHORT_VALUE]} …")
            for name, text in details.items()
            if text != headline.text
        ],
        probability=article.probability and round(article.probability, 2),
        events=[event for event, _ in accounts],
        whole=whole,
    )


def rounded(confidence: float | None) -> float:
    """As in the tables, so that filtering a table gives the page's counts."""
    return 1.0 if confidence is None else round(confidence, 4)


def _stretches(document: Document, accounts: Accounts, kept: list[Excerpt]) -> Iterator[Stretch]:
    spans = [(s.start or 0, s.end or 0, s.label, rounded(s.confidence)) for s in document.spans]
    marked = [(s, event, "sentence") for event, account in accounts for s in account.sentences]
    for column in _READ_FROM:
        marked += [(w, event, column) for event, a in accounts for w in a.words.get(column, ())]
    marked.sort()
    sides = [
        [(e.start, e.end, event, role) for e, event, role in marked if e.in_headline == side]
        for side in (False, True)
    ]
    for part in kept:
        text = (document.text or "")[part.start : part.end]
        yield Stretch(
            text, _within(spans, part, text), _within(sides[part.in_headline], part, text)
        )


def _within(ranges: list[tuple], part: Excerpt, text: str) -> list:
    """The ranges that start in `part`, counted as JavaScript does: an emoji is two characters."""
    wide = [found.start() for found in _ASTRAL.finditer(text)]

    def moved(offset: int) -> int:
        return offset - part.start + bisect_left(wide, offset - part.start)

    inside = ranges[bisect_left(ranges, (part.start,)) : bisect_left(ranges, (part.end,))]
    return [(moved(start), moved(end), *rest) for start, end, *rest in inside]
