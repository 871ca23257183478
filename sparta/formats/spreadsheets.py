"""CSV and TSV files, as spreadsheets and scripts save them."""

import csv
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple, TextIO

from sparta.errors import InputError

_DELIMITERS = ",;\t|"
_HEADER_LINES = 30
# A spreadsheet with one column quotes only its own delimiter, and we cannot tell which that is.
_ONE_COLUMN = "\x1f"


class TableRow(NamedTuple):
    line: int
    cells: dict[str, str]
    """By column. A repeated or missing name gets the column's number."""
    fault: str | None = None


def read_table(
    file: TextIO, name: str, is_header: Callable[[list[str]], object]
) -> tuple[list[str], Iterator[TableRow]]:
    """The header, and the rows that are not blank. `is_header` knows the names to look for."""
    csv.field_size_limit(min(sys.maxsize, 2**31 - 1))
    head = list(islice(file, _HEADER_LINES))
    if not any(line.strip() for line in head):
        raise InputError(f"{name} has no header row. Put the columns' names on its first line.")
    delimiter, header, header_end = _find_header(head, is_header)
    names = [f"{n}_{at + 1}" if n and n in header[:at] else n for at, n in enumerate(header)]
    rows = _rows(chain(head[header_end:], file), delimiter, len(header), header_end, name)
    filled = ((line, cells) for line, cells in rows if cells is None or "".join(cells).strip())
    return header, (_row(line, names, cells) for line, cells in filled)


def _row(line: int, names: list[str], cells: list[str] | None) -> TableRow:
    if cells is None:
        return TableRow(line, {}, 'a quote inside a quoted cell is not doubled ("").')
    named = {
        name or f"column_{number}": cell
        for number, (name, cell) in enumerate(zip_longest(names, cells, fillvalue=""), 1)
        if name or cell.strip()
    }
    fault = (
        f"{len(cells)} cells under a header of {len(names)}. "
        "Put quotes around text that holds the delimiter."
    )
    return TableRow(line, named, fault if "".join(cells[len(names) :]).strip() else None)


def _find_header(
    head: list[str], is_header: Callable[[list[str]], object]
) -> tuple[str, list[str], int]:
    """The delimiter, the header and its last line. Title rows, of one cell, are passed over."""
    readings = []
    for delimiter in _DELIMITERS:
        reader = csv.reader(head, delimiter=delimiter)
        for row in reader:
            header = [cell.strip() for cell in row]
            if is_header(header) or sum(map(bool, header)) > 1:
                readings.append(
                    (delimiter if len(row) > 1 else _ONE_COLUMN, header, reader.line_num)
                )
                break
    first_line = next(line for line in head if line.strip())
    return min(
        readings,
        key=lambda found: (not is_header(found[1]), found[2], -len(found[1])),
        default=(_ONE_COLUMN, [first_line.strip()], 1),
    )


def _rows(
    lines: Iterable[str], delimiter: str, width: int, lines_before: int, name: str
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with its first line's number. A line with broken quotes gives None."""
    latest = ""

    def remembered() -> Iterator[str]:
        nonlocal latest
        for latest in lines:  # noqa: UP028
            yield latest

    reader = csv.reader(remembered(), delimiter=delimiter, strict=True)
    while True:
        first = lines_before + reader.line_num + 1
        try:
            yield first, next(reader)
        except StopIteration:
            return
        except csv.Error:
            if lines_before + reader.line_num > first:
                raise InputError(
                    f"{name}, line {first}: a quote opens a cell and is never properly closed, so "
                    'the rows after it cannot be told apart. Close it, and write "" for a quote '
                    "inside a cell."
                ) from None
            # Scripts write TSV without quoting, and an article may well open with a quotation.
            cells = latest.rstrip("\r\n").split(delimiter)
            is_plain = delimiter in ("\t", _ONE_COLUMN) and len(cells) == width
            yield first, cells if is_plain else None
