"""Files, folders and standard input as one stream of articles."""

import gzip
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

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.articles import READERS, unreadable
from sparta.formats.columns import Columns
from sparta.formats.json_lines import parse_line
from sparta.formats.lines import codec_for
from sparta.formats.shards import STAGE_RECORD, shards_of
from sparta.runtime.paths import files_under
from sparta.runtime.progress import say
from sparta.runtime.ranks import process_count

EXTRACTION_RECORD = "extraction.json"
_FORMAT_OF = {
    **dict.fromkeys(("", ".txt", ".text", ".md"), "text"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
}


@dataclass(frozen=True)
class ArticleFile:
    path: Path
    name: str
    """The id of a text file's article, and the start of the ids that rows are given."""
    format: str | None
    is_named: bool
    """A faulty table stops the job if the user named it, but not if a folder happens to hold it."""


@contextmanager
def open_articles(
    inputs: Sequence[str | Path], format: str | None, columns: Columns, encoding: str
) -> Iterator["ArticleFiles"]:
    if format is not None and (format := format.lower()) not in READERS:
        raise InputError(f"Unknown input format {format!r}. Use {', '.join(READERS)}.")
    if not inputs:
        raise InputError(
            "No articles were given. Name a file or a folder, or - for standard input."
        )
    with TemporaryDirectory(prefix="sparta-") as spool:
        paths = [Path(path) for path in inputs]
        found: dict[str, ArticleFile] = {}
        for source in _find(paths, format, columns, Path(spool)):
            found.setdefault(source.name, source)
        yield ArticleFiles(list(found.values()), columns, codec_for(encoding))


class ArticleFiles:
    """The articles, in a fixed order. They can be read any number of times."""

    def __init__(self, sources: list[ArticleFile], columns: Columns, encoding: str) -> None:
        self.sources, self.columns, self.encoding = sources, columns, encoding

    def __iter__(self) -> Iterator[Document]:
        for source in self.sources:
            try:
                yield from self._read(source)
            except InputError as problem:
                if source.is_named and source.format != "text":
                    raise
                yield unreadable(source.name, str(problem))

    def _read(self, source: ArticleFile) -> Iterator[Document]:
        name = source.name
        if source.format is None:
            raise InputError(
                f"{name} is not named as text, JSON Lines, CSV or TSV. Save it as one of those, "
                "or say which it is with --input-format."
            )
        try:
            with self._open(source) as file:
                yield from READERS[source.format](file, name, self.columns)
        except UnicodeError:
            raise InputError(
                f"{name} is not {self.encoding.removesuffix('-sig').upper()} text. Save it as "
                "UTF-8, or give its encoding, such as --encoding cp1252 or --encoding utf-16."
            ) from None
        except (OSError, EOFError, zlib.error) as problem:
            raise InputError(f"{name} cannot be read: {problem}.") from None

    def _open(self, source: ArticleFile) -> TextIO:
        # In JSON Lines a stray byte costs one article. Line ends stay, since offsets count them.
        errors = "surrogateescape" if source.format == "jsonl" else "strict"
        if source.path.suffix.lower() == ".gz":
            return gzip.open(source.path, "rt", encoding=self.encoding, errors=errors, newline="")
        return source.path.open(encoding=self.encoding, errors=errors, newline="")


def _find(
    paths: list[Path], format: str | None, columns: Columns, spool: Path
) -> Iterator[ArticleFile]:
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
        for file in _files_in(path) if path.is_dir() else [path]:
            name = os.path.relpath(file, root).replace(os.sep, "/")
            yield ArticleFile(file, name, format or _format_of(file), is_named=file is path)


def _files_in(folder: Path) -> Iterator[Path]:
    """Of a corpus only its shards count, and of an earlier extraction nothing."""
    for path in files_under(folder, sealed_by=(STAGE_RECORD, EXTRACTION_RECORD)):
        if not path.is_dir():
            yield path
        elif (path / STAGE_RECORD).exists():
            yield from shards_of(path)


def _format_of(path: Path) -> str | None:
    return _FORMAT_OF.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def _spooled(path: Path, copy: Path, format: str | None, columns: Columns) -> ArticleFile:
    """A stream, copied to disk so that it can be checked before the work and resumed after it."""
    if process_count() > 1:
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
    return ArticleFile(copy, "stdin" if str(path) == "-" else str(path), format, is_named=True)


def _stream_format(file: BinaryIO, columns: Columns) -> str:
    first = next((line for line in file if line.strip()), b"").decode("utf-8-sig", "replace")
    if parse_line(1, first).fields or re.match(r"\s*\[\s*\{", first):
        return "jsonl"
    cells = re.split("[,;\t]", first[:10_000].replace('"', ""))
    is_header = len(cells) > 1 and columns.text_candidates(cells)
    return "csv" if is_header or columns.text or columns.id else "text"
