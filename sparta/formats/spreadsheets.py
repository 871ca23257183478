"""CSV and TSV files, as spreadsheets and scripts save them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple, TextIO

from sparta.errors import InputError
from sparta.formats.lines import LONGEST_LINE, bounded_lines

_DELIMITERS = ",;\t|"
HEADER_LINES = 30
_MOST_COLUMNS = 16_384
# A spreadsheet with one column quotes only its own delimiter, and we cannot tell which that is.
_ONE_COLUMN = "\x1f"


class TableRow(NamedTuple):
    line: int
    cells: dict[str, Any]
    """By column. A repeated or missing name gets the column's number."""
    fault: str | None = None


def read_table(
    file: TextIO, name: str, is_header: Callable[[list[str]], object]
) -> tuple[list[str], Iterator[TableRow]]:
    """The header, and the rows that are not blank. `is_header` knows the names to look for."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    lines = bounded_lines(file, name)
    head = list(islice(lines, HEADER_LINES))
    if not any(line.strip() for line in head):
        raise InputError(f"{name} has no header row. Put the columns' names on its first line.")
    try:
        delimiter, header, header_end = _find_header(head, is_header)
    except csv.Error:
        raise InputError(f"{name} has a cell of over {LONGEST_LINE:,} characters.") from None
    if len(header) > _MOST_COLUMNS:
        raise InputError(f"{name} has over {_MOST_COLUMNS:,} columns.")
    # People who type "id, text" also put a space before each value.
    is_spaced = delimiter != "\t" and head[header_end - 1].count(f"{delimiter} ") == len(header) - 1
    dialect = {"delimiter": delimiter, "skipinitialspace": is_spaced and len(header) > 1}
    rows = _rows(chain(head[header_end:], lines), dialect, len(header), header_end, name)
    # A table that was pasted from Markdown ends in a fence.
    filled = (row for row in rows if row[1] is None or "".join(row[1]).strip() not in ("", "```"))
    names = unique_names(header)
    return header, (_row(line, names, cells) for line, cells in filled)


def unique_names(header: list[str]) -> list[str]:
    first = {name: at for at, name in reversed(list(enumerate(header)))}
    return [f"{n}_{at + 1}" if n and first[n] != at else n for at, n in enumerate(header)]


def named_row(names: list[str], cells: list[Any]) -> dict[str, Any]:
    return {
        name or f"column_{number}": "" if cell is None else cell
        for number, (name, cell) in enumerate(zip_longest(names, cells), 1)
        if name or (cell is not None and str(cell).strip())
    }


def _row(line: int, names: list[str], cells: list[str] | None) -> TableRow:
    if cells is None:
        return TableRow(line, {}, 'a quote inside a quoted cell is not doubled ("").')
    fault = (
        f"{len(cells)} cells under a header of {len(names)}. "
        "Put quotes around text that holds the delimiter."
    )
    named = named_row(names, cells[: len(names)])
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
    lines: Iterable[str], dialect: dict[str, Any], width: int, lines_before: int, name: str
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with its first line's number. A line with broken quotes gives None."""
    own: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            own.append(line)
            yield line

    reader, delimiter = csv.reader(remembered(), strict=True, **dialect), dialect["delimiter"]
    while True:
        first = lines_before + reader.line_num + 1
        own.clear()
        try:
            cells = next(reader, None)
        except csv.Error:
            if len(own) > 1:
                raise InputError(
                    f"{name}, line {first}: a quote opens a cell and is not properly closed within "
                    f"{LONGEST_LINE:,} characters, so the rows after it cannot be told apart. "
                    'Close it, and write "" for a quote inside a cell.'
                ) from None
            # Scripts write TSV without quoting, and an article may well open with a quotation.
            cells = own[0].rstrip("\r\n").split(delimiter)
            is_plain = delimiter in ("\t", _ONE_COLUMN) and len(cells) == width
            yield first, cells if is_plain else None
            continue
        if cells is None:
            return
        if len(own) > 1 and _are_rows(own, delimiter, width):
            raise InputError(
                f"{name}, line {first}: a quote opens a cell here and closes on line "
                f"{first + len(own) - 1}, but the lines between look like rows of their own. "
                'Put each such cell in quotes, and write "" for a quote inside it.'
            )
        yield first, cells


def _are_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether two stray quotes made these lines into one row."""
    lines = [line for line in lines if line.strip("\r\n")]
    if delimiter == "\t":
        is_full = all(line.count("\t") == width - 1 for line in lines)
        return is_full and not all(line.startswith("\t") for line in lines[1:])
    # Prose has commas too, so there the sign is a run of numbered rows.
    numbered = re.compile(rf"(\d{{1,9}}){re.escape(delimiter)}(?!\d{{3}}\b)")
    numbers = [int(found[1]) if (found := numbered.match(line)) else -1 for line in lines]
    return numbers[0] >= 0 and numbers == list(range(numbers[0], numbers[0] + len(lines)))
