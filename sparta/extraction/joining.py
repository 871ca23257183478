"""What needs all of a job's articles: which are copies, and which report the same event."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from msgspec import structs

from sparta.corpus.duplicates import SeenTexts, sketch_of
from sparta.corpus.rules import plain_words
from sparta.document import Document
from sparta.events.event import EVENT_COLUMNS, SPAN_FIELDS, Event, Excerpt
from sparta.events.merging import merge_events
from sparta.extraction.folder import events_by_position

_REPEATED = set(EVENT_COLUMNS) - {"event", "articles", "evidence", *SPAN_FIELDS}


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
            yield from (_compact(event, position) for event in article.events)


def _compact(event: Event, position: int) -> Event:
    """A job's events are all in memory at once, so they share the values that they repeat."""

    def shared(excerpts: tuple[Excerpt, ...]) -> tuple[Excerpt, ...]:
        return tuple(Excerpt(_shared(e.start), _shared(e.end), e.in_headline) for e in excerpts)

    (account,) = event.accounts
    account = structs.replace(
        account,
        position=position,
        sentences=shared(account.sentences),
        words={_shared(name): shared(words) for name, words in account.words.items()},
        crowd=_shared(account.crowd),
    )
    values = {name: _shared(getattr(event, name)) for name in _REPEATED}
    values |= {name: tuple(map(_shared, getattr(event, name))) for name in SPAN_FIELDS}
    return structs.replace(event, accounts=(account,), **values)


@lru_cache(maxsize=50_000, typed=True)
def _shared(value: Any) -> Any:
    return value
