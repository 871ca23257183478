"""A drawn sample. Each workbook carries its own part, so it can be read wherever it has gone."""

from datetime import date
from typing import Any, ClassVar

from msgspec import Struct

from sparta.events.event import Event, Excerpt


class Stratum(Struct, frozen=True):
    name: str
    size: int
    """Its articles in the whole extraction."""
    drawn: int
    has_events: bool


class Claim(Struct, frozen=True):
    """An event that the model found in one article."""

    key: str
    """What the workbook calls it, such as E12."""
    event: Event
    """Without its articles and their accounts."""
    reports: int
    """How many articles report the event, each of which could have brought it into the sample."""
    sentences: tuple[Excerpt, ...]
    has_borrowed_size: bool = False
    """Whether only another of those articles gave the size."""


class SampledArticle(Struct, frozen=True):
    number: int
    """What the workbook calls it. The numbers are in random order."""
    position: int
    id: Any
    stratum: str
    text: str
    headline: str | None
    published: date | None
    lang: str | None
    spans: list[tuple[int, int, str]]
    claims: list[Claim]


class SampleDesign(Struct, frozen=True):
    extraction: str
    """The stamp of its stored events and articles."""
    pick: str
    seed: int
    strata: list[Stratum]
    models: list[str]
    events: int
    unreadable: int
    has_document_head: bool = True
    made_with: str = "0.2.0"
    """The version of sparta that made the extraction."""
    gazetteer: str | None = None
    """The file that its places are from, if it is not the usual one."""


class CoderCopy(Struct, frozen=True):
    VERSION: ClassVar[int] = 1
    design: SampleDesign
    is_blind: bool
    folders: list[str]
    """Where the extraction was: as seen from the workbook, and as a whole path."""
    articles: list[SampledArticle]
