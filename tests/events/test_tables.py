import json
from datetime import date, datetime

import openpyxl

from sparta.events.event import EVENT_COLUMNS, Event
from sparta.events.tables import (
    COUNT_COLUMNS,
    GEOJSON,
    WORKBOOK,
    add_events,
    count_rows,
    write_geojson,
)
from sparta.formats.table_writers import open_tables

LEEDS = {"place": "Leeds", "country": "GB", "latitude": 53.8, "longitude": -1.5}
EVENTS = [
    Event("a", date(2024, 12, 31), size=300, participants=("=1+1", "nurses"), **LEEDS),
    Event("b", date(2024, 12, 1), date_precision="month", **LEEDS),
    Event("c", date(2024, 12, 17), articles=(7, "x")),
]
READ = {date(2024, 12, 16): 2, date(2025, 1, 2): 5, date(1924, 12, 16): 1}


def test_counts_have_zeros_and_a_denominator_and_lose_no_event():
    assert [(row[0], row[2], *row[-2:]) for row in count_rows(EVENTS, READ)] == [
        ("1924-W51", "Leeds", 0, 1),
        ("1924-W51", None, 0, 1),
        ("2024-W51", "Leeds", 0, 2),
        ("2024-W51", None, 1, 2),
        ("2024-W52", "Leeds", 0, 0),
        ("2024-W52", None, 0, 0),
        ("2025-W01", "Leeds", 1, 5),
        ("2025-W01", None, 0, 5),
        (None, "Leeds", 1, 0),
        (None, None, 0, 0),
    ]
    assert [row[-2:] for row in count_rows([], {None: 3})] == [[0, 3]]


def write_events(events, articles_by_day, out, formats):
    with open_tables(out, formats, WORKBOOK) as tables:
        add_events(tables, events)
        add = tables.open("counts", COUNT_COLUMNS)
        for row in count_rows(events, articles_by_day):
            add(row)
    write_geojson(out / GEOJSON, events)
    return [*tables.files, GEOJSON]


def test_every_format_keeps_its_types(tmp_path):
    files = write_events(EVENTS, READ, tmp_path, ["csv", "jsonl", "xlsx"])
    assert sorted(files) == sorted(path.name for path in tmp_path.iterdir())
    assert "a,2024-12-31," in (tmp_path / "events.csv").read_text("utf-8")
    rows = list(map(json.loads, (tmp_path / "events.jsonl").read_bytes().splitlines()))
    assert (rows[0]["date"], rows[0]["size"], rows[2]["articles"]) == ("2024-12-31", 300, "7; x")
    book = openpyxl.load_workbook(tmp_path / "events.xlsx")
    assert book.sheetnames == ["events", "counts"]
    assert all(sheet.auto_filter.ref == sheet.dimensions for sheet in book)
    assert all(sheet.freeze_panes == "A2" for sheet in book)
    first = dict(zip(EVENT_COLUMNS, book["events"][2], strict=True))
    assert (first["date"].value, first["size"].value) == (datetime(2024, 12, 31), 300)
    assert (first["participants"].value, first["participants"].data_type) == ("=1+1; nurses", "s")
    features = json.loads((tmp_path / "events.geojson").read_bytes())["features"]
    assert [feature["properties"] for feature in features] == rows
    assert features[0]["geometry"]["coordinates"] == [-1.5, 53.8] and not features[2]["geometry"]


def test_a_list_that_excel_cannot_hold_is_cut_with_a_warning(tmp_path, capsys):
    write_events([Event("big", articles=tuple(range(10_000)))], {}, tmp_path, ["xlsx"])
    row = [cell.value for cell in openpyxl.load_workbook(tmp_path / "events.xlsx")["events"][2]]
    assert "cut short" in row[EVENT_COLUMNS.index("articles")]
    assert "articles of big" in capsys.readouterr().err
