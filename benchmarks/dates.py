"""Accuracy and speed of the rules for days, crowd sizes and factuality.

python benchmarks/dates.py [--dates FILE...] [--protests FILE...] [--sentences FILE...] [--errors]

--dates: rows with `text`, `start`, `end`, `date`, `lang` and the day as `gold`.
--protests: rows with `text`, `date` and `gold`, which has `date` and `size`.
--sentences: a subtask 2 file.
"""

import argparse
import json
import re
import time
from pathlib import Path

from sparta.events.dates import find_date_phrases, resolve_dates
from sparta.events.factuality import has_happened
from sparta.events.forms import form_of
from sparta.events.sizes import crowd_size
from sparta.formats.splitting import sentence_spans

# Stands in for a tagger, so that the rules are measured alone.
TRIGGER = re.compile(
    r"\b(protest(s|ed|ing)?|demonstrat(e|ed|ing|ions?)|strikes?|rall(y|ies|ied)|(?-i:march)(ed|es)?"
    r"|riot(s|ed|ing)|dharna|bandh|agitation|blockade|boycott(ed)?|sit.in|clash(es|ed))\b",
    re.IGNORECASE,
)


def rows_of(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def report(name, results, show_errors):
    """Each result is the answer, the gold value and the text."""
    wrong = [result for result in results if result[0] != result[1]]
    print(f"{name}: {100 - 100 * len(wrong) / len(results):.1f}% of {len(results)}")
    for result in wrong if show_errors else ():
        print("   ", *result)


def marked_days(path, show_errors):
    """The halves alternate by the article's date, so no article lies in both."""
    rows = rows_of(path)
    tuning = set(sorted({row["date"] for row in rows})[::2])
    halves = {True: [], False: []}
    for row in rows:
        text, start, end = row["text"], row["start"], row["end"]
        [day] = resolve_dates(text, [(start, end)], row["date"], row["lang"])
        shown = (
            f"{row['date']} {text[max(start - 90, 0) : start]}[{text[start:end]}]{text[end:][:60]}"
        )
        halves[row["date"] in tuning].append((day and str(day.date), row["gold"], shown))
    report(f"{path}, tuning half", halves[True], show_errors)
    report(f"{path}, other half", halves[False], False)
    report(f"{path}, all", halves[True] + halves[False], False)


def protests(path, show_errors):
    """The first day and size, with sentences that have a trigger first and numbers before words."""
    days, sizes = [], []
    for row in rows_of(path):
        text, gold = row["text"], row["gold"]
        sentences = sorted(sentence_spans(text, "en"), key=lambda s: not TRIGGER.search(text, *s))
        if gold["date"]:
            spans = [span for one in sentences for span in find_date_phrases(text, *one, "en")]
            found = resolve_dates(text, spans, row["date"], "en")
            day = next((str(day.date) for day in found if day and day.precision == "day"), None)
            days.append((day or row["date"], gold["date"], f"{row['date']} {text}"))
        if gold["size"]:
            found = [
                (bool(TRIGGER.search(text, *one)), size.is_number, -one[0], size.low)
                for one in sentences
                if (size := crowd_size(text, *one, "en"))
            ]
            sizes.append((found and len(str(max(found)[-1])), len(str(gold["size"])), text))
    report(f"{path}, day", days, show_errors)
    report(f"{path}, digits of the size", sizes, show_errors)


def factuality(path, show_errors):
    results = {0: [], 1: []}
    for row in rows_of(path):
        text = row["sentence"]
        if triggers := [found.span() for found in TRIGGER.finditer(text)]:
            is_kept = any(has_happened(text, 0, len(text), span, "en") for span in triggers)
            results[row["label"]].append((int(is_kept), row["label"], text))
    report(f"{path}, protests kept", results[1], show_errors)
    report(f"{path}, other sentences with a protest word dropped", results[0], show_errors)


def speed(path):
    sentences = [
        (row["text"], span, found.span(), row["date"])
        for row in rows_of(path)
        for span in sentence_spans(row["text"], "en")
        if (found := TRIGGER.search(row["text"], *span))
    ]
    started = time.process_time()
    for text, span, trigger, published in sentences:
        resolve_dates(text, find_date_phrases(text, *span, "en"), published, "en")
        crowd_size(text, *span, "en")
        form_of(text, *span, [trigger], "en")
        has_happened(text, *span, trigger, "en")
    each = 1000 * (time.process_time() - started) / len(sentences)
    print(f"{path}, all four readers: {each:.2f} ms of CPU for a sentence")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    for option in ("--dates", "--protests", "--sentences"):
        parser.add_argument(option, nargs="+", default=[])
    parser.add_argument("--errors", action="store_true")
    options = parser.parse_args()
    for name in options.dates:
        marked_days(name, options.errors)
    for name in options.protests:
        protests(name, options.errors)
        speed(name)
    for name in options.sentences:
        factuality(name, options.errors)
