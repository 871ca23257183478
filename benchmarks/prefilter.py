"""`extract --prefilter --fast` against the default, on labelled documents of subtask 1.

python benchmarks/prefilter.py RUN DOCUMENTS.json...
"""

import argparse
import csv
import json
import tempfile
from pathlib import Path

from commands import sparta


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    lines = (line for path in options.files for line in path.read_text("utf-8").splitlines())
    protests = {str(row["id"]) for row in map(json.loads, lines) if row["label"]}
    seconds, found = [], []
    for more in ([], ["--prefilter", "--fast"]):
        with tempfile.TemporaryDirectory() as out:
            job = sparta("extract", *options.files, "--model", options.run, "--out", out, *more)
            with Path(out, "mentions.csv").open(encoding="utf-8-sig", newline="") as table:
                found.append({row["id"] for row in csv.DictReader(table)})
        seconds.append(job.seconds)
        print(f"{more}: {job.seconds:.1f} s, {job.result['prefiltered']} prefiltered", flush=True)
    wanted = found[0] & protests
    print(f"{job.result['articles']} articles, {len(protests)} of them protests")
    print(
        f"{seconds[0] / seconds[1]:.2f}x; keeps {len(wanted & found[1])} of {len(wanted)} protests"
    )


if __name__ == "__main__":
    main()
