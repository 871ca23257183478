"""Limits for files that are parsed whole, and the libraries that are extras."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from sparta.errors import InputError

LARGEST_UNPACKED = 300_000_000
LARGEST_MARKUP = 100_000_000
# A parser needs up to 300 bytes for a tag, however short the tag is.
MOST_TAGS = 4_000_000


class MissingExtra(InputError):
    """A library is not installed. That is no fault of a file, so no file is skipped for it."""


def extra(module: str, name: str, needed_for: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise MissingExtra(
            f"{needed_for} needs the `{name}` extra. "
            f'Install it in sparta\'s folder with: pip install ".[{name}]"'
        ) from None


def require_small_markup(content: bytes, name: str, largest: int = LARGEST_MARKUP) -> None:
    if len(content) > largest or content.count(b"<") > MOST_TAGS:
        raise InputError(
            f"{name} holds over {largest // 10**6} MB of markup, or over {MOST_TAGS:,} tags. "
            "Save its articles in several files, or as CSV."
        )


@contextmanager
def office_file(path: Path, name: str, kind: str, is_streamed: str | None = None) -> Iterator[None]:
    """Refuse a Word or Excel file that is too large, and name it if the block finds it damaged.

    Parts whose names start with `is_streamed` are never held whole, so they may have more tags.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            # zipfile never unpacks more than a part's stated size.
            if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
                raise InputError(
                    f"{name} unpacks to over {LARGEST_UNPACKED // 10**6} MB. "
                    "Save its articles in several files."
                )
            for part in archive.infolist():
                is_whole = not (is_streamed and part.filename.startswith(is_streamed))
                is_markup = part.filename.endswith((".xml", ".rels"))
                if part.file_size > MOST_TAGS and is_markup and is_whole:
                    require_small_markup(archive.read(part), name, LARGEST_UNPACKED)
        yield
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        ValueError,
        TypeError,
        SyntaxError,
        RuntimeError,
    ) as problem:
        raise InputError(
            f"{name} is not a whole {kind} file ({problem!s:.100}). If it is in an older format "
            f"or has a password, open it in {kind} and save it again without one."
        ) from None
