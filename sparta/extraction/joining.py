"""What needs all of a job's articles: which are copies, and which report the same event."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from msgspec import structs

from sparta.corpus.duplicates import SeenTexts, sketch_of
from sparta.corpus.rules import plain_words
from sparta.document import Document
from sparta.events.event import Event
from sparta.events.merging import merge_events
from sparta.extraction.folder import events_by_position


class Joined:
    def __init__(self, articles: Iterable[Document], total: int) -> None:
        self._originals: dict[int, int] = {}
        self.events = merge_events(list(self._reports(articles, total)), self._originals)

    def applied_to(self, articles: Iterable[Document]) -> Iterator[Document]:
        """The same articles again, each with its merged events and its original."""
        events = events_by_position(self.events)
        ids: dict[int | None, Any] = dict.fromkeys(self._originals.values())
        for position, article in enumerate(articles):
            if position in ids:
                ids[position] = article.id
            original = ids.get(self._originals.get(position))
            yield replace(article, events=tuple(events.get(position, ())), duplicate_of=original)

    def _reports(self, articles: Iterable[Document], total: int) -> Iterator[Event]:
        seen = SeenTexts(total)
        for position, article in enumerate(articles):
            if words := plain_words(article.text or ""):
                if copy := seen.earlier_copy(sketch := sketch_of(words)):
                    self._originals[position] = copy[1]
                else:
                    seen.add(sketch, position)
            for event in article.events:
                account = structs.replace(event.accounts[0], position=position)
                yield structs.replace(event, accounts=(account,))
