"""The corrected tables. They are the extraction's own, with who reviewed each row."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sparta.coding.corrections import Change, Corrections
from sparta.coding.settling import Settled
from sparta.coding.workbook import PROTEST
from sparta.events.event import EVENT_COLUMNS
from sparta.events.tables import COUNT_COLUMNS, GEOJSON, WORKBOOK, count_rows, write_geojson
from sparta.extraction.folder import Extraction
from sparta.extraction.rows import article_columns, article_row
from sparta.formats.table_writers import Tables, open_tables


def write_corrected(
    out: Path, source: Extraction, corrections: Corrections, settled: Sequence[Settled]
) -> None:
    evidence, events = source.summary["evidence"], list(corrections.events.values())
    columns = [name for name in EVENT_COLUMNS if evidence or name != "evidence"]
    with open_tables(out, source.summary["formats"], WORKBOOK) as tables:
        add = tables.open("events", [*columns, "review", "coders"], cuts_long_cells=True)
        for event in events:
            cells, coders = event.cells(), "; ".join(sorted(corrections.coders[event.event]))
            add([*map(cells.get, columns), corrections.reviews.get(event.event), coders or None])
        add = tables.open("counts", COUNT_COLUMNS)
        for row in count_rows(events, source.articles_by_day):
            add(row)
        _add_articles(tables, source, corrections, settled)
        add = tables.open("changes", Change._fields, cuts_long_cells=True)
        for change in corrections.changes:
            add(change)
    write_geojson(out / GEOJSON, events, evidence)


def _add_articles(
    tables: Tables, source: Extraction, corrections: Corrections, settled: Sequence[Settled]
) -> None:
    events, by_position = defaultdict(list), {one.article.position: one for one in settled}
    for event in corrections.events.values():
        for account in event.accounts:
            events[account.position].append(event)
    meta = list(dict.fromkeys(name for article in source.articles() for name in article.meta))
    columns = [*article_columns(meta), "coded_as_protest", "coded_by"]
    add = tables.open("articles", columns, cuts_long_cells=True)
    for position, article in enumerate(source.articles()):
        answer: list[object] = [None, None]
        if (one := by_position.get(position)) and one.coding.is_protest is not None:
            answer = [int(one.coding.is_protest), "; ".join(one.coders[None, PROTEST])]
        add([*article_row(replace(article, events=tuple(events.get(position, ()))), meta), *answer])
