"""Excel workbooks as tables."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import date, datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from sparta.formats.packed import office_file
from sparta.formats.spreadsheets import HEADER_LINES, TableRow, named_row, unique_names


class Sheet(NamedTuple):
    title: str
    header: list[str]
    rows: Iterator[TableRow]


def read_sheets(path: Path, name: str, is_header: Callable[[list[str]], object]) -> Iterator[Sheet]:
    """Each sheet that is not empty. Its rows must be read before the next sheet is."""
    import openpyxl

    with office_file(path, name, "Excel"), path.open("rb") as file:
        # openpyxl warns of styles and extensions, which hold no values.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            for sheet in book.worksheets:
                rows = _filled_rows(sheet, path, name)
                if not (head := list(islice(rows, HEADER_LINES))):
                    continue
                texts = [["" if c is None else str(c).strip() for c in cells] for _, cells in head]
                at = next((i for i, row in enumerate(texts) if is_header(row)), 0)
                yield Sheet(sheet.title, texts[at], _named(texts[at], chain(head[at + 1 :], rows)))


def _named(header: list[str], rows: Iterator[tuple[int, list[Any]]]) -> Iterator[TableRow]:
    names = unique_names(header)
    return (TableRow(line, named_row(names, cells)) for line, cells in rows)


def _filled_rows(sheet: Any, path: Path, name: str) -> Iterator[tuple[int, list[Any]]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Many programs state a wrong size, and rows past it would be lost.
    with office_file(path, name, "Excel", "xl/"), warnings.catch_warnings(action="ignore"):
        for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = [unescape(c) if isinstance(c, str) else plain_value(c) for c in row]
            if any(cell is not None and str(cell).strip() for cell in cells):
                yield line, cells


def plain_value(value: Any) -> Any:
    """A typed cell as something that JSON can hold. A date becomes its ISO form."""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, float):
        return None if value != value else int(value) if value.is_integer() else value
    if isinstance(value, dict):
        return {str(key): plain_value(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain_value, value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    is_plain = value is None or isinstance(value, str | int)
    return value if is_plain else str(value)
