"""An extraction with known events, and a coder who fills in its workbooks."""

import csv
from dataclasses import replace
from datetime import date
from pathlib import Path

import openpyxl

from sparta.events.event import Account, Event, Excerpt
from sparta.extraction.folder import open_store
from sparta.extraction.summary import Tallies
from sparta.runtime.jobs import JobRecord
from sparta.runtime.records import write_record
from tests.extraction.tagged_articles import tagged

DAY, PUBLISHED = date(2024, 5, 6), date(2024, 5, 7)
TAGS = {"Workers": ("B-participant", 0.9), "marched": ("B-trigger", 0.9)}
TAGS |= {"strike": ("B-trigger", 0.6)}
COLUMNS = {"protest": "protest?", "same_as": "same as"}
COLUMNS |= {name: f"your {name}" for name in ("day", "place", "size", "form")}
ALL_RIGHT = dict.fromkeys(("day", "place", "size", "form"), "right") | {"decision": "keep"}


def report(id, text="Workers marched in Lima. A strike followed.", **fields):
    fields = {"label": 1, "probability": 0.9, "published": PUBLISHED} | fields
    return replace(tagged(id, f"{text} It is {id}.", TAGS), **fields)


def other(id, probability=0.01, text="Shares rose.", **fields):
    article = tagged(id, f"{text} It is {id}.", {})
    return replace(article, label=0, probability=probability, published=PUBLISHED, **fields)


def event(id, articles, *positions, sentence=0, **fields):
    accounts = tuple(
        Account(articles[p].id, p, (Excerpt(*articles[p].sentences[sentence].extent),), {})
        for p in positions
    )
    usual = {"date": DAY, "date_precision": "day", "size": 200, "size_high": 200}
    usual |= {"place": "Lima", "country": "PE", "latitude": -12.0, "longitude": -77.0}
    usual |= {"form": "demonstration", "sources": len(positions)}
    return Event(
        id, articles=tuple(a.article for a in accounts), accounts=accounts, **usual | fields
    )


def write_extraction(folder, articles, events, model="runs/demo", has_filter=True, gazetteer=None):
    folder = Path(folder)
    folder.mkdir(parents=True)
    with open_store(folder, events, len(articles)) as add:
        for article in articles:
            add(article)
    summary = {"events": len(events), "formats": ["csv"], "evidence": True}
    summary |= {"has_filter": has_filter, "model_folders": [str(model)]}
    summary |= {name: [] for name in ("models", "warnings", "first_skipped", "files")}
    summary |= dict.fromkeys([*Tallies.__annotations__, "repeated_ids"], 0)
    summary |= {"gazetteer_file": gazetteer, "trained_on_sample": False, "labels": {}}
    origins = {"inputs": [], "models": [], "gazetteer": None}
    summary["provenance"] = origins | {"versions": {"sparta": "0.2.0"}}
    write_record(
        folder / "extraction.json", JobRecord("finished", "sparta extract", {}, "", summary)
    )
    return folder


def small_extraction(folder="protests", **more):
    """a has two events. b, its copy c and d share one. e is a miss, and f is other news."""
    articles = [report("a"), report("b"), report("c", duplicate_of="b"), report("d")]
    articles += [other("e", 0.4, "Nurses rallied in Recife."), other("f")]
    events = [
        event("march", articles, 0),
        event("strike", articles, 0, sentence=1, form="strike", place="Cusco", size=None),
        event("shared", articles, 1, 2, 3, sources=2),
    ]
    return write_extraction(folder, articles, events, **more)


def large_extraction(folder="protests", reports=40, others=200):
    articles = [report(f"p{n}") for n in range(reports)]
    articles += [other(f"n{n}", 0.4 - 0.3 * n / others) for n in range(others)]
    return write_extraction(folder, articles, [event(f"e{n}", articles, n) for n in range(reports)])


class Coder:
    """Edits a workbook. An article is named by its id, and a row by its kind and its turn."""

    def __init__(self, path):
        self.path, self.book = path, openpyxl.load_workbook(path)
        self.sheet = self.book["Articles"]
        self.header = [cell.value for cell in self.sheet[1]]
        self.rows = {}
        for cells in self.sheet.iter_rows(min_row=2):
            row = dict(zip(self.header, cells, strict=True))
            if (kind := row["kind"].value) == "title":
                own = self.rows[row["text"].value.partition(", published")[0]] = {}
            own.setdefault("E" if kind[0] == "E" else kind, []).append(row)

    def say(self, id, protest=None, *events, added=()):
        self.fill(self.rows[id]["question"][0], protest=protest)
        for row, answers in zip(self.rows[id].get("E", ()), events, strict=False):
            self.fill(row, **answers)
        spare = self.rows[id].get("missed") or self.rows[id]["event"]
        for row, answers in zip(spare, added, strict=False):
            self.fill(row, **answers)
        return self

    def fill(self, row, **answers):
        for name, value in answers.items():
            row[COLUMNS.get(name, name)].value = value

    def save(self, path=None, name=None):
        self.book["Instructions"]["B3"] = name
        self.book.save(path or self.path)
        return path or self.path


def table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def values(result):
    return {name: figure["value"] for name, figure in result["figures"].items()}
