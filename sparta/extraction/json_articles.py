"""Articles from JSON Lines, or from one JSON array or object."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, TextIO

from sparta.errors import InputError
from sparta.extraction.article import Article
from sparta.extraction.columns import Columns, article_of

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_NOT_DECODED = "The line is in another encoding. Save it as UTF-8, or try --encoding cp1252."


def read_json(file: TextIO, name: str, columns: Columns) -> Iterator[Article]:
    """Each object has its own keys, so each by itself may lack the text."""
    resolve = lru_cache(maxsize=64)(columns.resolve)
    for number, record, problem in _values(file, name):
        position = f"{name}:{number}"
        if not isinstance(record, dict):
            yield Article(position, problem=problem or "The line is not a JSON object.")
            continue
        try:
            article = article_of(record, *resolve(tuple(record), name), position)
        except InputError as unclear:
            article = Article(record.get(columns.id or "id", position), problem=str(unclear))
        yield Article(article.id, problem=problem) if problem else article


def _values(file: TextIO, name: str) -> Iterator[tuple[int, Any, str | None]]:
    """Each value with its number and, if it could not be read right, the reason."""
    lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
    first = next(lines, None)
    if first is None:
        raise InputError(f"{name} is empty.")
    if first[1].lstrip().startswith("[") or first[1].strip() == "{":
        yield from ((n, value, None) for n, value in enumerate(_whole(first[1], file, name), 1))
        return
    for number, line in chain([first], lines):
        value = None
        problem = _NOT_DECODED if not line.isascii() and _UNDECODED_BYTE.search(line) else None
        try:
            value = json.loads(line, strict=False)
        except json.JSONDecodeError as fault:
            cause = f"{fault.msg.removesuffix(' at')} at column {fault.colno}"
            problem = problem or f"The line is not valid JSON: {cause}."
        yield number, value, problem


def _whole(first_line: str, file: TextIO, name: str) -> list[Any]:
    text = first_line + file.read()
    if _UNDECODED_BYTE.search(text):
        raise UnicodeError
    try:
        whole = json.loads(text)
    except ValueError as problem:
        raise InputError(
            f"{name} is not valid JSON: {problem}. Give one array, or one object a line."
        ) from None
    return whole if isinstance(whole, list) else [whole]
