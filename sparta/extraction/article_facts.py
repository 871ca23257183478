"""An article's day of publication, language and country, from its columns or its text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from sparta.corpus.rules import quick_language_of
from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.columns import LANGUAGE_NAMES, columns_named, value_under
from sparta.formats.days import DATE_NAMES, is_ambiguous, order_shown, parse_day
from sparta.languages import known_or_as_typed
from sparta.runtime.progress import say

_COUNTRY_NAMES = ({"country", "countrycode", "país", "pais"},)
_MISSING = ("", "None", "nan", "NaT", "<NA>")  # As Python and pandas spell it.
_ORDERS = {True: "day", False: "month"}


def language_of(article: Document) -> str | None:
    """It may be one that the task does not have."""
    stated = article.lang or known_or_as_typed(value_under(article.meta, LANGUAGE_NAMES) or "")
    return stated or (quick_language_of(article.text) if article.text else None)


def country_of(article: Document) -> str | None:
    return value_under(article.meta, _COUNTRY_NAMES)


def date_cell(meta: Mapping[str, Any], column: str | None) -> tuple[str, str] | None:
    """The name and the text of the cell that holds the day of publication."""
    for name in columns_named(meta, DATE_NAMES, column):
        if (text := str(meta[name]).strip()) not in _MISSING:
            return name, text
    return None


def day_of(article: Document, column: str | None, day_first: bool | None) -> date | None:
    cell = date_cell(article.meta, column)
    return parse_day(cell[1], day_first) if cell else None


@dataclass
class DateColumn:
    """What one file's dates say about their order."""

    file: str
    typed: str | None
    shown: dict[bool, str] = field(default_factory=dict)
    """An example of each order that its dates prove."""
    ambiguous: tuple[str, str] | None = None

    def add(self, article: Document) -> None:
        if cell := date_cell(article.meta, self.typed):
            if (order := order_shown(cell[1])) is not None:
                self.shown.setdefault(order, cell[1])
            elif not self.ambiguous and is_ambiguous(cell[1]):
                self.ambiguous = cell

    def day_first(self, answer: bool | None) -> bool | None:
        """`answer` is the user's, for where the file does not tell."""
        if not self.ambiguous:
            return answer
        if len(self.shown) == 1:
            ((order, example),) = self.shown.items()
            if answer not in (None, order):
                say(
                    f"Warning: {self.file} has dates such as {example!r}, so it is read with the "
                    f"{_ORDERS[order]} first, despite --{_ORDERS[not order]}-first."
                )
            return order
        if answer is None:
            column, example = self.ambiguous
            both = " and ".join(map(repr, self.shown.values()))
            raise InputError(
                f"{self.file}: does {example!r} in the column {column!r} have its day or its month "
                f"first? {f'The column has both {both}' if both else 'No other date there tells'}. "
                "Add --day-first or --month-first."
            )
        return answer


def require_date_column(typed: str | None, day_first: bool | None, columns: list[str]) -> None:
    if (typed or day_first is not None) and not columns_named(columns, DATE_NAMES, typed):
        wanted = (
            f"column {typed!r}" if typed else f"date column for --{_ORDERS[bool(day_first)]}-first"
        )
        found = ", ".join(repr(name[:40]) for name in columns[:30])
        raise InputError(
            f"There is no {wanted}. Beside the text and the id, the input has "
            f"{found or 'no columns'}. Name the right one with --date-column."
        )
