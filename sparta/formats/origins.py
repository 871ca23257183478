"""`FILE.sources.json`: what a file of words cannot say of its documents, such as their origins."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar

from msgspec import Meta, Struct

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.lines import at
from sparta.formats.overlap import digest, fingerprint
from sparta.languages import language_of
from sparta.runtime.records import as_stored, read_record
from sparta.runtime.storage import write_json


class Details(Struct, omit_defaults=True):
    id: Any = None
    label: int | None = None
    lang: str | None = None
    meta: dict[str, Any] = {}
    text: str | None = None
    offsets: list[list[tuple[int, int]]] = []


class OriginsRecord(Struct, omit_defaults=True):
    VERSION: ClassVar[int] = 1
    origins: dict[str, Annotated[list[str], Meta(min_length=1)]]
    """By each translation's fingerprint. Two sources can have one translation."""
    details: dict[str, list[Details]] = {}
    """What `convert` found beside the words, by their exact hash."""


def origins_path(case_path: Path) -> Path:
    return case_path.with_name(case_path.name + ".sources.json")


def write_origins(case_path: Path, documents: Sequence[Document], **notes: object) -> None:
    """A document that is no translation is its own origin. `notes` are for people to read."""
    write_json(origins_path(case_path), notes | as_stored(OriginsRecord(_origins(documents))))


def _origins(documents: Sequence[Document]) -> dict[str, list[str]]:
    origins: dict[str, list[str]] = {}
    for document in documents:
        own = fingerprint(document)
        origins.setdefault(own, []).append(document.origin or own)
    return origins


def write_details(path: Path, documents: Sequence[Document]) -> None:
    """Nothing is written if the documents have only words and tags."""
    record = OriginsRecord(_origins(documents) if any(d.origin for d in documents) else {})
    for d in documents:
        offsets = [list(sentence.offsets) for sentence in d.sentences if sentence.offsets]
        lang = None if d.lang == language_of(path) else d.lang
        details = Details(d.id, d.label, lang, dict(d.meta), d.text, offsets)
        record.details.setdefault(_wording(d), []).append(details)
    if record.origins or any(one != Details() for own in record.details.values() for one in own):
        write_json(origins_path(path), as_stored(record))


def _wording(document: Document) -> str:
    return digest([ascii([sentence.words for sentence in document.sentences])])


class Origins:
    """Gives a file's documents their origins, by content, so that their order is free to change."""

    def __init__(self, case_path: Path) -> None:
        self._case_path, self._path = case_path, origins_path(case_path)
        self.record = read_record(self._path, OriginsRecord)

    def attach(self, document: Document, line: int) -> Document:
        if self.record is None:
            return document
        if own := self.record.details.get(_wording(document)):
            document = _with_details(document, own.pop(0) if len(own) > 1 else own[0])
        if not self.record.origins:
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


def _with_details(document: Document, details: Details) -> Document:
    sentences = document.sentences
    if details.offsets:
        pairs = zip(sentences, details.offsets, strict=True)
        sentences = tuple(replace(sentence, offsets=tuple(own)) for sentence, own in pairs)
    known = {name: getattr(details, name) for name in ("id", "label", "meta", "text")}
    return replace(document, sentences=sentences, lang=details.lang or document.lang, **known)
