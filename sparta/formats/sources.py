"""`FILE.sources.json`: which document each translated document was made from."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.case import read_blocks
from sparta.formats.lines import at
from sparta.formats.overlap import fingerprint
from sparta.storage import write_json

VERSION = 1


def sources_path(case_path: Path) -> Path:
    return case_path.with_name(case_path.name + ".sources.json")


def write_sources(case_path: str | Path, origins: Sequence[str], **details: Any) -> Path:
    """Record one source fingerprint for each document of a file that is already written."""
    case_path = Path(case_path)
    translations = [fingerprint(block.document()) for block in read_blocks(case_path)]
    # Two sources can have one translation, so each fingerprint has a list.
    recorded: dict[str, list[str]] = {}
    for translation, origin in zip(translations, origins, strict=True):
        recorded.setdefault(translation, []).append(origin)
    write_json(sources_path(case_path), {**details, "version": VERSION, "origins": recorded})
    return sources_path(case_path)


class Sources:
    """Gives a file's documents their origins, by content, so that their order is free to change."""

    def __init__(self, case_path: Path) -> None:
        self._case_path, self._path = case_path, sources_path(case_path)
        self.exist = self._path.exists()
        self._origins = self._load() if self.exist else {}

    def _load(self) -> dict[str, list[str]]:
        try:
            record = json.loads(self._path.read_bytes())
            version = int(record["version"])
            if version <= VERSION:
                return {key: [str(one[0]), *one[1:]] for key, one in record["origins"].items()}
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(
                f"{self._path} is damaged. Run `sparta project` again to rewrite it."
            ) from None
        raise InputError(
            f"{self._path} has format version {version}, and this sparta reads up to {VERSION}. "
            "Upgrade sparta."
        )

    def attach(self, document: Document, line: int) -> Document:
        if not self.exist:
            return document
        origins = self._origins.get(fingerprint(document))
        if origins is None:
            cause = (
                f"this document's words were added or edited after {self._path.name} was written, "
                "so its source is unknown and it could leak dev text into training. Run "
                f"`sparta project` again, or delete {self._path.name} to accept that risk."
            )
            raise InputError(at(self._case_path, line, cause))
        return replace(document, origin=origins.pop(0) if len(origins) > 1 else origins[0])
