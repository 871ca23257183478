"""The page that `extract` writes. It holds every event, and whole articles up to a budget."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from sparta.document import Document
from sparta.events.event import EVENT_COLUMNS, FORMS, Account, Event
from sparta.highlighting import TRIGGER, legend
from sparta.pages.rendering import render, script_json
from sparta.pages.shown_articles import rounded, shown_article

MAX_CHARACTERS = 8_000_000
"""Of whole articles, with their spans and other columns."""
_STOPS = (*(n / 20 for n in range(20)), 0.96, 0.97, 0.98, 0.99, 0.995, 0.999)
"""Of the confidence slider, which leaves out those that would change nothing."""
_TOP = 8
_RANKED = ("place", "organizer", TRIGGER)


class ExtractionPage:
    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = list(labels)
        self.ranked = [label for label in _RANKED if label in labels]
        self.ranked += [label for label in labels if label not in _RANKED][: 3 - len(self.ranked)]
        self.totals = {label: [0] * len(_STOPS) for label in labels}
        self.articles: list[Markup] = []
        self.position = self.characters = self.with_spans = self.whole = 0
        self.seen_events: set[str] = set()
        self.accounts: dict[int, list[tuple[str, Account]]] = defaultdict(list)
        # A temporary database spills to disk, so a million distinct names take no more memory.
        self.counts = sqlite3.connect("")
        self.counts.execute(
            "CREATE TABLE counts (label, name, stop, text, n, PRIMARY KEY (label, name, stop)) "
            "WITHOUT ROWID"
        )

    def add(self, article: Document) -> None:
        """Takes every article of the input in order, each with its merged events."""
        accounts = self._accounts_of(article)
        if not (spans := article.spans) and not accounts:
            return
        self.with_spans += 1
        for span in spans:
            stop = bisect_right(_STOPS, rounded(span.confidence)) - 1
            self.totals[span.label][stop] += 1
            if span.label in self.ranked:
                text = " ".join(span.text.split())
                self.counts.execute(
                    "INSERT INTO counts VALUES (?, ?, ?, ?, 1) ON CONFLICT DO UPDATE SET n = n + 1",
                    (span.label, text.lower(), stop, text),
                )
        whole = self.characters + len(article.text or "") <= MAX_CHARACTERS
        if whole or accounts:
            self.articles.append(script_json(shown_article(article, accounts, whole)))
        if whole:
            self.whole += 1
            self.characters += len(self.articles[-1])

    def render(self, summary: Mapping[str, Any], events: Sequence[Event] = ()) -> bytes:
        return render(
            "extraction.html",
            summary=summary,
            with_spans=self.with_spans,
            whole=self.whole,
            articles=self.articles,
            event_count=len(events),
            events=(script_json([*event.cells().values()]) for event in events),
            has_map=any(event.latitude is not None for event in events),
            data={
                "stops": _STOPS,
                "labels": legend(self.labels),
                "totals": self.totals,
                "top": {label: self._top(label) for label in self.ranked},
                "columns": EVENT_COLUMNS,
                "forms": FORMS,
            },
        )

    def close(self) -> None:
        self.counts.close()

    def _accounts_of(self, article: Document) -> list[tuple[str, Account]]:
        # An event may have thousands of accounts, so they are sorted out once.
        for event in article.events:
            if event.event not in self.seen_events:
                self.seen_events.add(event.event)
                for account in event.accounts:
                    self.accounts[account.position].append((event.event, account))
        self.position += 1
        return self.accounts.pop(self.position - 1, [])

    def _top(self, label: str) -> list[list[tuple[str, int]]]:
        """The commonest spans at each stop of the slider."""
        query = (
            "SELECT max(text), sum(n) AS total FROM counts WHERE label = ? AND stop >= ? "
            "GROUP BY name ORDER BY total DESC, name LIMIT ?"
        )
        stops = range(len(_STOPS))
        return [self.counts.execute(query, (label, stop, _TOP)).fetchall() for stop in stops]
