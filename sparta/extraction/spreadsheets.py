"""Articles from CSV and TSV files, as spreadsheets save them."""

import csv
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import TextIO

from sparta.errors import InputError
from sparta.extraction.article import Article
from sparta.extraction.columns import Columns, article_of

_DELIMITERS = ",;\t|"
_HEADER_LINES = 30
# A spreadsheet with one column quotes only its own delimiter, and we cannot tell which that is.
_ONE_COLUMN = "\x1f"


def read_table(file: TextIO, name: str, columns: Columns) -> Iterator[Article]:
    csv.field_size_limit(min(sys.maxsize, 2**31 - 1))
    head = list(islice(file, _HEADER_LINES))
    if not any(line.strip() for line in head):
        raise InputError(f"{name} has no header row. Put the columns' names on its first line.")
    delimiter, header, header_end = _find_header(head, columns)
    text, id = columns.resolve(header, name)
    header = _distinct(header)
    lines = chain(head[header_end:], file)
    for line, cells in _rows(lines, delimiter, len(header), header_end, name):
        position = f"{name}:{line}"
        if cells is None:
            yield Article(position, problem='A quote inside a quoted cell is not doubled ("").')
        elif any(cell.strip() for cell in cells):
            yield _article(header, cells, text, id, position)


def _article(
    header: list[str], cells: list[str], text: str, id: str | None, position: str
) -> Article:
    record = {
        name or f"column_{number}": cell
        for number, (name, cell) in enumerate(zip_longest(header, cells, fillvalue=""), 1)
        if name or cell.strip()
    }
    article = article_of(record, text, id, position)
    if any(cell.strip() for cell in cells[len(header) :]):
        return Article(
            article.id,
            problem=f"{position} has {len(cells)} cells under a header of {len(header)}. "
            "Put quotes around text that holds the delimiter.",
        )
    return article


def _find_header(head: list[str], columns: Columns) -> tuple[str, list[str], int]:
    """The delimiter, the header and its last line. Title rows, of one cell, are passed over."""
    readings = []
    for delimiter in _DELIMITERS:
        reader = csv.reader(head, delimiter=delimiter)
        for row in reader:
            header = [cell.strip() for cell in row]
            if columns.text_candidates(header) or sum(map(bool, header)) > 1:
                readings.append(
                    (delimiter if len(row) > 1 else _ONE_COLUMN, header, reader.line_num)
                )
                break
    first_line = next(line for line in head if line.strip())
    return min(
        readings,
        key=lambda found: (not columns.text_candidates(found[1]), found[2], -len(found[1])),
        default=(_ONE_COLUMN, [first_line.strip()], 1),
    )


def _distinct(header: list[str]) -> list[str]:
    return [
        f"{name}_{index + 1}" if name and name in header[:index] else name
        for index, name in enumerate(header)
    ]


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
