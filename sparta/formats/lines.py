"""Numbered lines of a text file or a submission zip, and faults that name their line."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, TextIO

from sparta.errors import InputError

MEMBERS = ("submission.txt", "submission.json")
LARGEST_MEMBER = 2 << 30
LONGEST_LINE = 20_000_000
"""In characters. It also bounds a table's cell and an item of a JSON list."""
SUBMITTED = "utf-8-sig"
"""The encoding of a submission, whatever --encoding says of the other files."""

Report = Callable[[str], None]
"""Told of each fault. If it returns, the reader carries on, so that `check` can list them all."""


Note = Callable[[str, int], None]
"""Told of what a reader changed or left out, and of its line."""


class ItemNumber(int):
    """A place in a JSON list, a Parquet file or a Python list, which have no lines."""


def unit_of(number: int) -> str:
    return "item" if isinstance(number, ItemNumber) else "line"


def refuse(fault: str) -> NoReturn:
    raise InputError(fault)


def at(path: Path, line: int, cause: str) -> str:
    return f"{path}, {unit_of(line)} {line}: {cause}"


def quoted(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def is_zip(path: Path) -> bool:
    """By content too, since a zip is checked under a temporary name before it appears."""
    if path.suffix.lower() == ".zip":
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def codec_for(encoding: str) -> str:
    """UTF-8 is read with or without a byte-order mark."""
    try:
        "".encode(encoding)  # Codecs such as "hex" are not text encodings.
    except LookupError:
        refuse(f"Unknown encoding {encoding!r}. Try --encoding utf-8, latin-1 or utf-16.")
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


def bounded_lines(file: TextIO, name: object, most_in_all: float = float("inf")) -> Iterator[str]:
    """The lines, of which none is read further than the limit."""
    total = 0
    for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), ""), 1):
        if (length := len(line)) > LONGEST_LINE:
            refuse(
                f"{name}, line {number}: it is over {LONGEST_LINE:,} characters long, which is "
                "the limit. Put each article or word on a line of its own."
            )
        if (total := total + length) > most_in_all:
            refuse(f"{name} is over {most_in_all:,} characters long. Save it in several files.")
        yield line


def numbered_lines(path: Path, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Lines end at LF, CRLF or CR alone: `str.splitlines` would also cut words at U+2028 or VT."""
    with open_text(path, encoding) as text:
        yield from enumerate(bounded_lines(text, path), 1)


@contextmanager
def open_text(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    is_submitted = encoding == SUBMITTED or is_zip(path)
    codec = codec_for(SUBMITTED if is_submitted else encoding)
    try:
        with open_bytes(path) as raw, io.TextIOWrapper(raw, codec) as text:
            yield text
    except UnicodeError:
        if is_submitted:
            refuse(f"{path} does not hold UTF-8 text, which the scorer needs. Save it as UTF-8.")
        refuse(
            f"{path} is not {encoding} text. Name its encoding, as in --encoding latin-1 "
            "or --encoding utf-16, or save it as UTF-8."
        )


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """The file itself, unpacked if it is gzipped, or the one file in a submission zip."""
    if not path.exists():
        refuse(f"{path} does not exist. Check the path.")
    if not path.is_file():
        refuse(f"{path} is not a regular file. Give the path of a data file.")
    if not is_zip(path):
        try:
            with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
                yield file
        except (gzip.BadGzipFile, EOFError, zlib.error) as fault:
            refuse(f"{path} is not a whole gzip file ({fault}). Copy it again.")
        return
    try:
        with zipfile.ZipFile(path) as archive, archive.open(only_member(path, archive)) as member:
            yield member
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as problem:
        refuse(f"{path} is not a readable zip ({problem}). Make it again with `sparta predict`.")


def only_member(path: Path, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    names = archive.namelist()
    if len(names) != 1 or names[0] not in MEMBERS:
        if any(name.startswith("__MACOSX") for name in names):
            cause = "the __MACOSX folder that Finder adds"
        elif any("/" in name or "\\" in name for name in names):
            cause = f"a folder ({quoted(names)})"
        else:
            cause = quoted(names) if names else "nothing"
        refuse(
            f"{path} holds {cause}. The scorer needs one file at the zip's root, submission.txt "
            "or submission.json: make it with `zip -j NEW.zip submission.txt`. "
            "If this is a zip of data files, unpack it first."
        )
    member = archive.infolist()[0]
    if member.flag_bits & 1:
        refuse(f"{path} has a password, which the scorer cannot give. Zip it without one.")
    if member.file_size > LARGEST_MEMBER:
        refuse(f"{path} unpacks to over 2 GiB. Unpack it and give the file itself.")
    return member
