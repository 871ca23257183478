"""Stored JSON records: typed, versioned, and migrated when they are older.

A record is a dataclass or a msgspec struct with a class variable `VERSION`. If that has ever risen,
its static method `migrated(stored, version)` turns older JSON into the present form.
"""

import json
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from sparta.errors import InputError
from sparta.runtime.storage import write_json

Record = TypeVar("Record")


def read_record(path: Path, kind: type[Record]) -> Record | None:
    """None where there is no such file."""
    return parse_record(path.read_bytes(), kind, path) if path.is_file() else None


def parse_record(content: bytes | str, kind: type[Record], path: Path) -> Record:
    try:
        stored = json.loads(content)
        version, newest = stored["version"], kind.VERSION  # type: ignore[attr-defined]
        if version < newest:
            stored = kind.migrated(stored, version)  # type: ignore[attr-defined]
        if version <= newest:
            return msgspec.convert(stored, kind)
    except (ValueError, LookupError, TypeError, AttributeError) as problem:
        raise _damaged(path, problem) from None
    raise newer_format(path, version)


def typed(stored: Any, kind: type[Record], path: Path) -> Record:
    """A part of the record at `path` whose type depends on the command that wrote it."""
    try:
        return msgspec.convert(stored, kind)
    except msgspec.ValidationError as problem:
        raise _damaged(path, problem) from None


def _damaged(path: Path, problem: Exception) -> InputError:
    return InputError(f"{path} is damaged ({problem}). Copy it or make it again.")


def newer_format(path: Path, version: int) -> InputError:
    return InputError(f"{path} has format version {version}. Upgrade sparta to open it.")


def as_stored(record: Any) -> dict[str, Any]:
    return {"version": record.VERSION, **msgspec.to_builtins(record)}


def write_record(path: Path, record: Any) -> None:
    write_json(path, as_stored(record))
