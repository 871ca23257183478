"""Streaming writers for CSV, JSON Lines and Excel. In none of them does a cell run as a formula."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.formats.json_lines import whole_text
from sparta.runtime.progress import say
from sparta.runtime.storage import atomic_path

AddRow = Callable[[Sequence[Any]], object]

EXCEL_ROWS = 1_048_576
EXCEL_CELL = 32_767
_EXCEL_EXACT_BELOW = 10**15
_EXCEL_FIRST_DAY = date(1900, 3, 1)
_CUT = " [cut short: --format csv gives all of it]"
_encode = json.JSONEncoder(ensure_ascii=False, default=date.isoformat).encode
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"\s*[+-]?[.,]?\d[\d.,]*(?:[eE][+-]?\d+)?%?\s*")


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return value.isoformat() if isinstance(value, date) else _encode(value)


def csv_cell(value: Any) -> Any:
    if value is None or type(value) in (int, float, date):
        return value
    if type(value) is str and value[:1].isalnum():  # Most cells, and the pattern is slow.
        return value
    text = as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


@contextmanager
def _csv(path: Path, columns: Sequence[str]) -> Iterator[AddRow]:
    # Without the byte-order mark, Excel garbles every accent.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(csv_cell, columns))
        yield lambda row: writer.writerow(map(csv_cell, row))


@contextmanager
def _json_lines(path: Path, columns: Sequence[str]) -> Iterator[AddRow]:
    def add(row: Sequence[Any]) -> None:
        line = _encode(dict(zip(columns, row, strict=True)))
        for separator in "\x85\u2028\u2029":  # Some readers end a line at these.
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        file.write(line + "\n")

    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        yield add


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    try:
        with Workbook(path, {"constant_memory": True, "use_zip64": True}) as book:
            yield book
    except FileCreateError as problem:
        raise problem.args[0] from None  # The system's own error, such as a full disk.


@contextmanager
def _excel(path: Path, columns: Sequence[str]) -> Iterator[AddRow]:
    with _workbook(path) as book, closing(_Sheets(book, columns)) as sheets:
        yield sheets.add


class _Sheets:
    """Rows in a workbook, going on to a new sheet when one is full."""

    def __init__(
        self, book: Any, columns: Sequence[str], name: str = "", cuts_long_cells: bool = False
    ) -> None:
        self.book, self.columns, self.name = book, columns, name
        self.cuts_long_cells, self.sheets = cuts_long_cells, 0
        self.bold = book.add_format({"bold": True})
        self.day = book.add_format({"num_format": "yyyy-mm-dd"})
        self._new_sheet()

    def add(self, row: Sequence[Any]) -> None:
        if self.next_row == EXCEL_ROWS:
            self.close()
            self._new_sheet()
        for column, value in enumerate(row):
            if value is None:
                continue
            if type(value) in (int, float) and abs(value) < _EXCEL_EXACT_BELOW:
                self.sheet.write_number(self.next_row, column, value)
            elif isinstance(value, bool):
                self.sheet.write_boolean(self.next_row, column, value)
            elif type(value) is date and value >= _EXCEL_FIRST_DAY:
                self.sheet.write_datetime(self.next_row, column, value, self.day)
            elif text := as_text(value):
                if self.cuts_long_cells and len(text) > EXCEL_CELL:
                    say(f"Warning: Excel cannot hold all the {self.columns[column]} of {row[0]}.")
                    text = text[: EXCEL_CELL - len(_CUT)] + _CUT
                check_excel_cell(len(text), row[0], self.columns[column])
                self._write_text(column, text)
        self.next_row += 1

    def close(self) -> None:
        self.sheet.autofilter(0, 0, self.next_row - 1, len(self.columns) - 1)

    def _new_sheet(self) -> None:
        self.sheets += 1
        name = self.name and self.name + f" {self.sheets}" * (self.sheets > 1)
        self.sheet, self.next_row = self.book.add_worksheet(name or None), 0
        self.sheet.freeze_panes(1, 0)
        self.sheet.set_row(0, None, self.bold)
        for column, name in enumerate(self.columns):
            self.sheet.set_column(column, column, {"evidence": 90, "text": 40}.get(name, 16))
            self._write_text(column, name)
        self.next_row = 1

    def _write_text(self, column: int, text: str) -> None:
        text = whole_text(text)
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup and copy it into the sheet unescaped.
            self.sheet.write_rich_string(self.next_row, column, text[0], text[1], text[2:])
        else:
            self.sheet.write_string(self.next_row, column, text)


def check_excel_cell(length: int, id: Any, column: str) -> None:
    if length > EXCEL_CELL:
        raise InputError(
            f"Article {id!r} has {length:,} characters for the column {column!r}, and an Excel "
            f"cell holds {EXCEL_CELL:,}. Use --format csv or --format jsonl."
        )


WRITERS: dict[str, Callable[[Path, Sequence[str]], AbstractContextManager[AddRow]]] = {
    "csv": _csv,
    "jsonl": _json_lines,
    "xlsx": _excel,
}


class Tables:
    """Several tables in a folder, each in several formats. In Excel they share one workbook."""

    def __init__(self, stack: ExitStack, out: Path, formats: Sequence[str], workbook: str) -> None:
        self._stack, self._out, self._formats = stack, out, formats
        self.files: list[str] = []
        if "xlsx" in formats:
            self._book = stack.enter_context(_workbook(self._draft(workbook)))

    def open(
        self,
        name: str,
        columns: Sequence[str],
        *,
        has_own_workbook: bool = False,
        cuts_long_cells: bool = False,
    ) -> AddRow:
        """A cell that is too long for Excel is refused, or else cut with a mark and a warning."""
        writers = [
            self._stack.enter_context(WRITERS[format](self._draft(f"{name}.{format}"), columns))
            for format in self._formats
            if format != "xlsx" or has_own_workbook
        ]
        if "xlsx" in self._formats:
            sheets = _Sheets(self._book, columns, name, cuts_long_cells)
            writers.append(self._stack.enter_context(closing(sheets)).add)
        return lambda row: [write(row) for write in writers]

    def _draft(self, name: str) -> Path:
        self.files.append(name)
        return self._stack.enter_context(atomic_path(self._out / name))


@contextmanager
def open_tables(out: Path, formats: Sequence[str], workbook: str) -> Iterator[Tables]:
    """No file appears before the block has ended well."""
    with ExitStack() as stack:
        yield Tables(stack, out, formats, workbook)
