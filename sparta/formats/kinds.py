"""Tells the kinds of data file apart by their content."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from pathlib import Path

from sparta.errors import InputError
from sparta.formats import annotations, case, conll
from sparta.formats.clusters import PREDICTED, has_numbered_sentences
from sparta.formats.json_lines import Object
from sparta.formats.label_studio import is_task
from sparta.formats.lines import Note, Report, at, numbered_lines, open_text, quoted, refuse
from sparta.formats.notes import Oddities
from sparta.formats.parquet import is_parquet
from sparta.formats.rows import CLASSES, rows_in
from sparta.formats.shards import is_corpus
from sparta.formats.word_lists import word_list_keys

_MAY_HAVE_SPANS = re.compile(r'\[\s*\d+\s*,\s*\d+\s*,\s*"|"start(?:_offset)?"\s*:')
_OFFICE_SUFFIXES = (".docx", ".xlsx", ".xlsm")
_RAW_SUFFIXES = (".html", ".htm", ".xml", ".csv")


class NotLabelled(InputError):
    """The file may be raw news."""


class FileKind(Enum):
    """The values of the kinds that have words are the names that `convert --to` takes."""

    CASE = "case"
    CONLL = "conll"
    SPAN_ROWS = "jsonl"
    DOCCANO = "doccano"
    LABEL_STUDIO = "label-studio"
    WORD_LISTS = "words"
    DOCUMENTS = "documents"
    SENTENCES = "sentences"
    PREDICTIONS = "predictions"
    CLUSTERS = "clusters"
    PREDICTED_CLUSTERS = "predicted clusters"

    @property
    def text_field(self) -> str | None:
        """The key of a row's text, in the kinds that have such rows."""
        return {FileKind.DOCUMENTS: "text", FileKind.SENTENCES: "sentence"}.get(self)


COLUMN_KINDS = (FileKind.CASE, FileKind.CONLL)
TOOL_KINDS = (FileKind.SPAN_ROWS, FileKind.DOCCANO, FileKind.LABEL_STUDIO, FileKind.WORD_LISTS)
ANSWER_KINDS = (FileKind.PREDICTIONS, FileKind.PREDICTED_CLUSTERS)
WORD_KINDS = (*COLUMN_KINDS, *TOOL_KINDS)


def kind_of(path: Path, encoding: str = "utf-8") -> FileKind:
    if path.is_dir():
        return FileKind.DOCUMENTS
    about = path.stat() if path.exists() else None
    return _kind_of(path, encoding, about and (about.st_ino, about.st_size, about.st_ctime_ns))


@lru_cache(maxsize=4096)
def _kind_of(path: Path, encoding: str, version: object) -> FileKind:
    """Finding it may take a pass over the file, so it is kept for each `version` of the file."""
    if is_parquet(path):
        return _kind_of_rows(path, encoding)
    if path.suffix.lower() not in _OFFICE_SUFFIXES:
        with open_text(path, encoding) as file:
            opening = file.read(1 << 16).lstrip()
        if "\0" in opening.partition("\n")[0]:
            refuse(f"{path} is not {encoding} text. If it is UTF-16, add --encoding utf-16-le.")
        if not opening:
            refuse(f"{path} is empty. Give a file with at least one document.")
        is_named_json = is_corpus(path) or path.suffix.lower() in (".json", ".jsonl")
        if is_named_json or re.match(r'[\[\s]*\{\s*"|[\[\s]+"[^\n]*",\s*\{', opening):
            return _kind_of_rows(path, encoding)
        has_tags = False
        for _, line in numbered_lines(path, encoding):
            if line.lstrip(" \t").startswith((case.START, conll.DOCSTART)):
                return FileKind.CASE if case.START in line else FileKind.CONLL
            has_tags = has_tags or conll.has_tags(line[-200:])
        if has_tags and path.suffix.lower() not in _RAW_SUFFIXES:
            return FileKind.CONLL
    raise NotLabelled(
        f"{path} is not a data file: it has no {case.START} line, no column of tags and no "
        "JSON rows. For raw news, use `sparta extract`."
    )


def _kind_of_rows(path: Path, encoding: str) -> FileKind:
    number, first = next(rows_in(path, encoding), (1, {}))
    if kind := tool_kind_of(first):
        return kind
    if "text" in first and _may_have_spans(path, encoding):
        rows = rows_in(path, encoding, lambda _: None)
        if kind := next(filter(None, (tool_kind_of(row) for _, row in rows)), None):
            return kind
    if "sentence" in first:
        return FileKind.SENTENCES
    if "text" in first or is_corpus(path):
        return FileKind.DOCUMENTS
    if PREDICTED in first:
        return FileKind.PREDICTED_CLUSTERS
    if "prediction" in first:
        return FileKind.PREDICTIONS
    if has_numbered_sentences(first):
        return FileKind.CLUSTERS
    wanted = '"text", "sentence", "tokens" or, in a submission, "prediction"'
    raise NotLabelled(at(path, number, f"this row has {quoted(list(first))}. It needs {wanted}."))


def tool_kind_of(row: Object) -> FileKind | None:
    """The kind of a row that an annotation tool wrote."""
    if is_task(row):
        return FileKind.LABEL_STUDIO
    if word_list_keys(row):
        return FileKind.WORD_LISTS
    keys = annotations.span_keys(row) if "text" in row or "data" in row else []
    # Beside a class, an empty list says too little. It may be a column of something else.
    is_class = not isinstance(label := row.get("label"), list | dict) and label in CLASSES
    if not keys or (is_class and not row[keys[0]] and keys[0] != "spans"):
        return None
    if "annotation_id" in row:
        return FileKind.LABEL_STUDIO
    return FileKind.SPAN_ROWS if keys[0] in ("spans", "ents") else FileKind.DOCCANO


def _may_have_spans(path: Path, encoding: str) -> bool:
    if is_parquet(path):
        return True
    with open_text(path, encoding) as file:
        return any(map(_MAY_HAVE_SPANS.search, iter(lambda: file.read(1 << 24), "")))


def data_kind_of(path: Path, encoding: str = "utf-8") -> FileKind:
    """The kind of a file that must have text."""
    if (kind := kind_of(path, encoding)) in ANSWER_KINDS:
        refuse(f"{path} holds predictions and no text. Give the gold, training or test file here.")
    return kind


def blocks_of(
    path: Path, encoding: str = "utf-8", report: Report = refuse, note: Note | None = None
) -> Iterator[case.Block]:
    """The documents of a file with words. Without `note`, what changed in reading is said."""
    if (kind := kind_of(path, encoding)) in COLUMN_KINDS:
        yield from (conll if kind is FileKind.CONLL else case).read_blocks(path, encoding, report)
        return
    oddities = Oddities(path)
    yield from annotations.read_blocks(path, encoding, report, note or oddities.note)
    oddities.say()
