"""A filled workbook, opened: its sample, its coder's name and its rows."""

import base64
import zlib
from pathlib import Path
from typing import NamedTuple

from sparta.coding.instructions import NAME
from sparta.coding.sample import CoderCopy
from sparta.coding.workbook import NOTE, PROTEST, RECORD_HEADER, columns_of
from sparta.errors import InputError
from sparta.formats.packed import LARGEST_UNPACKED
from sparta.formats.workbooks import read_sheets
from sparta.runtime.records import parse_record


class FilledRow(NamedTuple):
    line: int
    cells: dict[str, str]
    """Only those that hold something."""


class FilledWorkbook(NamedTuple):
    path: Path
    copy: CoderCopy
    coder: str
    rows: list[FilledRow]


def open_filled(path: Path) -> FilledWorkbook:
    if path.suffix.lower() not in (".xlsx", ".xlsm") or not path.is_file():
        raise InputError(
            f"{path} is not an .xlsx file. Give the workbook that `sparta review` wrote, saved in "
            "Excel's format."
        )
    packed, coder, tables = "", path.stem, []
    for sheet in read_sheets(path, str(path), _is_header):
        rows = [
            FilledRow(line, {_tidy(k).lower(): t for k, v in cells.items() if (t := _tidy(v))})
            for line, cells, _ in sheet.rows
        ]
        lines = [list(row.cells.values()) for row in rows]
        if sheet.header[0] == RECORD_HEADER:
            packed = "".join(cells[0] for cells in lines)
        elif _is_header(sheet.header):
            tables.append((sheet, rows))
        else:
            coder = next((cells[1] for cells in lines if cells[0] == NAME and cells[1:]), coder)
    copy = _unpacked(packed, path)
    if len(tables) != 1:
        found = " and ".join(sheet.title for sheet, _ in tables)
        raise InputError(
            f"{path} has answers on the sheets {found}. Keep one of them."
            if tables
            else f"{path} has no sheet with the columns article and {PROTEST} at its top. "
            "If the header was sorted among the rows, move it back."
        )
    sheet, rows = tables[0]
    header = [_tidy(name).lower() for name in sheet.header]
    for name in columns_of(copy.is_blind):
        if header.count(name) != 1 and name not in ("row", "text", NOTE):
            raise InputError(
                f"{path} needs one column named {name!r} on the sheet {sheet.title}, and has "
                f"{header.count(name)}. Put the header back as it was."
            )
    return FilledWorkbook(path, copy, coder, rows)


def _is_header(names: list[str]) -> bool:
    return {"article", PROTEST} <= {_tidy(name).lower() for name in names}


def _tidy(cell: object) -> str:
    return " ".join(str(cell).split())


def _unpacked(packed: str, path: Path) -> CoderCopy:
    try:
        unpacker = zlib.decompressobj()
        content = unpacker.decompress(base64.b64decode(packed), LARGEST_UNPACKED)
        if unpacker.eof:
            return parse_record(content, CoderCopy, path)
    except InputError:
        raise
    except (ValueError, zlib.error):
        pass
    raise InputError(
        f"{path} lacks the hidden sheet that describes its sample, or that sheet is damaged. "
        "If `sparta review` wrote it, run the same command with another --out, and paste the rows "
        "of the sheet Articles into the new workbook."
    )
