"""A finished extraction's folder, opened again. Its tables are for people, who may edit them."""

import gzip
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path

import msgspec

from sparta.document import Document
from sparta.errors import InputError
from sparta.events.event import Event
from sparta.extraction.parts import from_stored, stored_form
from sparta.extraction.summary import Outputs
from sparta.formats.article_files import EXTRACTION_RECORD
from sparta.formats.json_lines import Object, json_line
from sparta.runtime.jobs import JobRecord
from sparta.runtime.records import newer_format, read_record, typed
from sparta.runtime.storage import atomic_path

STORE = "tagged.jsonl.gz"
"""A line with the version and two counts, then the merged events, then every article."""
_VERSION = 1


class Extraction:
    """The record, the events and the articles of what `sparta extract` wrote."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        record = read_record(self.folder / EXTRACTION_RECORD, JobRecord)
        if record is None:
            raise InputError(
                f"{folder} has no {EXTRACTION_RECORD}. Give the --out folder of `sparta extract`."
            )
        if record.result is None:
            raise InputError(f"{folder} is unfinished. Run the same `sparta extract` again.")
        if "events" not in record.result:
            raise InputError(
                f"{folder} was made by sparta 0.1, which found no events and kept no articles. "
                "Run `sparta extract` again with a new --out."
            )
        self.record = record
        self.summary = typed(record.result, Outputs, self.folder / EXTRACTION_RECORD)
        """What `sparta.extract` returned."""

    @cached_property
    def events(self) -> list[Event]:
        """In the order of the table."""
        return [msgspec.convert(row, Event) for row in self._rows("events")]

    @cached_property
    def articles_by_day(self) -> Counter[date | None]:
        """The denominator of the counts: articles that could be read, by day of publication."""
        days = (row["published"] for row in self._rows("articles") if not row["problem"])
        return Counter(date.fromisoformat(day) if day else None for day in days)

    def articles(self) -> Iterator[Document]:
        """Every article in the input's order, rejected and skipped ones too.

        Each has its merged `events`. Its sentences have their extents and spans but not their
        other words, which `split_document` gives again.
        """
        events = events_by_position(self.events)
        for position, row in enumerate(self._rows("articles")):
            yield replace(from_stored(row), events=tuple(events.get(position, ())))

    def _rows(self, kind: str) -> Iterator[Object]:
        path = self.folder / STORE
        try:
            with gzip.open(path) as file:
                header = json.loads(file.readline())
                if header["version"] > _VERSION:
                    raise newer_format(path, header["version"])
                for _ in range(header["events"] if kind == "articles" else 0):
                    file.readline()
                for _ in range(header[kind]):
                    yield json.loads(file.readline())
        except InputError:
            raise
        except (OSError, EOFError, zlib.error, ValueError, LookupError) as problem:
            raise InputError(
                f"{path} is missing or damaged ({problem}). Copy it again, or run `sparta extract` "
                "with a new --out."
            ) from None


def events_by_position(events: Iterable[Event]) -> dict[int, list[Event]]:
    """Each article's events, in the order in which its text comes to them."""
    found = defaultdict(list)
    for event in events:
        for account in event.accounts:
            first = min(((s.in_headline, s.start) for s in account.sentences), default=(True, 0))
            named = [words.start for words in account.words.get("place", ())]
            found[account.position].append(((first, named), event))
    return {
        position: [event for _, event in sorted(own, key=lambda pair: pair[0])]
        for position, own in found.items()
    }


@contextmanager
def open_store(
    folder: Path, events: list[Event], articles: int
) -> Iterator[Callable[[Document], object]]:
    """Gives the function that stores the next of that many articles."""
    with (
        atomic_path(folder / STORE) as draft,
        draft.open("wb") as packed,
        # With no name and no time in it, the same job gives the same bytes.
        gzip.GzipFile("", "wb", compresslevel=3, fileobj=packed, mtime=0) as file,
    ):
        file.write(json_line({"version": _VERSION, "events": len(events), "articles": articles}))
        for event in events:
            file.write(json_line(msgspec.to_builtins(event)))
        yield lambda article: file.write(json_line(stored_form(replace(article, events=()))))
