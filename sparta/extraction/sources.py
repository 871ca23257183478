"""Files, folders and standard input as one stream of articles."""

import gzip
import json
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, TextIO

from sparta.corpus.articles import RECORD as CORPUS_RECORD
from sparta.corpus.articles import shards_of
from sparta.corpus.jobs import rank_and_processes
from sparta.errors import InputError
from sparta.extraction.article import MAX_CHARACTERS, Article, checked_article
from sparta.extraction.columns import Columns
from sparta.extraction.json_articles import read_json
from sparta.extraction.spreadsheets import read_table
from sparta.progress import say

RECORD = "extraction.json"
FORMATS = ("text", "jsonl", "csv", "tsv")
_FORMAT_OF = {
    **dict.fromkeys(("", ".txt", ".text", ".md"), "text"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
}
_SYSTEM_FILES = ("__MACOSX", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    """The id of a text file's article, and the start of the ids that rows are given."""
    format: str | None
    is_named: bool
    """A faulty table stops the job if the user named it, but not if a folder happens to hold it."""


@contextmanager
def open_sources(
    inputs: Sequence[str | Path], format: str | None, columns: Columns, encoding: str
) -> Iterator["Sources"]:
    if format is not None and (format := format.lower()) not in FORMATS:
        raise InputError(f"Unknown input format {format!r}. Use {', '.join(FORMATS)}.")
    try:
        # utf-8-sig reads UTF-8 with or without a byte-order mark.
        encoding = "utf-8-sig" if "é".encode(encoding, "replace") == "é".encode() else encoding
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Try cp1252 or utf-16.") from None
    if not inputs:
        raise InputError(
            "No articles were given. Name a file or a folder, or - for standard input."
        )
    with TemporaryDirectory(prefix="sparta-") as spool:
        paths = [Path(path) for path in inputs]
        found: dict[str, Source] = {}
        for source in _find(paths, format, columns, Path(spool)):
            found.setdefault(source.name, source)
        yield Sources(list(found.values()), columns, encoding)


class Sources:
    """The articles, in a fixed order. They can be read any number of times."""

    def __init__(self, sources: list[Source], columns: Columns, encoding: str) -> None:
        self.sources, self.columns, self.encoding = sources, columns, encoding

    def __iter__(self) -> Iterator[Article]:
        for source in self.sources:
            try:
                yield from self._read(source)
            except InputError as problem:
                if source.is_named and source.format != "text":
                    raise
                yield Article(source.name, problem=str(problem))

    def _read(self, source: Source) -> Iterator[Article]:
        name = source.name
        if source.format is None:
            raise InputError(
                f"{name} is not named as text, JSON Lines, CSV or TSV. Save it as one of those, "
                "or say which it is with --input-format."
            )
        try:
            with self._open(source) as file:
                if source.format == "text":
                    yield _text_article(name, file.read(MAX_CHARACTERS + 1))
                else:
                    read = read_json if source.format == "jsonl" else read_table
                    yield from read(file, name, self.columns)
        except UnicodeError:
            raise InputError(
                f"{name} is not {self.encoding.removesuffix('-sig').upper()} text. Save it as "
                "UTF-8, or give its encoding, such as --encoding cp1252 or --encoding utf-16."
            ) from None
        except (OSError, EOFError, zlib.error) as problem:
            raise InputError(f"{name} cannot be read: {problem}.") from None

    def _open(self, source: Source) -> TextIO:
        # In JSON Lines a stray byte costs one article. Line ends stay, since offsets count them.
        errors = "surrogateescape" if source.format == "jsonl" else "strict"
        if source.path.suffix.lower() == ".gz":
            return gzip.open(source.path, "rt", encoding=self.encoding, errors=errors, newline="")
        return source.path.open(encoding=self.encoding, errors=errors, newline="")


def _text_article(name: str, text: str) -> Article:
    if "\0" in text:
        raise InputError(f"{name} is not plain text. If it is UTF-16, give --encoding utf-16.")
    return checked_article(name, text)


def _find(paths: list[Path], format: str | None, columns: Columns, spool: Path) -> Iterator[Source]:
    for path in paths:
        if str(path) != "-" and not path.exists():
            raise InputError(
                f"{path} does not exist. Give a file, a folder, or - for standard input."
            )
    stored = [path for path in paths if str(path) != "-" and (path.is_file() or path.is_dir())]
    folders = {os.path.abspath(p if p.is_dir() else p.parent) for p in stored}  # noqa: PTH100
    root = os.path.commonpath(folders) if folders else "."
    on_disk = set(stored)
    for number, path in enumerate(paths):
        if path not in on_disk:
            yield _spooled(path, spool / str(number), format, columns)
            continue
        for file in _walk(path, set()) if path.is_dir() else [path]:
            name = os.path.relpath(file, root).replace(os.sep, "/")
            yield Source(file, name, format or _format_of(file), is_named=file is path)


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if folder.resolve() in visited or (folder / RECORD).exists():
        return
    visited.add(folder.resolve())
    if (folder / CORPUS_RECORD).exists():
        yield from shards_of(folder)
        return
    for path in sorted(folder.iterdir(), key=_natural_order):
        if path.name.startswith((".", "~$")) or path.name in _SYSTEM_FILES:
            continue
        if path.is_dir():
            yield from _walk(path, visited)
        elif path.is_file() or not path.exists():  # A broken link is reported; a pipe would hang.
            yield path


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name) + path.name


def _format_of(path: Path) -> str | None:
    return _FORMAT_OF.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def _spooled(path: Path, copy: Path, format: str | None, columns: Columns) -> Source:
    """A stream, copied to disk so that it can be checked before the work and resumed after it."""
    if rank_and_processes()[1] > 1:
        raise InputError("Several processes cannot share standard input. Save it to a file first.")
    with copy.open("wb") as target:
        if str(path) != "-":
            with path.open("rb") as stream:
                shutil.copyfileobj(stream, target)
        else:
            if sys.stdin.isatty():
                say("Reading an article from the keyboard. End it with Ctrl-D.")
            shutil.copyfileobj(sys.stdin.buffer, target)
    with copy.open("rb") as file:
        format = format or _stream_format(file, columns)
    return Source(copy, "stdin" if str(path) == "-" else str(path), format, is_named=True)


def _stream_format(file: BinaryIO, columns: Columns) -> str:
    first = next((line for line in file if line.strip()), b"")
    try:
        if isinstance(json.loads(first), dict | list):
            return "jsonl"
    except ValueError:
        pass
    cells = re.split("[,;\t]", first[:10_000].decode("utf-8-sig", "replace").replace('"', ""))
    is_header = len(cells) > 1 and columns.text_candidates(cells)
    return "csv" if is_header or columns.text or columns.id else "text"
