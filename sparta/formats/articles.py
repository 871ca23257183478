"""Raw articles from text, JSON and tables. One that cannot be read carries its `problem`."""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import chain
from typing import Any, TextIO

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.columns import Columns
from sparta.formats.json_lines import JsonLine, json_lines, whole_text
from sparta.formats.spreadsheets import read_table

MAX_CHARACTERS = 2_000_000
EMPTY = "The text is empty."


def checked_article(id: Any, text: Any, meta: Mapping[str, Any] | None = None) -> Document:
    """An article for whatever stood where its text should be."""
    if text is None or (isinstance(text, str) and not text.strip()):
        problem = EMPTY
    elif not isinstance(text, str):
        problem = f"The text is not a string but {text!r:.40}."
    elif len(text) > MAX_CHARACTERS:
        problem = f"The text is over {MAX_CHARACTERS:,} characters long. Split it into articles."
    else:
        return Document(id=id, text=whole_text(text), meta=meta or {})
    return Document(id=id, text="", meta=meta or {}, problem=problem)


def unreadable(id: Any, problem: str) -> Document:
    return Document(id=id, text="", problem=problem)


def text_articles(file: TextIO, name: str, _: Columns) -> Iterator[Document]:
    if "\0" in (text := file.read(MAX_CHARACTERS + 1)):
        raise InputError(f"{name} is not plain text. If it is UTF-16, give --encoding utf-16.")
    yield checked_article(name, text)


def table_articles(file: TextIO, name: str, columns: Columns) -> Iterator[Document]:
    header, rows = read_table(file, name, columns.text_candidates)
    text, id = columns.resolve(header, name)
    for line, cells, fault in rows:
        article = _article(cells, text, id, f"{name}:{line}")
        yield unreadable(article.id, f"Line {line} of {name}: {fault}") if fault else article


def json_articles(file: TextIO, name: str, columns: Columns) -> Iterator[Document]:
    """Each object has its own keys, so each by itself may lack the text."""
    resolve = lru_cache(maxsize=64)(columns.resolve)
    for number, fields, fault in _objects(file, name):
        position = f"{name}:{number}"
        try:
            article = _article(fields, *resolve(tuple(fields), name), position)
        except InputError as unclear:
            article = unreadable(fields.get(columns.id or "id", position), str(unclear))
        yield unreadable(article.id, f"Line {number} of {name}: {fault}") if fault else article


def _objects(file: TextIO, name: str) -> Iterator[JsonLine]:
    """One a line, or those of one array, or one that is spread over lines."""
    lines = enumerate(file, 1)
    if not (first := next((pair for pair in lines if pair[1].strip()), None)):
        raise InputError(f"{name} is empty.")
    if not first[1].lstrip().startswith("[") and first[1].strip() != "{":
        return json_lines(chain([first], lines))
    try:
        whole = json.loads((first[1] + file.read()).encode())
    except (json.JSONDecodeError, RecursionError) as problem:
        raise InputError(
            f"{name} is not valid JSON: {problem}. Give one array, or one object a line."
        ) from None
    return (
        JsonLine(n, x, None) if isinstance(x, dict) else JsonLine(n, {}, "not a JSON object.")
        for n, x in enumerate(whole if isinstance(whole, list) else [whole], 1)
    )


def _article(fields: Mapping[str, Any], text: str, id: str | None, position: str) -> Document:
    """A row without an id is named by its position."""
    given = fields.get(id) if id else None
    meta = {name: value for name, value in fields.items() if name not in (text, id)}
    return checked_article(position if given in (None, "") else given, fields.get(text), meta)


READERS = {
    "text": text_articles,
    "jsonl": json_articles,
    "csv": table_articles,
    "tsv": table_articles,
}
