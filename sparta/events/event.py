"""One protest in one place on one day, and the words that it was read from."""

import datetime
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from sparta.formats.table_writers import as_text
from sparta.highlighting import TRIGGER

FORMS = ("demonstration", "strike", "blockade", "occupation", "riot", "armed attack", "other")
SPAN_FIELDS = {
    "participants": "participant",
    "organizers": "organizer",
    "targets": "target",
    "facilities": "fname",
    "triggers": TRIGGER,
}
"""The columns that list spans, each with the spans' label."""


class Excerpt(Struct, frozen=True, array_like=True, order=True, gc=False):
    """`text[start:end]` of an article, or of its headline column."""

    start: int
    end: int
    in_headline: bool = False


class Account(Struct, frozen=True, gc=False):
    """What one article says of an event."""

    article: Any
    """The article's id, which may be repeated."""
    position: int
    """The article's place in the input, from 0."""
    sentences: tuple[Excerpt, ...]
    """The sentences that report the event. The best one is first."""
    words: dict[str, tuple[Excerpt, ...]]
    """What is behind `date`, `place`, `size` and each of `SPAN_FIELDS`, where the article has it.

    A day or a place that was taken from the lead lies outside `sentences`.
    """
    confidence: float = 1.0
    crowd: tuple[str, ...] = ()
    """The participants with the words that tell them from others: "dock workers"."""
    has_figure: bool = False
    """Whether the size is a number, and not a word such as "hundreds"."""


class Event(Struct, frozen=True, gc=False):
    """A row of `events.csv`. What no article says is None, or an empty tuple."""

    event: str
    date: datetime.date | None = None
    end_date: datetime.date | None = None
    date_precision: str | None = None
    """`day`, `week`, `month`, `year`, or `published` where the article's own date stands in."""
    date_text: str | None = None
    place: str | None = None
    admin1: str | None = None
    country: str | None = None
    geonameid: int | None = None
    latitude: float | None = None
    longitude: float | None = None
    place_precision: str | None = None
    """`town`, `admin1` or `country`."""
    place_text: str | None = None
    size: int | None = None
    size_high: int | None = None
    size_text: str | None = None
    form: str | None = None
    participants: tuple[str, ...] = ()
    organizers: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    facilities: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    articles: tuple[Any, ...] = ()
    """The ids of the articles that report it."""
    sources: int = 1
    """How many of them are not copies of each other."""
    evidence: str | None = None
    """The best sentence."""
    confidence: float | None = None
    accounts: tuple[Account, ...] = ()
    """One for each of `articles`, in their order. The tables have no such column."""

    def account_at(self, position: int) -> Account:
        """That of the article at this place in the input."""
        return self.accounts[bisect_left(self.accounts, position, key=lambda a: a.position)]

    def cells(self) -> dict[str, Any]:
        """The row by column, with each list joined by semicolons."""
        values = ((name, getattr(self, name)) for name in EVENT_COLUMNS)
        return {
            name: ("; ".join(map(as_text, value)) or None) if isinstance(value, tuple) else value
            for name, value in values
        }


EVENT_COLUMNS = tuple(name for name in Event.__struct_fields__ if name != "accounts")


def distinct(texts: Iterable[str]) -> tuple[str, ...]:
    """Each once, whatever its case, with single spaces."""
    found: dict[str, str] = {}
    for text in texts:
        if text := " ".join(text.split()):
            found.setdefault(text.casefold(), text)
    return tuple(found.values())
