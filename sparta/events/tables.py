"""Events as a table, as weekly counts and as GeoJSON."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any

from sparta.events.event import EVENT_COLUMNS, Event
from sparta.formats.table_writers import Tables, as_text
from sparta.runtime.storage import atomic_path

WORKBOOK, GEOJSON = "events.xlsx", "events.geojson"
_PLACE_COLUMNS = ("place", "admin1", "country", "geonameid", "place_precision")
COUNT_COLUMNS = ("week", "week_start", *_PLACE_COLUMNS, "events", "articles")
_NO_PLACE = (None,) * len(_PLACE_COLUMNS)
# One mistyped year would otherwise add thousands of weeks for every place.
_LONGEST_GAP = timedelta(weeks=53)

ArticlesByDay = Mapping[date | None, int]
"""How many articles were read for each day of publication."""


def add_events(tables: Tables, events: Iterable[Event], evidence: bool = True) -> None:
    columns = _columns(evidence)
    add = tables.open("events", columns, cuts_long_cells=True)
    for event in events:
        cells = event.cells()
        add([cells[name] for name in columns])


def count_rows(events: Iterable[Event], articles_by_day: ArticlesByDay) -> Iterator[list[Any]]:
    """Every place in every week. What has no known week or place has empty cells for it."""
    articles: Counter[date | None] = Counter()
    for day, count in articles_by_day.items():
        articles[_monday(day)] += count
    counts = Counter(
        (
            None if event.date_precision in ("month", "year") else _monday(event.date),
            tuple(getattr(event, name) for name in _PLACE_COLUMNS),
        )
        for event in events
    )
    places = {place for _, place in counts} or {_NO_PLACE}
    in_order = sorted(
        places, key=lambda p: (p == _NO_PLACE, [as_text(v) for v in (p[2], p[1], *p)])
    )
    read = sorted(filter(None, articles))
    weeks = {*articles, *(week for week, _ in counts)}
    for first, last in pairwise(read):
        if last - first <= _LONGEST_GAP:
            weeks.update(first + timedelta(days) for days in range(0, (last - first).days, 7))
    for week in sorted(weeks, key=lambda week: week or date.max):
        name = week and "{}-W{:02}".format(*week.isocalendar())
        for place in in_order:
            yield [name, week, *place, counts[week, place], articles[week]]


def write_geojson(path: Path, events: Iterable[Event], evidence: bool = True) -> None:
    """An event without a place is a feature without a geometry, so that none is lost."""
    columns = _columns(evidence)
    with (
        atomic_path(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
    ):
        file.write('{"type": "FeatureCollection", "features": [')
        for index, event in enumerate(events):
            cells = event.cells()
            point = {"type": "Point", "coordinates": [event.longitude, event.latitude]}
            feature = {
                "type": "Feature",
                "id": event.event,
                "geometry": None if event.latitude is None else point,
                "properties": {name: cells[name] for name in columns},
            }
            file.write(f"{',' * bool(index)}\n{as_text(feature)}")
        file.write("\n]}\n")


def _columns(evidence: bool) -> list[str]:
    return [name for name in EVENT_COLUMNS if evidence or name != "evidence"]


def _monday(day: date | None) -> date | None:
    return day and day - timedelta(day.weekday())
