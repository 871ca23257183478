"""An event's day, place, size and form: as a workbook shows them, and as a coder types them."""

import re
import unicodedata
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from sparta.coding.sample import Claim
from sparta.events.event import FORMS, Event
from sparta.events.places import Place, resolve_places
from sparta.formats.days import is_ambiguous, parse_day
from sparta.formats.packed import MissingExtra

DETAILS = ("day", "place", "size", "form")
CONFIRMED, NOT_STATED = "right", "not stated"
_SYNONYMS = dict.fromkeys((CONFIRMED, "correct", "ok", "yes"), CONFIRMED) | dict.fromkeys(
    (NOT_STATED, "none", "unknown", "n/a", "na"), NOT_STATED
)
_COUNT = r"([1-9]\d{0,2}(?:[,.\s']\d{3})+|[1-9]\d*)"


class SizeRange(NamedTuple):
    low: int
    high: int

    def __str__(self) -> str:
        return str(self.low) if self.low == self.high else f"{self.low} to {self.high}"


Value = date | SizeRange | str
Details = dict[str, Value]
"""By name in `DETAILS`. What was not answered is not there."""


def shown(event: Event, detail: str) -> str:
    if detail == "day" and event.date:
        last = f" to {event.end_date}" if event.end_date not in (None, event.date) else ""
        precision = "" if event.date_precision == "day" else f" ({event.date_precision})"
        return f"{event.date}{last}{precision}"
    if detail == "place":
        names = dict.fromkeys(filter(None, (event.place, event.admin1, event.country)))
        return ", ".join(names) or event.place_text or NOT_STATED
    if detail == "size" and event.size is not None:
        return str(SizeRange(event.size, event.size_high or event.size))
    return (detail == "form" and event.form) or NOT_STATED


def parsed(detail: str, text: str, day_first: bool | None = None) -> Value:
    """A ValueError says what to type instead."""
    if synonym := _SYNONYMS.get(word := text.casefold()):
        return synonym
    if detail == "day":
        if day := parse_day(text, day_first):
            return day
        cause = "could be either of two days" if is_ambiguous(text) else "is not a whole date"
        raise ValueError(f"{cause}. Type it as 2024-05-31.")
    if detail == "size":
        if not (found := re.fullmatch(rf"{_COUNT}(?:\s*(?:-|–|to)\s*{_COUNT})?", word)):
            raise ValueError("is not a number of people. Type one such as 200, or 200 to 300.")
        counts = [int(re.sub(r"\D", "", count)) for count in found.groups() if count]
        return SizeRange(min(counts), max(counts))
    if detail == "form" and word not in FORMS:
        raise ValueError(f"is not a form. Choose from {', '.join(FORMS)}.")
    if detail == "place" and (word in ("no", "wrong") or not re.search(r"[^\W\d_]", word)):
        raise ValueError(f"is not a place. Type its name, or {NOT_STATED}.")
    return word if detail == "form" else text


class PlaceMatching(NamedTuple):
    """What decides whether a typed place is the model's."""

    is_blind: bool = False
    gazetteer: str | None = None


def agrees(event: Event, detail: str, value: Value, how: PlaceMatching) -> bool:
    if value == CONFIRMED:
        return True
    if value == NOT_STATED:
        # The table itself says so where its day is a stand-in, a week or a month.
        is_inexact = detail == "day" and event.date_precision != "day"
        return is_inexact or shown(event, detail) == NOT_STATED
    if isinstance(value, SizeRange):
        low, high = event.size or 0, event.size_high or event.size or 0
        # With several sources, the table's range spans what each of them says.
        return value == (low, high) or (
            event.sources > 1 and low <= value.low <= value.high <= high
        )
    if detail == "place":
        return _is_same_place(event, str(value), how)
    return value == (event.date if detail == "day" else event.form)


def _is_same_place(event: Event, typed: str, how: PlaceMatching) -> bool:
    """Whoever sees Mumbai and types another name corrects it. A blind coder may type Bombay."""
    name, *wider = _names(typed)
    is_named = name == _names(event.place or event.place_text or "")[0]
    if is_named and (not event.place or set(wider) <= set(_names(shown(event, "place")))):
        return True
    found = (
        (is_named or how.is_blind) and event.place and located(typed, event.country, how.gazetteer)
    )
    return bool(found and found.geonameid == event.geonameid)


def judged(claim: Claim, details: Details, how: PlaceMatching) -> Details:
    """A value that only repeats the model's is a confirmation."""
    return {
        detail: CONFIRMED if agrees(claim.event, detail, value, how) else value
        for detail, value in details.items()
        # This article's silence says nothing about a size that another one gave.
        if not (detail == "size" and value == NOT_STATED and claim.has_borrowed_size)
    }


@lru_cache(maxsize=4096)
def located(typed: str, country: str | None, gazetteer: str | None) -> Place | None:
    """The first of its names, which those after a comma help to settle."""
    spans = [found.span() for found in re.finditer(r"[^,\s][^,]*", typed)]
    try:
        return resolve_places(typed, spans, country=country, gazetteer=gazetteer)[0]
    except MissingExtra:
        return None


def plain(value: object) -> object:
    """Equal for answers that differ only in case, accents or spacing."""
    return _names(value) if isinstance(value, str) else value


def _names(text: str) -> tuple[str, ...]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return tuple("".join(filter(str.isalnum, name)) for name in letters.split(","))
