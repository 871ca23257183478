"""Files, folders and standard input as one stream of articles."""

import os
import shutil
import sys
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.article_formats import format_by_content, format_by_name
from sparta.formats.articles import READERS, ArticleFile, unreadable
from sparta.formats.columns import Columns
from sparta.formats.json_lines import json_line, json_lines
from sparta.formats.lines import codec_for
from sparta.formats.packed import MissingExtra
from sparta.formats.shards import STAGE_RECORD, shards_of
from sparta.runtime.paths import Paths, as_list, files_under
from sparta.runtime.progress import say
from sparta.runtime.ranks import process_count
from sparta.runtime.storage import writing

EXTRACTION_RECORD = "extraction.json"
# These are slow to parse, so their articles are kept on disk after the first pass.
_PARSED_ONCE = ("xlsx", "docx", "html", "xml", "download")
_STORED = ("id", "text", "meta", "problem")


def read_articles(
    inputs: Paths,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    input_format: str | None = None,
    encoding: str = "utf-8",
) -> Iterator[Document]:
    """The articles of files and folders, as `extract` reads them."""
    columns = Columns(text_column, id_column)
    with open_articles(as_list(inputs), input_format, columns, encoding) as articles:
        yield from articles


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
        yield ArticleFiles([Path(p) for p in inputs], format, columns, encoding, Path(spool))


class ArticleFiles:
    """The articles, in a fixed order. They can be read any number of times."""

    def __init__(
        self, paths: list[Path], format: str | None, columns: Columns, encoding: str, spool: Path
    ) -> None:
        self.encoding, self._spool = codec_for(encoding), spool
        self.warnings: list[str] = []
        self._faults: dict[int, str | None] = {}
        found: dict[str, ArticleFile] = {}
        for path, name, is_named in _find(paths, spool):
            source = ArticleFile(path, name, format, is_named, columns, self.encoding, self._warn)
            found.setdefault(name, replace(source, format=format or _format_of(source, spool)))
        self.sources = list(found.values())

    def __iter__(self) -> Iterator[Document]:
        for index in range(len(self.sources)):
            yield from self.articles_of(index)

    def articles_of(self, index: int) -> Iterator[Document]:
        """Those of one of the `sources`."""
        source, copy = self.sources[index], self._spool / f"{index}.parsed"
        try:
            if index not in self._faults:
                self._read_through(source, copy)
                self._faults[index] = None
            if fault := self._faults[index]:
                yield unreadable(source.name, fault)
            else:
                yield from _stored(copy) if source.format in _PARSED_ONCE else _read(source)
        except InputError as problem:
            if (source.is_named and source.format != "text") or isinstance(problem, MissingExtra):
                raise
            self._faults[index] = str(problem)
            yield unreadable(source.name, str(problem))

    def _read_through(self, source: ArticleFile, copy: Path) -> None:
        """A file that would be skipped must fail before any of its articles is given out."""
        if source.format in _PARSED_ONCE:
            with writing(copy), copy.open("wb") as file:
                for article in _read(source):
                    file.write(json_line({name: getattr(article, name) for name in _STORED}))
        elif not source.is_named and source.format != "text":
            deque(_read(source), maxlen=0)

    def _warn(self, warning: str) -> None:
        self.warnings.append(warning)
        say(f"Warning: {warning}")


def _stored(copy: Path) -> Iterable[Document]:
    with copy.open(encoding="utf-8", newline="\n") as file:
        yield from (Document(**row.fields) for row in json_lines(enumerate(file)))


def _read(source: ArticleFile) -> Iterator[Document]:
    name = source.name
    if source.format is None:
        raise InputError(
            f"{name} is not named as text, JSON Lines, CSV, Excel (.xlsx), Parquet, Word (.docx), "
            "HTML or XML. Save it as one of those, or say which it is with --input-format."
        )
    try:
        yield from READERS[source.format](source)
    except UnicodeError:
        raise InputError(
            f"{name} is not {source.encoding.removesuffix('-sig').upper()} text. Save it as "
            "UTF-8, or give its encoding, such as --encoding cp1252 or --encoding utf-16."
        ) from None
    except MemoryError:
        raise InputError(f"{name} does not fit in memory. Save it in several files.") from None
    except (OSError, EOFError, zlib.error) as problem:
        raise InputError(f"{name} cannot be read: {problem}.") from None


def _format_of(source: ArticleFile, spool: Path) -> str | None:
    is_stream = source.path.parent == spool
    by_name = "text" if is_stream else format_by_name(source.path)
    return format_by_content(source, is_stream) if by_name == "text" else by_name


def _find(paths: list[Path], spool: Path) -> Iterator[tuple[Path, str, bool]]:
    """Each file, its name, and whether the user named it."""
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
            yield (
                _spooled(path, spool / str(number)),
                "stdin" if str(path) == "-" else str(path),
                True,
            )
            continue
        for file in _files_in(path) if path.is_dir() else [path]:
            yield file, os.path.relpath(file, root).replace(os.sep, "/"), file is path


def _files_in(folder: Path) -> Iterator[Path]:
    """Of a corpus only its shards count, and of an earlier extraction nothing."""
    for path in files_under(folder, sealed_by=(STAGE_RECORD, EXTRACTION_RECORD)):
        if not path.is_dir():
            if not _is_part_of_a_page(path, folder):
                yield path
        elif (path / STAGE_RECORD).exists():
            yield from shards_of(path)


def _is_part_of_a_page(path: Path, root: Path) -> bool:
    """A browser saves the pictures and frames of NAME.html in a folder such as NAME_files."""
    for folder in path.parents[: len(path.parts) - len(root.parts) - 1]:
        page, _, ending = folder.name.rpartition("_")
        is_so_named = ending in ("files", "archivos", "arquivos")
        if is_so_named and any(folder.with_name(page + s).is_file() for s in (".html", ".htm")):
            return True
    return False


def _spooled(path: Path, copy: Path) -> Path:
    """A stream, copied to disk so that it can be checked before the work and resumed after it."""
    if process_count() > 1:
        raise InputError("Several processes cannot share standard input. Save it to a file first.")
    with writing(copy), copy.open("wb") as target:
        if str(path) != "-":
            with path.open("rb") as stream:
                shutil.copyfileobj(stream, target)
        else:
            if sys.stdin.isatty():
                say("Reading an article from the keyboard. End it with Ctrl-D.")
            shutil.copyfileobj(sys.stdin.buffer, target)
    return copy
