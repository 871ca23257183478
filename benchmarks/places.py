"""How many place names are resolved to within 25 km, and what that costs.

python benchmarks/places.py LGL.jsonl [--protests FILE.jsonl]... [--gazetteer FILE]

LGL's rows have `text` and `gold`, a list of spans with `start`, `end`, `class`, `latitude` and
`longitude`. Protest rows have `text`, `country` and `gold.place`, and no tagger is used on them.
"""

import argparse
import json
import math
import resource
import time
from pathlib import Path

from sparta.events.gazetteer import open_gazetteer
from sparta.events.gazetteer_index import unit_vector
from sparta.events.place_names import find_place_names
from sparta.events.places import resolve_places


def rows_of(path):
    with Path(path).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def is_right(place, gold):
    if not place:
        return False
    here = unit_vector(place.latitude, place.longitude)
    return 6371 * math.dist(here, unit_vector(gold["latitude"], gold["longitude"])) <= 25


def towns_of_lgl(rows, gazetteer=None):
    """Each town with its answer. The resolver is given all of an article's spans."""
    for row in rows:
        spans = [(gold["start"], gold["end"]) for gold in row["gold"]]
        places = resolve_places(row["text"], spans, gazetteer=gazetteer)
        for place, gold in zip(places, row["gold"], strict=True):
            if gold["class"] == "P":
                yield place, gold


def first_towns(rows, gazetteer=None, with_country=True):
    """The first town that is found in each article whose place is known."""
    for row in rows:
        if gold := row["gold"]["place"]:
            text, country = row["text"], row["country"] if with_country else None
            spans = find_place_names(text, 0, len(text), country, gazetteer)
            places = resolve_places(text, spans, country, gazetteer)
            yield next((one for one in places if one and one.precision == "town"), None), gold


def report(name, answers, articles):
    started = time.process_time()
    answers = list(answers)
    each = 1000 * (time.process_time() - started) / articles
    right = 100 * sum(is_right(*answer) for answer in answers) / len(answers)
    empty = 100 * sum(not place for place, _ in answers) / len(answers)
    print(
        f"{name}: {right:.1f}% of {len(answers)} right, {empty:.1f}% unanswered, "
        f"{each:.2f} ms of CPU for an article"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lgl")
    parser.add_argument("--protests", action="append", default=[])
    parser.add_argument("--gazetteer")
    options = parser.parse_args()
    started = time.process_time()
    index = open_gazetteer(options.gazetteer)
    resolve_places("Paris", [(0, 5)], gazetteer=index)
    print(f"Start-up: {time.process_time() - started:.2f} s of CPU, with indexing on a first run")
    articles = rows_of(options.lgl)
    middle = len(articles) // 2
    halves = {"first half": articles[:middle], "second half": articles[middle:], "all": articles}
    for name, part in halves.items():
        report(f"LGL, {name}", towns_of_lgl(part, index), len(part))
    for path in options.protests:
        placed = [row for row in rows_of(path) if row["gold"]["place"]]
        report(path, first_towns(placed, index), len(placed))
        report(f"{path}, country withheld", first_towns(placed, index, False), len(placed))
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
