"""Time `sparta extract` against `sparta predict`, and measure its memory as a job grows.

    python benchmarks/extract.py speed ARTICLES.json --model RUN
    python benchmarks/extract.py memory ARTICLES.json --model RUN

ARTICLES.json is JSON Lines with a "text" in each row, such as a subtask 1 file. Every figure is
for a whole process, start-up included.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sparta.formats.splitting import split


def run(*arguments: object) -> tuple[float, float]:
    """A command's seconds and its peak memory in MB."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "sparta", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def write_objects(path: Path, texts: list[str], count: int) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(islice(cycle(texts), count)):
            print(json.dumps({"id": number, "text": text}), file=file)
    return path


def speed(texts: list[str], model: str, scratch: Path, repeats: int) -> None:
    """`predict` gets the same words ready split, so splitting counts against `extract`."""
    articles, test = write_objects(scratch / "a.jsonl", texts, len(texts)), scratch / "en-test.txt"
    words = 0
    with test.open("w", encoding="utf-8") as file:
        for sentences in filter(None, map(split, texts)):
            words += sum(len(sentence.words) for sentence in sentences)
            body = "\n[SEP]\n".join("\n".join(sentence.words) for sentence in sentences)
            file.write(f"SAMPLE_START\n{body}\n\n")
    commands = {"predict": ["--test", test], "extract": [articles]}
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for repeat in range(repeats):
        for name, inputs in commands.items():
            out = scratch / f"{name}-{repeat}"
            seconds[name].append(run(name, *inputs, "--model", model, "--out", out)[0])
    print(f"{len(texts):,} articles, {words:,} words")
    for name, times in seconds.items():
        listed = ", ".join(f"{taken:.1f}" for taken in times)
        print(f"{name}: {words / median(times):,.0f} words a second ({listed} s)")
    ratio = median(seconds["predict"]) / median(seconds["extract"])
    print(f"extract runs at {ratio:.0%} of predict's speed")


def memory(texts: list[str], model: str, scratch: Path, sizes: list[int]) -> None:
    peaks = []
    for size in sizes:
        articles = write_objects(scratch / f"{size}.jsonl", texts, size)
        seconds, peak = run("extract", articles, "--model", model, "--out", scratch / str(size))
        page = (scratch / str(size) / "report.html").stat().st_size / 2**20
        print(f"{size:,} articles: {peak:.0f} MB at the peak, {seconds:.0f} s, page {page:.1f} MB")
        peaks.append(peak)
    more, ratio = sizes[-1] / sizes[0], peaks[-1] / peaks[0]
    print(f"{more:.0f} times the articles: {ratio:.2f} times the memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["speed", "memory"])
    parser.add_argument("articles", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000])
    options = parser.parse_args()
    texts = [json.loads(line)["text"] for line in options.articles.read_bytes().splitlines()]
    with TemporaryDirectory() as scratch:
        if options.measure == "speed":
            speed(texts, options.model, Path(scratch), options.repeats)
        else:
            memory(texts, options.model, Path(scratch), options.sizes)


if __name__ == "__main__":
    main()
