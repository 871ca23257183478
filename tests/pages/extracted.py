"""Small jobs whose spans and events are known, and their pages."""

from contextlib import closing
from dataclasses import replace
from datetime import date

import msgspec

from sparta.events.event import Account, Event, Excerpt
from sparta.pages.extraction_page import ExtractionPage
from tests.extraction.tagged_articles import LABELS, tagged

WORDS = {
    "marched": ("B-trigger", 0.9),
    "Marched": ("B-trigger", 0.9),
    "struck": ("B-trigger", 0.55),
    "Lima": ("B-place", 0.99),
    "Pune": ("B-place", 0.6),
    "Monday": ("B-etime", 0.9),
    "<": ("B-organizer", 0.7),
}
TOWNS = {"Lima": (-12.04, -77.03), "Callao": (-12.06, -77.12), "Pune": (18.52, 73.86)}


def article(id, text, **meta):
    return tagged(id, text, WORDS, **meta)


def event(id, day=None, town=None, **fields):
    latitude, longitude = TOWNS.get(town, (None, None))
    where = {"place": town, "latitude": latitude, "longitude": longitude}
    usual = {"form": "demonstration", "confidence": 0.9, "place_precision": town and "town"}
    return Event(id, day and date.fromisoformat(day), **where, **usual | fields)


def reported(pairs):
    """Articles and their events. The evidence is an article's last sentence with a span."""
    accounts, merged = {}, {}
    for position, (report, told) in enumerate(pairs):
        if told:
            best = Excerpt(*report.sentences[report.spans[-1].sentence].extent)
            words = {"place": [Excerpt(s.start, s.end) for s in report.spans if s.label == "place"]}
            own = accounts.setdefault(told.event, [])
            own.append(Account(report.id, position, (best,), words))
            merged[told.event] = msgspec.structs.replace(
                told, accounts=tuple(own), evidence=report.text[best.start : best.end]
            )
    articles = [replace(a, events=(merged[told.event],) if told else ()) for a, told in pairs]
    return articles, list(merged.values())


def write_page(path, articles, events=(), labels=LABELS, **summary):
    usual = {"models": ["demo"], "articles": len(articles), "spans": 0, "skipped": 0}
    usual |= {"has_filter": False, "trained_on_sample": False}
    with closing(ExtractionPage(labels)) as page:
        for one in articles:
            page.add(one)
        path.write_bytes(page.render(usual | summary, events))
    return path
