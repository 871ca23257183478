"""The page that `extract` writes. Its counts cover the whole job; its articles have a budget."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

from sparta.document import Document
from sparta.events.event import Event
from sparta.formats.table_writers import as_text
from sparta.highlighting import legend_of, segments
from sparta.pages.rendering import render

MAX_ARTICLES = 2_000
MAX_CHARACTERS = 5_000_000
_STEPS = 20
"""Stops of the confidence slider."""
_TOP = 8
_RANKED = ("place", "organizer", "trigger")
_TITLES = ("title", "headline", "titulo", "título")
_DETAILS = 6


class ExtractionPage:
    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = list(labels)
        self.ranked = [label for label in _RANKED if label in labels]
        self.ranked += [label for label in labels if label not in _RANKED][: 3 - len(self.ranked)]
        self.totals = {label: [0] * _STEPS for label in labels}
        self.articles: list[dict[str, Any]] = []
        self.characters = self.with_spans = 0
        # A temporary database spills to disk, so a million distinct names take no more memory.
        self.counts = sqlite3.connect("")
        self.counts.execute(
            "CREATE TABLE counts (label, name, step, text, n, PRIMARY KEY (label, name, step)) "
            "WITHOUT ROWID"
        )

    def add(self, article: Document) -> None:
        if article.problem or article.is_protest is False or not (spans := article.spans):
            return
        self.with_spans += 1
        for span in spans:
            step = _step(span.confidence)
            self.totals[span.label][step] += 1
            if span.label in self.ranked:
                text = " ".join(span.text.split())
                self.counts.execute(
                    "INSERT INTO counts VALUES (?, ?, ?, ?, 1) ON CONFLICT DO UPDATE SET n = n + 1",
                    (span.label, text.lower(), step, text),
                )
        fits = self.characters + len(article.text or "") <= MAX_CHARACTERS
        if fits and len(self.articles) < MAX_ARTICLES:
            self.characters += len(article.text or "")
            self.articles.append(_shown(article))

    def render(self, summary: Mapping[str, Any], events: Sequence[Event] = ()) -> bytes:
        data = {
            "steps": _STEPS,
            "labels": {
                label: {**legend_of(label), "totals": self.totals[label]} for label in self.labels
            },
            "top": [
                {"label": label, "heading": legend_of(label)["heading"], "byStep": self._top(label)}
                for label in self.ranked
            ],
            "articles": self.articles,
        }
        return render("extraction.html", summary=summary, with_spans=self.with_spans, data=data)

    def close(self) -> None:
        self.counts.close()

    def _top(self, label: str) -> list[list[tuple[str, int]]]:
        query = (
            "SELECT max(text), sum(n) AS total FROM counts WHERE label = ? AND step >= ? "
            "GROUP BY name ORDER BY total DESC, name LIMIT ?"
        )
        return [self.counts.execute(query, (label, s, _TOP)).fetchall() for s in range(_STEPS)]


def _step(confidence: float | None) -> int:
    # Rounded as in the tables, so that filtering a table gives the page's counts.
    ten_thousandths = 10_000 if confidence is None else round(confidence * 10_000)
    return min(ten_thousandths * _STEPS // 10_000, _STEPS - 1)


def _shown(article: Document) -> dict[str, Any]:
    details = {name: text for name, value in article.meta.items() if (text := as_text(value))}
    title = next((name for name in details if name.lower() in _TITLES), None)
    return {
        "id": as_text(article.id),
        "title": details.pop(title)[:300] if title else None,
        "details": [(name, text) for name, text in details.items() if len(text) <= 120][:_DETAILS],
        "probability": article.probability and round(article.probability, 2),
        # Cut here, because JavaScript counts an emoji as two characters.
        "parts": [
            part
            if isinstance(part, str)
            else (part.text, part.label, _step(part.confidence), round(part.confidence or 0, 2))
            for part in segments((article.text or ""), article.spans)
        ],
    }
