"""What the readers of news databases' downloads share."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple


class Story(NamedTuple):
    """One article of a download."""

    paragraphs: list[str]
    day: date | None = None
    source: str = ""
    headline: str = ""
    fields: Mapping[str, str] = {}
    """Whatever else the database says of it, by names in lower case."""
    id: str | None = None
    fault: str | None = None


class Download(NamedTuple):
    stories: Iterable[Story]
    stated: int | None = None
    """The number of documents that it says it has."""


def one_line(text: str) -> str:
    return " ".join(text.split())
