"""What reviewing teaches a model, with a corpus's labels standing in for a coder.

python benchmarks/review.py RUN TRAIN.json DEV.json WORK [--sizes 50 200] [--picks random doubt]

TRAIN and DEV are subtask 1 files, such as GLOCON's. The stand-in answers only "protest?". Every
step is a real command, and the training command is the one that `validate` prints. Finished steps
in WORK are kept, so it can be stopped and started again.
"""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path

import openpyxl

from sparta.extraction.folder import Extraction
from sparta.formats.json_lines import read_objects, write_objects
from sparta.runtime.text_tables import text_table


def sparta(*words):
    command = [sys.executable, "-m", "sparta", *map(str, words), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def without_labels(path, out):
    """Writes the articles to `out`, and gives their labels by id."""
    rows = [row for _, row in read_objects(path)]
    write_objects(out, ({"id": row["id"], "text": row["text"]} for row in rows))
    return {str(row["id"]): row["label"] for row in rows}


def answer(workbook, labels):
    book = openpyxl.load_workbook(workbook)
    header, *rows = book["Articles"].rows
    for cells in rows:
        row = {name.value: cell for name, cell in zip(header, cells, strict=True)}
        if row["kind"].value == "title":
            label = labels[row["text"].value.rpartition(", published")[0]]
        elif row["kind"].value == "question":
            row["protest?"].value = "yes" if label else "no"
    book.save(workbook)


def scores(model, articles, labels, out):
    """An article counts as found if it has an event."""
    sparta("extract", articles, "--model", model, "--lang", "en", "--out", out)
    found = {0: [], 1: []}
    for article in Extraction(out).articles():
        found[labels[str(article.id)]].append(bool(article.events))
    alarms, hits = sum(found[0]), sum(found[1])
    return [
        f"{100 * alarms / len(found[0]):.1f} ({alarms} of {len(found[0])})",
        f"{100 * hits / len(found[1]):.1f} ({hits} of {len(found[1])})",
        f"{200 * hits / (hits + alarms + len(found[1])):.1f}",
    ]


def improved(extraction, labels, size, pick, work):
    workbook, run = work / "review.xlsx", work / "run"
    if not (run / "model").exists():
        workbook.unlink(missing_ok=True)
        sparta("review", extraction, "--sample", size, "--pick", pick, "--out", workbook)
        answer(workbook, labels)
        command = sparta("validate", workbook, "--out", work / "validated")["finetune"]
        sparta(*shlex.split(command)[1:], "--out", run, "--resume")
    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("run", "train", "dev", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--sizes", nargs="+", type=int, default=[50, 200])
    parser.add_argument("--picks", nargs="+", default=["random", "doubt"])
    asked = parser.parse_args()
    work, train, dev = asked.work, asked.work / "train.jsonl", asked.work / "dev.jsonl"
    train_labels, dev_labels = without_labels(asked.train, train), without_labels(asked.dev, dev)
    sparta("extract", train, "--model", asked.run, "--lang", "en", "--out", work / "train")
    rows = [["0", "", *scores(asked.run, dev, dev_labels, work / "dev")]]
    for size in asked.sizes:
        for pick in asked.picks:
            folder = work / f"{pick}-{size}"
            run = improved(work / "train", train_labels, size, pick, folder)
            rows.append([str(size), pick, *scores(run, dev, dev_labels, folder / "dev")])
    header = ["reviewed", "picked by", "false alarms, %", "recall, %", "F1"]
    print(text_table([header, *rows], names=2, markdown=True))


if __name__ == "__main__":
    main()
