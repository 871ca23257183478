"""The JSON Lines files of subtasks 1 and 2: training, test and submission rows."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparta.formats.lines import Report, at, numbered_lines, quoted, refuse
from sparta.languages import known_or_as_typed

TEXT_FIELDS = {1: "text", 2: "sentence"}
_LABELS = {0: 0, 1: 1, "0": 0, "1": 1}


@dataclass(slots=True)
class Row:
    line: int
    id: int | str | None
    text: str
    label: int | None
    """The gold label, or in a submission the prediction."""
    lang: str | None = None
    origin: str | None = None
    split: str | None = None
    """These three are in the rows of a corpus."""


def parse_object(line: str) -> dict[str, Any]:
    """One line's JSON object, or a ValueError that gives the cause."""
    try:
        value = json.loads(line.lstrip("\ufeff"), strict=False)
    except json.JSONDecodeError as problem:
        cause = f"not valid JSON ({problem.msg}, column {problem.pos + 1})"
    except RecursionError:
        cause = "nested too deeply"
    else:
        if isinstance(value, dict):
            return value
        cause = "not a JSON object"
    raise ValueError(f"{cause}. Write one whole object on each line, with no list around them.")


def read_rows(
    path: Path,
    subtask: int | None,
    encoding: str = "utf-8",
    report: Report = refuse,
    *,
    joinable: bool = False,
) -> Iterator[Row]:
    """The rows of a data file or, with no subtask, of a submission.

    `joinable` asks for what scoring needs: an id on every row, and no id twice.
    """
    first: Row | None = None
    id_lines: dict[int | str | None, int] = {}
    for number, line in numbered_lines(path, encoding):
        if line.isspace():
            continue
        try:
            row = _row(number, parse_object(line), subtask)
            first = first or row
            if (row.label is None) != (first.label is None):
                has, other = ("no", "one") if row.label is None else ("a", "none")
                raise ValueError(
                    f'this row has {has} "label", but line {first.line} has {other}. '
                    "Label every row or none."
                )
            if joinable and row.id is None:
                raise ValueError('this row has no "id". Predictions are matched by id, so add one.')
            if joinable and id_lines.setdefault(row.id, number) != number:
                raise ValueError(
                    f"the id {quoted(row.id)} is also on line {id_lines[row.id]}. "
                    "Predictions are matched by id, so give each row its own."
                )
        except ValueError as cause:
            fault = at(path, number, str(cause))
        else:
            yield row
            continue
        report(fault)


def _row(line: int, fields: dict[str, Any], subtask: int | None) -> Row:
    identifier = fields.get("id")
    if identifier is not None and type(identifier) not in (int, str):
        raise ValueError(f"the id {quoted(identifier)} must be a whole number or a string.")
    name = "prediction" if subtask is None and "prediction" in fields else "label"
    label = fields.get(name)
    if label is not None and (isinstance(label, list | dict) or label not in _LABELS):
        raise ValueError(f'"{name}" is {quoted(label)}. It must be 0 or 1.')
    if subtask is None:
        if label is None:
            raise ValueError('this row has no "prediction". Give each row 0 or 1.')
        return Row(line, identifier, "", _LABELS[label])
    text = fields.get(TEXT_FIELDS[subtask])
    if not isinstance(text, str):
        raise ValueError(f'"{TEXT_FIELDS[subtask]}" is missing or is not a string. Add the text.')
    if not text.isascii():
        # Text that was cut off inside an emoji ends in half a surrogate pair.
        text = text.encode("utf-8", "replace").decode()
    lang, origin, split = (
        str(fields.get(key) or "") or None for key in ("lang", "origin", "split")
    )
    label = None if label is None else _LABELS[label]
    return Row(line, identifier, text, label, lang and known_or_as_typed(lang), origin, split)
