"""`FILE.sources.json`: which document each translated document was made from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.lines import at
from sparta.formats.overlap import fingerprint
from sparta.runtime.records import as_stored, read_record
from sparta.runtime.storage import write_json


class OriginsRecord(Struct):
    VERSION: ClassVar[int] = 1
    origins: dict[str, Annotated[list[str], Meta(min_length=1)]]
    """By each translation's fingerprint. Two sources can have one translation."""


def origins_path(case_path: Path) -> Path:
    return case_path.with_name(case_path.name + ".sources.json")


def write_origins(case_path: Path, documents: Sequence[Document], **notes: object) -> None:
    """A document that is no translation is its own origin. `notes` are for people to read."""
    record = OriginsRecord({})
    for document in documents:
        own = fingerprint(document)
        record.origins.setdefault(own, []).append(document.origin or own)
    write_json(origins_path(case_path), notes | as_stored(record))


class Origins:
    """Gives a file's documents their origins, by content, so that their order is free to change."""

    def __init__(self, case_path: Path) -> None:
        self._case_path, self._path = case_path, origins_path(case_path)
        self.record = read_record(self._path, OriginsRecord)

    def attach(self, document: Document, line: int) -> Document:
        if self.record is None:
            return document
        origins = self.record.origins.get(fingerprint(document))
        if origins is None:
            cause = (
                f"this document's words were added or edited after {self._path.name} was written, "
                "so its source is unknown and it could leak dev text into training. Run "
                f"`sparta project` again, or delete {self._path.name} to accept that risk."
            )
            raise InputError(at(self._case_path, line, cause))
        return replace(document, origin=origins.pop(0) if len(origins) > 1 else origins[0])
