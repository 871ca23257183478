"""Raw articles, with one reader for each format. One that cannot be read carries its `problem`."""

import gzip
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any, TextIO

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.columns import Columns
from sparta.formats.downloads import Download
from sparta.formats.factiva import factiva_download, factiva_page, factiva_xml, is_factiva
from sparta.formats.json_lines import JsonLine, json_rows, whole_text
from sparta.formats.lines import bounded_lines, unit_of
from sparta.formats.nexis import is_nexis, nexis_download
from sparta.formats.packed import LARGEST_MARKUP
from sparta.formats.paragraphs import html_paragraphs, parse_html, text_paragraphs, word_paragraphs
from sparta.formats.parquet import parquet_rows
from sparta.formats.spreadsheets import TableRow, read_table
from sparta.formats.web_pages import decoded, saved_page
from sparta.formats.workbooks import read_sheets

MAX_CHARACTERS = 2_000_000
EMPTY = "The text is empty."


@dataclass(frozen=True)
class ArticleFile:
    path: Path
    name: str
    """The id of a text file's article, and the start of the ids that rows are given."""
    format: str | None
    is_named: bool
    """A faulty table stops the job if the user named it, but not if a folder happens to hold it."""
    columns: Columns
    encoding: str
    warn: Callable[[str], None]

    def open(self) -> IO[bytes]:
        is_packed = self.path.suffix.lower() == ".gz"
        return gzip.open(self.path) if is_packed else self.path.open("rb")  # type: ignore[return-value]

    def text(self, errors: str = "strict") -> TextIO:
        # Line ends stay as they are, since offsets count them.
        return TextIOWrapper(self.open(), self.encoding, errors, newline="")

    def markup(self) -> bytes:
        with self.open() as file:
            return file.read(LARGEST_MARKUP + 1)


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


def article_of(fields: Mapping[str, Any], text: str, id: str | None, position: Any) -> Document:
    """`text` and `id` are columns. A row without an id is named by its position."""
    given = fields.get(id) if id else None
    meta = {name: value for name, value in fields.items() if name not in (text, id)}
    return checked_article(position if given in (None, "") else given, fields.get(text), meta)


def _text(source: ArticleFile) -> Iterator[Document]:
    with source.text() as file:
        if "\0" in (text := file.read(MAX_CHARACTERS + 1)):
            raise InputError(
                f"{source.name} is not plain text. If it is UTF-16, give --encoding utf-16."
            )
    yield checked_article(source.name, text)


def _table(source: ArticleFile) -> Iterator[Document]:
    with source.text() as file:
        header, rows = read_table(file, source.name, source.columns.text_candidates)
        yield from _table_rows(header, rows, source.name, source.columns)


def _table_rows(
    header: list[str], rows: Iterable[TableRow], name: str, columns: Columns
) -> Iterator[Document]:
    text, id = columns.resolve(header, name)
    for line, cells, fault in rows:
        article = article_of(cells, text, id, f"{name}:{line}")
        yield unreadable(article.id, f"Line {line} of {name}: {fault}") if fault else article


def _workbook(source: ArticleFile) -> Iterator[Document]:
    """Every sheet that has a text column."""
    columns, others, read = source.columns, [], 0
    for title, header, rows in read_sheets(source.path, source.name, columns.text_candidates):
        if columns.text_candidates(header):
            name = f"{source.name}:{title}" if read else source.name
            yield from _table_rows(header, rows, name, columns)
            read += 1
        else:
            others.append((title, header))
    if not read:
        columns.resolve(others[0][1] if others else [], source.name)
    for title, _ in others:
        source.warn(f"The sheet {title!r} of {source.name} has no text column, so it is left out.")


def _json(source: ArticleFile) -> Iterator[Document]:
    # A stray byte costs one article.
    with source.text(errors="surrogateescape") as file:
        yield from _objects(json_rows(file, source.name), source)


def _parquet(source: ArticleFile) -> Iterator[Document]:
    return _objects(parquet_rows(source.path, source.name), source)


def _objects(rows: Iterable[JsonLine], source: ArticleFile) -> Iterator[Document]:
    """Each object has its own keys, so each by itself may lack the text."""
    name, columns = source.name, source.columns
    resolve = lru_cache(maxsize=64)(columns.resolve)
    for number, fields, fault in rows:
        position = f"{name}:{number}"
        try:
            article = article_of(fields, *resolve(tuple(fields), name), position)
        except InputError as unclear:
            article = unreadable(fields.get(columns.id or "id", position), str(unclear))
        place = f"{unit_of(number).title()} {number} of {name}"
        yield unreadable(article.id, f"{place}: {fault}") if fault else article


def _text_download(source: ArticleFile) -> Iterator[Document]:
    with source.text() as file:
        paragraphs = list(text_paragraphs(bounded_lines(file, source.name, LARGEST_MARKUP)))
    if not (download := _download_in(paragraphs)):
        raise InputError(f"{source.name} is not a download from Nexis or Factiva.")
    return _stories(download, source)


def _word(source: ArticleFile) -> Iterable[Document]:
    paragraphs = word_paragraphs(source.path, source.name)
    if download := _download_in(paragraphs):
        return _stories(download, source)
    return [checked_article(source.name, "\n\n".join(paragraphs))]


def _html(source: ArticleFile) -> Iterable[Document]:
    page = decoded(source.markup(), source.encoding)
    root = parse_html(page, source.name)
    if download := factiva_page(root) or _download_in(html_paragraphs(root)):
        return _stories(download, source)
    return [checked_article(source.name, *saved_page(page, source.name))]


def _xml(source: ArticleFile) -> Iterator[Document]:
    return _stories(factiva_xml(source.markup(), source.name), source)


def _download_in(paragraphs: list[str]) -> Download | None:
    text = "\n".join(paragraphs)
    if is_nexis(text):
        return nexis_download(paragraphs)
    return factiva_download(paragraphs) if is_factiva(text) else None


def _stories(download: Download, source: ArticleFile) -> Iterator[Document]:
    number = undated = 0
    for number, story in enumerate(download.stories, 1):
        id = story.id or f"{source.name}:{number}"
        if story.fault:
            yield unreadable(id, f"Document {number} of {source.name}: {story.fault}")
            continue
        undated += story.day is None
        day = story.day and story.day.isoformat()
        meta = {"date": day, "source": story.source, "headline": story.headline}
        # An article that is only a headline is still news.
        text = "\n\n".join(story.paragraphs) or story.headline
        yield checked_article(id, text, meta | dict(story.fields) | meta)
    if download.stated not in (None, number):
        source.warn(f"{source.name} states {download.stated:,} documents, but holds {number:,}.")
    if undated:
        source.warn(f"{undated:,} of the documents in {source.name} give no day of publication.")


READERS: dict[str, Callable[[ArticleFile], Iterable[Document]]] = {
    "text": _text,
    "jsonl": _json,
    "csv": _table,
    "tsv": _table,
    "xlsx": _workbook,
    "parquet": _parquet,
    "docx": _word,
    "html": _html,
    "xml": _xml,
    "download": _text_download,
}
