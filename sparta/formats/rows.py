"""The JSON Lines files of the classification subtasks: training, test and submission rows."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from sparta.document import Document
from sparta.formats.json_lines import Object, json_rows, whole_number, whole_text
from sparta.formats.lines import Report, at, open_text, quoted, refuse
from sparta.formats.parquet import is_parquet, parquet_rows
from sparta.languages import known_or_as_typed

CLASSES: dict[Any, int] = {0: 0, 1: 1, "0": 0, "1": 1}


def rows_in(path: Path, encoding: str, report: Report = refuse) -> Iterator[tuple[int, Object]]:
    """The objects of a data file in JSON Lines, one JSON list or Parquet, each with its place."""
    with ExitStack() as stack:
        if is_parquet(path):
            rows = parquet_rows(path, str(path))
        else:
            rows = json_rows(stack.enter_context(open_text(path, encoding)), path)
        for number, fields, fault in rows:
            if fault:
                report(at(path, number, fault))
            else:
                yield number, fields


def read_rows(
    path: Path,
    text_field: str | None,
    encoding: str = "utf-8",
    report: Report = refuse,
) -> Iterator[tuple[int, Document]]:
    """Each row's line and its unsplit document. A submission's rows have no text field."""
    first: tuple[int, bool] | None = None
    for number, fields in rows_in(path, encoding, report):
        try:
            row = document_of_row(fields, text_field)
            first_line, is_labelled = first = first or (number, row.label is not None)
            if (row.label is not None) != is_labelled:
                has, other = ("no", "one") if is_labelled else ("a", "none")
                raise ValueError(
                    f'this row has {has} "label", but line {first_line} has {other}. '
                    "Label every row or none."
                )
        except ValueError as cause:
            fault = at(path, number, str(cause))
        else:
            yield number, row
            continue
        report(fault)


def with_own_ids(
    rows: Iterable[tuple[int, Document]], path: Path, report: Report = refuse
) -> Iterator[tuple[int, Document]]:
    """Scoring needs an id on every row, and no id twice."""
    lines: dict[int | str | None, int] = {}
    for line, row in rows:
        if type(row.id) not in (int, str):
            report(
                at(path, line, 'this row has no "id". Predictions are matched by id, so add one.')
            )
        elif lines.setdefault(row.id, line) != line:
            cause = f"the id {quoted(row.id)} is also on line {lines[row.id]}."
            report(
                at(path, line, f"{cause} Predictions are matched by id, so give each row its own.")
            )
        else:
            yield line, row


def document_of_row(fields: Object, text_field: str | None) -> Document:
    """Raises a ValueError with the cause. `lang`, `origin` and `split` are in a corpus's rows."""
    identifier = whole_number(fields.get("id"))
    if identifier is not None and type(identifier) not in (int, str):
        raise ValueError(f"the id {quoted(identifier)} must be a whole number or a string.")
    name = "prediction" if text_field is None and "prediction" in fields else "label"
    label = fields.get(name)
    if label is not None and (isinstance(label, list | dict) or label not in CLASSES):
        raise ValueError(f'"{name}" is {quoted(label)}. It must be 0 or 1.')
    if text_field is None:
        if label is None:
            raise ValueError('this row has no "prediction". Give each row 0 or 1.')
        return Document(label=CLASSES[label], id=identifier)
    if not isinstance(text := fields.get(text_field), str):
        raise ValueError(f'"{text_field}" is missing or is not a string. Add the text.')
    lang, origin = fields.get("lang"), fields.get("origin")
    own = ("id", "label", "lang", "origin", text_field)
    return Document(
        label=None if label is None else CLASSES[label],
        id=identifier,
        lang=known_or_as_typed(str(lang)) if lang else None,
        text=whole_text(text),
        origin=str(origin) if origin else None,
        meta={key: value for key, value in fields.items() if key not in own and value is not None},
    )
