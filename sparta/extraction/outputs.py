"""The tables and the page, written in one pass over the tagged articles."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from datetime import date
from pathlib import Path
from typing import Any, cast

from sparta.document import Document
from sparta.events.event import Event
from sparta.events.tables import (
    COUNT_COLUMNS,
    GEOJSON,
    WORKBOOK,
    add_events,
    count_rows,
    write_geojson,
)
from sparta.extraction.folder import open_store
from sparta.extraction.rows import (
    SPAN_COLUMNS,
    Mentions,
    article_columns,
    article_row,
    span_rows,
)
from sparta.extraction.summary import About, Outputs, Skipped, Tallies
from sparta.formats.json_lines import whole_text
from sparta.formats.table_writers import as_text, open_tables
from sparta.inference.prefilter import PREFILTERED
from sparta.languages import NAMES
from sparta.pages.extraction_page import ExtractionPage
from sparta.runtime.storage import atomic_path

PAGE = "report.html"
_SKIPPED_IN_SUMMARY = 100


def write_outputs(
    articles: Iterable[Document],
    total: int,
    events: list[Event],
    out: Path,
    mentions: Mentions,
    formats: Sequence[str],
    about: About,
) -> Outputs:
    """Write every file, and return `about` with the counts. No file appears before it is whole."""
    counts = dict.fromkeys(Tallies.__annotations__, 0)
    by_day: Counter[date | None] = Counter()
    labels = dict.fromkeys(mentions.labels, 0)
    first_skipped: list[Skipped] = []
    with ExitStack() as stack:
        tables = stack.enter_context(open_tables(out, formats, WORKBOOK))
        store = stack.enter_context(open_store(out, events, total))
        page = stack.enter_context(closing(ExtractionPage(mentions.labels)))
        add_events(tables, events, mentions.evidence)
        add_article = tables.open("articles", article_columns(mentions.meta))
        add_count = tables.open("counts", COUNT_COLUMNS)
        adders = {
            name: tables.open(name, columns, has_own_workbook=True)
            for name, columns in (("mentions", mentions.columns), ("spans", SPAN_COLUMNS))
        }

        def add(name: str, rows: Iterable[Sequence[Any]]) -> None:
            for row in rows:
                counts[name] += 1
                adders[name](row)

        for position, article in enumerate(articles):
            counts["articles"] += 1
            store(article)
            page.add(article)
            add_article(article_row(article, mentions.meta))
            if article.problem:
                if "skipped" not in adders:
                    columns = ("id", "reason")
                    adders["skipped"] = tables.open("skipped", columns, has_own_workbook=True)
                add("skipped", [(article.id, article.problem)])
                if len(first_skipped) < _SKIPPED_IN_SUMMARY:
                    id, reason = map(whole_text, (as_text(article.id), article.problem))
                    first_skipped.append({"id": id, "reason": reason})
                continue
            by_day[article.published] += 1
            counts["undated"] += article.published is None
            counts["prefiltered"] += article.meta.get(PREFILTERED) is True
            counts["copies"] += article.duplicate_of is not None
            counts["other_languages"] += article.lang not in NAMES
            counts["filtered" if article.is_protest is False else "tagged"] += 1
            add("spans", span_rows(article))
            add("mentions", mentions.rows(article, position))
            for span in article.spans:
                labels[span.label] += 1
        for row in count_rows(events, by_day):
            add_count(row)
        write_geojson(out / GEOJSON, events, mentions.evidence)
        summary: Outputs = {
            **about,
            **cast(Tallies, counts),
            "events": len(events),
            "has_filter": mentions.filters,
            "labels": labels,
            "first_skipped": first_skipped,
            "files": [*tables.files, GEOJSON, PAGE],
        }
        stack.enter_context(atomic_path(out / PAGE)).write_bytes(page.render(summary, events))
    return summary
