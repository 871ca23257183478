"""The workbook that a coder fills in. Every row says what it is, so the rows may be sorted."""

import base64
import re
import textwrap
import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from sparta.coding.details import CONFIRMED, DETAILS, NOT_STATED, shown
from sparta.coding.instructions import NAME, QUESTION, instructions
from sparta.coding.sample import Claim, CoderCopy, SampledArticle
from sparta.events.event import FORMS
from sparta.formats.json_lines import json_line, whole_text
from sparta.formats.table_writers import EXCEL_CELL, as_text
from sparta.runtime.records import as_stored

RECORD_HEADER = "The sample, for sparta validate. Do not edit."
PROTEST, DECISION, SAME_AS, NOTE = "protest?", "decision", "same as", "note"
KEEP, REJECT, MERGE, ADD = "keep", "reject", "merge", "add"
YOURS = {detail: f"your {detail}" for detail in DETAILS}
_WIDTHS = {"row": 7, "article": 9, "kind": 9, "text": 70, PROTEST: 11, DECISION: 11}
_WIDTHS |= {name: 13 for pair in YOURS.items() for name in pair} | {SAME_AS: 11, NOTE: 30}
# A row can be only so high, and Excel scrolls by whole rows. Long articles take many.
_CELL_CHARACTERS, _HIGHEST_ROW = 700, 409
_UP_TO = rf"\S.{{0,{_CELL_CHARACTERS}}}"
_PART = re.compile(rf"{_UP_TO}(?:$|[.!?][\"”]?(?=\s))|{_UP_TO}(?=\s)|{_UP_TO}")
Row = dict[str, str]
"""By column. An empty string marks a cell to fill in."""


def columns_of(is_blind: bool) -> list[str]:
    return [name for name in _WIDTHS if not (is_blind and name in (DECISION, SAME_AS, *DETAILS))]


def write_workbook(path: Path, copy: CoderCopy) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    try:
        with Workbook(path) as book:
            # With a fixed date, the same seed gives the same bytes.
            book.set_properties({"created": datetime(2000, 1, 1)})
            styles = _styles(book)
            _write_instructions(book.add_worksheet("Instructions"), copy.is_blind, styles)
            _write_articles(book.add_worksheet("Articles"), copy, styles)
            _write_record(book.add_worksheet("sparta"), copy)
    except FileCreateError as problem:
        raise problem.args[0] from None  # The system's own error, such as a full disk.


def _styles(book: Any) -> dict[str, Any]:
    looks: dict[str, dict[str, Any]] = {
        "plain": {},
        "bold": {"bold": True},
        "header": {"bold": True, "bg_color": "#33415C", "font_color": "white"},
        "title": {"bold": True, "bg_color": "#DDE1E7", "top": 1},
        # As text, or a spreadsheet would read 03/04/2024 and 1.000 by its own country's rules.
        "answer": {"bg_color": "#FFF6CC", "border": 1, "border_color": "#C9C2A0", "num_format": 49},
    }
    usual = {"text_wrap": True, "valign": "top", "align": "left"}
    return {name: book.add_format(usual | look) for name, look in looks.items()}


def _write_instructions(sheet: Any, is_blind: bool, styles: dict[str, Any]) -> None:
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 20, styles["bold"])
    sheet.set_column(1, 1, 100, styles["plain"])
    sheet.write_row(0, 0, ["Coding protests", "Read this page first."], styles["header"])
    sheet.write_string(2, 0, NAME)
    sheet.write_blank(2, 1, None, styles["answer"])
    for number, line in enumerate(instructions(is_blind), 2):
        sheet.write_row(number + 2, 0, line)
        sheet.set_row(number + 2, _height(line[1], 100) + 8)


def _write_articles(sheet: Any, copy: CoderCopy, styles: dict[str, Any]) -> None:
    columns, line = columns_of(copy.is_blind), 0
    sheet.write_row(0, 0, columns, styles["header"])
    for article in copy.articles:
        for row in _rows(article, copy.is_blind):
            line += 1
            style = styles[{"title": "title", "question": "bold"}.get(row["kind"], "plain")]
            sheet.write_row(line, 0, [line, article.number], style)
            sheet.set_row(line, max(_height(text, _WIDTHS[name]) for name, text in row.items()))
            for at, name in enumerate(columns[2:], 2):
                if text := row.get(name):
                    # XlsxWriter would take "<r>...</r>" for its own markup.
                    text = whole_text(text) + " " * text.endswith("</r>")
                    sheet.write_string(line, at, text, style)
                elif name in row or row["kind"] == "title":
                    sheet.write_blank(line, at, None, styles["answer"] if name in row else style)
    # Excel does not move a cell's list when rows are sorted, so each column has only one.
    for at, name in enumerate(columns):
        sheet.set_column(at, at, _WIDTHS[name])
        if choices := _choices(name, copy.is_blind):
            is_closed = name in (PROTEST, DECISION, YOURS["form"])
            rule = {"validate": "list", "source": choices, "show_error": is_closed}
            sheet.data_validation(1, at, line, at, rule)
    sheet.freeze_panes(1, 3)
    sheet.autofilter(0, 0, line, len(columns) - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})


def _height(text: str, width: int) -> int:
    """In points. LibreOffice would leave a row one line high, whatever it holds."""
    lines = sum(len(textwrap.wrap(line, width + width // 12)) for line in text.splitlines())
    return min(15 * max(1, lines) + 2, _HIGHEST_ROW)


def _choices(column: str, is_blind: bool) -> list[str]:
    if column in YOURS.values():
        confirmed = [] if is_blind else [CONFIRMED]
        return [*confirmed, *(FORMS if column == YOURS["form"] else [NOT_STATED])]
    return {PROTEST: ["yes", "no"], DECISION: [KEEP, REJECT, MERGE, ADD]}.get(column, [])


def _rows(article: SampledArticle, is_blind: bool) -> Iterator[Row]:
    day = f"{article.published:%A} {article.published}" if article.published else "on no known day"
    yield {"kind": "title", "text": f"{_shortened(as_text(article.id))}, published {day}"}
    for part in _parts(f"{article.headline or ''}\n{article.text}"):
        yield {"kind": "text", "text": part}
    yield {"kind": "question", "text": QUESTION, PROTEST: "", NOTE: ""}
    blanks = dict.fromkeys((DECISION, *YOURS.values(), NOTE), "")
    for claim in () if is_blind else article.claims:
        found = {detail: _shortened(shown(claim.event, detail)) for detail in DETAILS}
        yield {"kind": claim.key, "text": _evidence(article, claim), SAME_AS: "", **found, **blanks}
    kind, prompt = ("event", "A protest") if is_blind else ("missed", "A missed protest")
    for _ in range(3 if is_blind else 2):
        yield {"kind": kind, "text": f"{prompt}, if there is one:", **blanks}


def _parts(text: str) -> Iterator[str]:
    for paragraph in text.splitlines():
        yield from _PART.findall(paragraph.strip())


def _evidence(article: SampledArticle, claim: Claim) -> str:
    """The best sentence. The whole article stands above it."""
    sentences = [
        ((article.headline or "") if excerpt.in_headline else article.text)[
            excerpt.start : excerpt.end
        ]
        for excerpt in claim.sentences[:1]
    ]
    others = claim.reports - 1
    also = f"\n(Its details may come from {others} other article{'s' * (others > 1)}.)"
    return _shortened(" ".join("".join(sentences).split())) + also * bool(others)


def _shortened(text: str) -> str:
    return text if len(text) <= _CELL_CHARACTERS else text[:_CELL_CHARACTERS] + " [...]"


def _write_record(sheet: Any, copy: CoderCopy) -> None:
    """Packed, so that no spreadsheet corrects it and no blind coder reads it by accident."""
    packed = base64.b64encode(zlib.compress(json_line(as_stored(copy)))).decode()
    sheet.write_string(0, 0, RECORD_HEADER)
    for line, start in enumerate(range(0, len(packed), EXCEL_CELL // 2), 1):
        sheet.write_string(line, 0, packed[start : start + EXCEL_CELL // 2])
    sheet.very_hidden()
