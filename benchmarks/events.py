"""Measure the event table: how right it is, and what it costs.

    python benchmarks/events.py protests PROTESTS.jsonl --model RUN
    python benchmarks/events.py cases EVENTS.jsonl --model RUN
    python benchmarks/events.py cost ARTICLES.jsonl --model RUN
    python benchmarks/events.py merging

A row of PROTESTS.jsonl has `id`, `date`, `country`, `text` and `gold`, with the day, the town and
the size or null. A row of EVENTS.jsonl has `expected`, a list of events. Both are extracted by the
whole command, without those keys.
"""

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import time
from collections import Counter, defaultdict
from contextlib import nullcontext
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import sparta
from sparta.events.event import Account, Event
from sparta.events.event_places import kilometres_between
from sparta.events.merging import merge_events


def read_rows(path: Path) -> list[dict]:
    return list(map(json.loads, path.read_bytes().splitlines()))


def table(path: Path) -> list[dict]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def extracted(rows: list[dict], hidden: str, model: str) -> tuple[list[dict], list[dict]]:
    """The rows of events.csv and of mentions.csv."""
    with TemporaryDirectory() as scratch:
        articles, out = Path(scratch, "articles.jsonl"), Path(scratch, "out")
        lines = (json.dumps({k: v for k, v in row.items() if k != hidden}) for row in rows)
        articles.write_text("\n".join(lines))
        sparta.extract(articles, model=model, out=out)
        return table(out / "events.csv"), table(out / "mentions.csv")


def is_right(name: str, gold: object, event: dict) -> bool:
    if not event.get(name):
        return False
    if name == "place":
        found = SimpleNamespace(**{k: float(event[k] or 0) for k in ("latitude", "longitude")})
        return kilometres_between(found, SimpleNamespace(**gold)) <= 25
    return event[name] == gold if name == "date" else len(event[name]) == len(str(gold))


def protests(rows: list[dict], model: str) -> None:
    """An article's answer is the first event of its first mention. No answer is a wrong one."""
    events, mentions = extracted(rows, "gold", model)
    by_id = {event["event"]: event for event in events}
    first = {mention["id"]: mention["event"].split("; ")[0] for mention in reversed(mentions)}
    answers = {id: by_id[event] for id, event in first.items() if event}
    print(f"{len(rows)} articles: {len(first)} have a mention, and {len(answers)} an answer")
    for name in ("date", "place", "size"):
        scored = [row for row in rows if row["gold"][name] is not None]
        marks = [is_right(name, row["gold"][name], answers.get(row["id"], {})) for row in scored]
        answered = sum(row["id"] in answers for row in scored)
        print(
            f"{name}: {sum(marks) / len(marks):.1%} of {len(marks)}, "
            f"and {sum(marks) / answered:.1%} of the {answered} with an event"
        )
    sources = [event["articles"].split("; ") for event in events]
    merged = {id for ids in sources if len(ids) > 1 for id in ids}
    print(f"events per article: {sum(map(len, sources)) / len(rows):.2f}")
    print(f"articles merged with another: {len(merged) / len(rows):.1%}")


def cases(rows: list[dict], model: str) -> None:
    found = defaultdict(list)
    for event in extracted(rows, "expected", model)[0]:
        for id in event["articles"].split("; "):
            found[id].append(event)
    right = 0
    for row in rows:
        own = found[row["id"]]
        wanted = [
            {k: str(v or "") for k, v in event.items() if k != "same_as"}
            | {"articles": {row["id"], event.get("same_as", row["id"])}}
            for event in row["expected"]
        ]
        given = [event | {"articles": set(event["articles"].split("; "))} for event in own]
        if len(own) == len(wanted) and all(
            any(all(event[k] == v for k, v in want.items()) for event in given) for want in wanted
        ):
            right += 1
        else:
            shown = ("date", "place", "size", "form", "articles")
            print(f"{row['id']}: {[[event[name] for name in shown] for event in own]}")
    print(f"{right} of {len(rows)} articles give exactly their expected events")


def timed_run(articles: Path, model: str, with_events: bool) -> None:
    """One process's CPU seconds and peak memory, as JSON. Without events, it does as 0.1 did."""
    from sparta.extraction import extractor, job, outputs

    if not with_events:
        extractor.events_of = lambda *_: ()
        extractor.language_of = lambda _: "en"
        extractor._gazetteer = lambda _: None
        job.Joined = lambda *_: SimpleNamespace(events=[], applied_to=iter)
        outputs.open_store = lambda *_: nullcontext(lambda _: None)
        outputs.count_rows = lambda *_: ()
    with TemporaryDirectory() as scratch:
        sparta.extract(articles, model=model, out=Path(scratch, "out"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(json.dumps([time.process_time(), peak / 2 ** (20 if sys.platform == "darwin" else 10)]))


def cost(articles: Path, model: str) -> None:
    def measured(path: Path, measure: str) -> list[float]:
        command = [sys.executable, __file__, measure, path, "--model", model]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)

    with TemporaryDirectory() as scratch:
        one = Path(scratch, "one.jsonl")
        one.write_bytes(articles.read_bytes().splitlines()[0])
        sparta.resolve_places("Lima", [(0, 4)])  # The gazetteer is indexed only once.
        for name, path in (("one article", one), ("all articles", articles)):
            (seconds, peak), (more, higher) = (measured(path, m) for m in ("_without", "_with"))
            print(
                f"{name}: events add {more - seconds:.2f} s of CPU ({more / seconds - 1:.0%}) "
                f"and {higher - peak:.0f} MB to {seconds:.1f} s and {peak:.0f} MB"
            )


def reports(count: int, towns: int, days: int) -> list[Event]:
    draw = random.Random(0)
    crowds = ["teachers", "nurses", "protesters", *(f"x{chr(97 + n % 26)}" for n in range(5))]
    found = []
    for n in range(count):
        crowd = "".join(draw.choices("abcdefghij", k=6)) if n % 2 else draw.choice(crowds)
        found.append(
            Event(
                f"ev{n}",
                date(2020, 1, 1) + timedelta(draw.randrange(days)),
                date_precision="day",
                geonameid=1 + draw.randrange(towns),
                place_precision="town",
                form="strike",
                participants=(crowd,),
                articles=(n,),
                evidence=f"{crowd} went on strike.",
                accounts=(Account(n, n, (), {}, crowd=(crowd,)),),
            )
        )
    return found


def merging() -> None:
    """The second layout is the worst case: one town on one day, and mostly different crowds."""
    for layout in ("spread out", "all in one place"):
        each = Counter()
        for count in (1_000, 100_000):
            given = reports(count, *((20, count // 50) if layout == "spread out" else (1, 1)))
            repeats, start = max(1, 20_000 // count), time.process_time()
            for _ in range(repeats):
                merged = merge_events(given, {})
            each[count] = (time.process_time() - start) / repeats / count
            print(f"{layout}: {count:,} into {len(merged):,}, {each[count] * 1e6:.0f} µs for each")
        print(f"{layout}: {each[100_000] / each[1_000]:.2f} times as long for each at 100,000")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", help="protests, cases, cost or merging")
    parser.add_argument("articles", type=Path, nargs="?")
    parser.add_argument("--model")
    options = parser.parse_args()
    if options.measure == "merging":
        merging()
    elif not (options.articles and options.model):
        parser.error("Give a file of articles and --model.")
    elif options.measure == "cost":
        cost(options.articles, options.model)
    elif options.measure in ("_with", "_without"):
        timed_run(options.articles, options.model, options.measure == "_with")
    else:
        {"protests": protests, "cases": cases}[options.measure](
            read_rows(options.articles), options.model
        )


if __name__ == "__main__":
    main()
