"""Documents, strings and dicts that a Python program gives in place of files."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sparta.document import Document, Sentence
from sparta.errors import InputError
from sparta.formats.annotations import RowReader
from sparta.formats.articles import article_of, checked_article
from sparta.formats.clusters import clustered_document, has_numbered_sentences
from sparta.formats.columns import Columns
from sparta.formats.json_lines import whole_text
from sparta.formats.kinds import tool_kind_of
from sparta.formats.label_studio import annotations_of, is_task
from sparta.formats.lines import ItemNumber, quoted
from sparta.formats.notes import Oddities
from sparta.formats.reading import read, split_row
from sparta.formats.rows import document_of_row
from sparta.formats.splitting import split_document

Given = Document | str | Mapping[str, Any]
Data = str | Path | Given | Iterable[Given]
"""A file, or what it would hold."""
_WANTED = "Give a list of documents, of strings, or of dicts like the rows of a data file."


def items_of(given: Any) -> Iterable[Any]:
    """One thing counts as a list of one."""
    if isinstance(given, Document | str | Mapping | Path):
        return [given]
    # Iterating over a data frame would give the names of its columns.
    if isinstance(given, bytes) or not isinstance(given, Iterable) or hasattr(given, "columns"):
        hint = ' For a data frame, use .to_dict("records").' * hasattr(given, "columns")
        raise InputError(f"A {type(given).__name__} cannot be read. {_WANTED}{hint}")
    return given


def documents_of(data: Data, encoding: str = "utf-8") -> list[Document]:
    """Those of a file or of a list. A string by itself is a path, and in a list it is a text."""
    return read(data, encoding) if isinstance(data, str | Path) else list(as_documents(data))


def as_documents(given: Any, keeps_all: bool = False) -> Iterator[Document]:
    """Split documents. Unless `keeps_all`, rows that their annotator set aside are left out."""
    items, reader, oddities = items_of(given), RowReader(), Oddities("The given rows")
    if isinstance(items, list) and not keeps_all:
        tasks = (item for item in items if isinstance(item, dict) and is_task(item))
        reader.is_reviewed = any(map(annotations_of, tasks))
    for index, item in enumerate(items):
        if isinstance(item, Mapping) and tool_kind_of(row := dict(item)):
            if keeps_all:
                row.pop("answer", None)
            try:
                found = reader.document(row, lambda odd: oddities.note(odd, ItemNumber(index)))  # noqa: B023
            except ValueError as cause:
                raise InputError(f"Item {index}: {cause}") from None
            yield from [found] if found else ()
        else:
            yield as_document(item, index)
    oddities.say()


def as_document(item: Any, index: int) -> Document:
    try:
        if isinstance(item, str):
            return split_document(Document(id=index, text=whole_text(item)))
        if isinstance(item, Mapping) and has_numbered_sentences(dict(item)):
            return clustered_document(dict(item))
        if isinstance(item, Mapping):
            field = "sentence" if "sentence" in item else "text"
            row = document_of_row(dict(item), field)
            return split_row(row, is_sentence=field == "sentence")
        if isinstance(item, Document):
            is_raw = not item.sentences and item.text and not item.problem
            return split_document(item) if is_raw else _checked(item)
    except ValueError as cause:
        raise InputError(f"Item {index}: {cause}") from None
    raise InputError(f"Item {index} is a {type(item).__name__}. {_WANTED}")


def _checked(document: Document) -> Document:
    for sentence in document.sentences:
        if not isinstance(sentence, Sentence) or isinstance(sentence.words, str):
            raise ValueError(f"{quoted(sentence)} is not a Sentence with a tuple of words.")
        if not sentence.words or set(map(type, sentence.words)) != {str}:
            raise ValueError(f"{quoted(sentence.words)} is not one or more strings.")
        if sentence.tags is not None and len(sentence.tags) != len(sentence.words):
            raise ValueError("a sentence does not have one tag for each word.")
        for tag in set(sentence.tags or ()):
            if tag != "O" and not str(tag).startswith(("B-", "I-")):
                raise ValueError(f"{quoted(tag)} is not a tag. Use O, B-label or I-label.")
    return document


def as_article(item: Any, index: int) -> Document:
    """An unsplit article. What has no text is an article with a `problem`, as in a file."""
    if isinstance(item, Document):
        return item
    if isinstance(item, Mapping):
        row = {str(key): value for key, value in item.items()}
        return article_of(row, *Columns().resolve(row, f"Item {index}"), index)
    if item is None or isinstance(item, str) or (isinstance(item, float) and item != item):
        return checked_article(index, item)
    raise InputError(f"Item {index} is a {type(item).__name__}. {_WANTED}")


def with_ids(documents: Iterable[Document]) -> list[Document]:
    return [d if d.id is not None else replace(d, id=n) for n, d in enumerate(documents)]
