"""Articles from JSON Lines, or from one JSON array or object."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, TextIO

from sparta.errors import InputError
from sparta.extraction.article import Article
from sparta.extraction.columns import Columns, article_of


def read_json(file: TextIO, name: str, columns: Columns) -> Iterator[Article]:
    return read_records(_values(file, name), name, columns)


def read_records(
    records: Iterable[tuple[int, Any]], name: str, columns: Columns
) -> Iterator[Article]:
    """Articles from numbered records. Each has its own keys, so each may lack the text."""
    resolve = lru_cache(maxsize=64)(columns.resolve)
    for number, record in records:
        position = f"{name}:{number}"
        if isinstance(record, ValueError):
            yield Article(position, problem=f"The line is not valid JSON: {record}.")
        elif not isinstance(record, dict):
            yield Article(position, problem="The line is not a JSON object.")
        else:
            try:
                yield article_of(record, *resolve(tuple(record), name), position)
            except InputError as problem:
                yield Article(record.get(columns.id or "id", position), problem=str(problem))


def _values(file: TextIO, name: str) -> Iterator[tuple[int, Any]]:
    lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
    first = next(lines, None)
    if first is None:
        raise InputError(f"{name} is empty.")
    if first[1].lstrip().startswith("[") or first[1].strip() == "{":
        try:
            whole = json.loads(first[1] + file.read())
        except ValueError as problem:
            raise InputError(
                f"{name} is not valid JSON: {problem}. Give one array, or one object a line."
            ) from None
        yield from enumerate(whole if isinstance(whole, list) else [whole], 1)
        return
    for number, line in chain([first], lines):
        try:
            yield number, json.loads(line, strict=False)
        except json.JSONDecodeError as problem:
            yield number, ValueError(f"{problem.msg.removesuffix(' at')} at column {problem.colno}")
