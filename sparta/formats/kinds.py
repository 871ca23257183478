"""Tells the kinds of data file apart by their content."""

import re
from collections.abc import Iterator
from enum import Enum
from pathlib import Path

from sparta.formats import case, conll
from sparta.formats.json_lines import parse_line
from sparta.formats.lines import Report, at, numbered_lines, quoted, refuse
from sparta.formats.shards import is_corpus

_JSON_LIST = (
    "this is one JSON list, and the task's files have one object a line. "
    'With pandas, save it with to_json(orient="records", lines=True).'
)


class FileKind(Enum):
    CASE = "CASE words"
    CONLL = "CoNLL words"
    DOCUMENTS = "documents"
    SENTENCES = "sentences"
    PREDICTIONS = "predictions"

    @property
    def text_field(self) -> str | None:
        """The key of a row's text, in the kinds that have such rows."""
        return {FileKind.DOCUMENTS: "text", FileKind.SENTENCES: "sentence"}.get(self)


def kind_of(path: Path, encoding: str = "utf-8") -> FileKind:
    if is_corpus(path):
        return FileKind.DOCUMENTS
    is_columns = False
    for number, raw in numbered_lines(path, encoding):
        line = raw.strip(" \t\n")
        if not line:
            continue
        if not is_columns:
            if "\0" in line:
                refuse(f"{path} is not {encoding} text. If it is UTF-16, add --encoding utf-16-le.")
            if re.match(r"\[\s*(\{|$)", line):
                refuse(at(path, number, _JSON_LIST))
            if re.match(r'\{\s*"', line) or path.suffix.lower() in (".json", ".jsonl"):
                return _kind_of_row(path, number, line)
            is_columns = True
        if line.startswith(case.START):
            return FileKind.CASE
        if line.startswith(conll.DOCSTART):
            return FileKind.CONLL
    if not is_columns:
        refuse(f"{path} is empty. Give a file with at least one document.")
    if not any(
        re.search(r"\s(O|[BIES]-\S+)\s*$", raw) for _, raw in numbered_lines(path, encoding)
    ):
        refuse(
            f"{path} is not a data file: it has no {case.START} line, no column of tags and no "
            "JSON rows. For raw news, use `sparta extract`."
        )
    return FileKind.CONLL


def _kind_of_row(path: Path, number: int, line: str) -> FileKind:
    _, fields, fault = parse_line(number, line)
    if fault:
        refuse(at(path, number, fault))
    if "sentence" in fields:
        return FileKind.SENTENCES
    if "text" in fields:
        return FileKind.DOCUMENTS
    if "prediction" in fields:
        return FileKind.PREDICTIONS
    if "sentences" in fields and "sentence_no" in fields:
        refuse(f"{path} is a file of subtask 3 (coreference). sparta does subtasks 1, 2 and 4.")
    wanted = '"text" (subtask 1), "sentence" (subtask 2) or "prediction" (a submission)'
    refuse(at(path, number, f"this row has the fields {quoted(list(fields))}. It needs {wanted}."))


def data_kind_of(path: Path, encoding: str = "utf-8") -> FileKind:
    """The kind of a file that must have text."""
    if (kind := kind_of(path, encoding)) is FileKind.PREDICTIONS:
        refuse(f"{path} holds predictions and no text. Give the gold, training or test file here.")
    return kind


def blocks_of(
    path: Path, kind: FileKind, encoding: str = "utf-8", report: Report = refuse
) -> Iterator[case.Block]:
    return (conll if kind is FileKind.CONLL else case).read_blocks(path, encoding, report)
