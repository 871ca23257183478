"""Time the extraction page in Chromium, from each action to the frame that shows its result.

    python benchmarks/pages.py ARTICLES.jsonl [--events 20000] [--keep PAGE.html]

ARTICLES.jsonl has a "text" in each row. Its texts are repeated and given random spans, days and
places, so no model is needed. The target is 200 ms for every action with 20,000 events.
"""

import argparse
import json
import random
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from sparta.document import Document
from sparta.events.event import FORMS, Account, Event, Excerpt
from sparta.formats.splitting import split
from sparta.pages.extraction_page import ExtractionPage

TARGET_MS = 200
LABELS = ["trigger", "participant", "organizer", "target", "place", "fname", "etime"]
TIMED = """async ([selector, value]) => {
  const start = performance.now();
  const control = document.querySelector(selector);
  if (value !== null) control.value = value;
  const key = new KeyboardEvent("keydown", { key: "Enter", bubbles: true });
  if (control instanceof SVGElement) control.dispatchEvent(key);
  else if (value === null) control.click();
  else control.dispatchEvent(new Event("input"));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""
ACTIONS = [
    ("search a letter", "#search", "e"),
    ("search three words", "#search", "police the capital"),
    ("search in vain", "#search", "aeiouaeiou"),
    ("search a number", "#search", '"500"'),
    ("clear", "#active .link:last-child", None),
    ("sort", "[data-key='sort Size']", None),
    ("next page", "[data-key=Next]", None),
    ("open an event", ".opener", None),
    ("move the slider", "#confidence", "2"),
    ("choose a form", "#chips .chip", None),
    ("zoom the map", "#dots circle", None),
    ("choose a week", "#timeline [role=button]", None),
    ("clear all", "#active .link:last-child", None),
    ("show articles", "#show-articles", None),
    ("choose a span", "#top .bar", None),
    ("search articles", "#search", "aeiouaeiou"),
]


def articles(texts: list[str], count: int) -> Iterator[Document]:
    draw = random.Random(0)
    tags = ["O"] * 80 + [f"B-{label}" for label in LABELS]
    tagged = [
        [
            replace(
                sentence,
                tags=tuple(draw.choices(tags, k=len(sentence.words))),
                confidences=(draw.uniform(0.5, 1),) * len(sentence.words),
            )
            for sentence in split(text)
        ]
        for text in texts
    ]
    towns = [(draw.uniform(-35, 55), draw.uniform(-110, 140)) for _ in range(count // 4 + 1)]
    for n in range(count):
        text, sentences = texts[n % len(texts)], tagged[n % len(texts)]
        best, town = Excerpt(*draw.choice(sentences).extent), draw.randrange(len(towns))
        event = Event(
            f"e{n}",
            date(2015, 1, 1) + timedelta(draw.randrange(3650)),
            place=f"Town {town}",
            geonameid=town,
            latitude=towns[town][0],
            longitude=towns[town][1],
            place_precision="town",
            size=draw.randrange(10_000),
            form=draw.choice(FORMS),
            articles=(n,),
            evidence=text[best.start : best.end],
            confidence=draw.uniform(0.5, 1),
            accounts=(Account(n, n, (best,), {}),),
        )
        yield Document(tuple(sentences), id=n, text=text, meta={"source": "Wire"}, events=(event,))


def write_page(path: Path, texts: list[str], count: int) -> None:
    events: list[Event] = []
    with closing(ExtractionPage(LABELS)) as page:
        for article in articles(texts, count):
            page.add(article)
            events += article.events
        summary = {"models": ["none"], "articles": count, "has_filter": False, "skipped": 0}
        path.write_bytes(page.render(summary | {"trained_on_sample": False}, events))


def measure(path: Path, repeats: int) -> float:
    times: dict[str, list[tuple[float, float]]] = {"open the page": []}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(repeats):
            page = browser.new_page()
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable", {"timeDomain": "threadTicks"})

            def busy(session=session) -> float:  # type: ignore[no-untyped-def]
                metrics = session.send("Performance.getMetrics")["metrics"]
                return 1000 * next(m["value"] for m in metrics if m["name"] == "TaskDuration")

            start = time.perf_counter()
            page.goto(path.resolve().as_uri())
            times["open the page"].append((1000 * (time.perf_counter() - start), busy()))
            for name, *action in ACTIONS:
                before = busy()
                times.setdefault(name, []).append((page.evaluate(TIMED, action), busy() - before))
            page.close()
    print(f"{'median ms':20}{'elapsed':>9}{'CPU':>7}")
    medians = {name: [*map(median, zip(*own, strict=True))] for name, own in times.items()}
    for name, (elapsed, cpu) in medians.items():
        print(f"{name:20}{elapsed:9.0f}{cpu:7.0f}")
    return max(medians[name][0] for name, *_ in ACTIONS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--events", type=int, default=20_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="Leave the page here.")
    options = parser.parse_args()
    lines = options.articles.read_text(encoding="utf-8").split("\n")[:500]
    texts = [text for line in lines if line and (text := json.loads(line)["text"].strip())]
    with TemporaryDirectory() as scratch:
        path, start = options.keep or Path(scratch) / "report.html", time.process_time()
        write_page(path, texts, options.events)
        size, seconds = path.stat().st_size / 1e6, time.process_time() - start
        print(f"{options.events:,} events: {size:.1f} MB, made in {seconds:.1f} CPU seconds")
        slowest = measure(path, options.repeats)
    print(f"The slowest action took {slowest:.0f} ms, and the target is {TARGET_MS}.")
    sys.exit(slowest > TARGET_MS)


if __name__ == "__main__":
    main()
