"""Streaming writers for CSV, JSON Lines and Excel. In none of them does a cell run as a formula."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.formats.json_lines import whole_text

AddRow = Callable[[Sequence[Any]], object]

EXCEL_ROWS = 1_048_576
EXCEL_CELL = 32_767
_EXCEL_EXACT_BELOW = 10**15
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"\s*[+-]?[.,]?\d[\d.,]*(?:[eE][+-]?\d+)?%?\s*")


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def csv_cell(value: Any) -> Any:
    if type(value) in (int, float):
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
    encode = json.JSONEncoder(ensure_ascii=False).encode

    def add(row: Sequence[Any]) -> None:
        line = encode(dict(zip(columns, row, strict=True)))
        for separator in "\x85\u2028\u2029":  # Some readers end a line at these.
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        file.write(line + "\n")

    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        yield add


@contextmanager
def _excel(path: Path, columns: Sequence[str]) -> Iterator[AddRow]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    try:
        with Workbook(path, {"constant_memory": True, "use_zip64": True}) as book:
            yield _Sheets(book, columns).add
    except FileCreateError as problem:
        raise problem.args[0] from None  # The system's own error, such as a full disk.


class _Sheets:
    """Rows in a workbook, going on to a new sheet when one is full."""

    def __init__(self, book: Any, columns: Sequence[str]) -> None:
        self.book, self.columns = book, columns
        self.bold = book.add_format({"bold": True})
        self._new_sheet()

    def add(self, row: Sequence[Any]) -> None:
        if self.next_row == EXCEL_ROWS:
            self._new_sheet()
        for column, value in enumerate(row):
            if type(value) in (int, float) and abs(value) < _EXCEL_EXACT_BELOW:
                self.sheet.write_number(self.next_row, column, value)
            elif isinstance(value, bool):
                self.sheet.write_boolean(self.next_row, column, value)
            elif text := as_text(value):
                check_excel_cell(len(text), row[0], self.columns[column])
                self._write_text(column, text)
        self.next_row += 1

    def _new_sheet(self) -> None:
        self.sheet, self.next_row = self.book.add_worksheet(), 0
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
