"""Time `check`, `score` and the splitter at the size of the CASE corpus and at ten times that.

python benchmarks/files.py SPANS.txt DOCUMENTS.json SENTENCES.json

The three labelled files are repeated, with a number in each text, up to the wanted size.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path

from sparta import Document, Sentence, read, write_case
from sparta.formats.rows import read_rows
from sparta.formats.splitting import split

TEXT_FIELDS = {1: "text", 2: "sentence"}
CASE_WORDS = 110_000
CASE_ROWS = {1: 11_000, 2: 27_000}
AWKWARD = ["a", "a.", ". ", "a. ", '"', '"A. ', "(", "-", "a\n", " ", "n't", "🇧", "www.!", "\u0301"]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*arguments: str | Path) -> float:
    line = [sys.executable, "-m", "sparta", *map(str, arguments)]
    return seconds(lambda: subprocess.run(line, check=True, capture_output=True))


def grow(source: Path, subtask: int, scale: int, target: Path) -> None:
    if subtask == 4:
        documents, words = [], 0
        for number, document in enumerate(cycle(read(source))):
            documents.append(Document((Sentence((str(number),), ("O",)), *document.sentences)))
            words += len(document.words)
            if words >= CASE_WORDS * scale:
                return write_case(target, documents)
    rows = zip(range(CASE_ROWS[subtask] * scale), cycle(read_rows(source, TEXT_FIELDS[subtask])))
    with target.open("w", encoding="utf-8") as file:
        for number, (_, row) in rows:
            fields = {"id": number, TEXT_FIELDS[subtask]: f"{number} {row.text}"}
            print(json.dumps(fields | {"label": row.label}), file=file)


def time_commands(sources: dict[int, Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for subtask, source in sources.items():
            small, large = Path(folder, "small"), Path(folder, "large")
            grow(source, subtask, 1, small)
            grow(source, subtask, 10, large)
            for name, copies in [("check", 1), ("score", 2)]:
                one, ten = (command(name, *[path] * copies) for path in (small, large))
                print(
                    f"subtask {subtask} {name}: {one:.2f} s; "
                    f"ten times the data {ten:.2f} s ({ten / one:.1f}x)"
                )


def least_seconds(text: str) -> float:
    # One run of a few milliseconds is too noisy for a ratio.
    return min(seconds(partial(split, text)) for _ in range(3))


def time_splitter(documents: Path) -> None:
    texts = [row.text for _, row in read_rows(documents, "text")]
    words = sum(len(sentence.words) for text in texts for sentence in split(text))
    ours = seconds(lambda: [len(split(text)) for text in texts])
    print(f"split: {words / ours:,.0f} words/s, {len(texts) / ours:,.0f} articles/s")
    try:
        from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
    except ImportError:
        print("Install nltk to compare with its Treebank tokenizer.")
    else:
        cut, tokenize = PunktSentenceTokenizer().tokenize, NLTKWordTokenizer().tokenize
        peer = seconds(lambda: [len(tokenize(part)) for text in texts for part in cut(text)])
        print(f"split: {peer / ours:.1f}x the speed of NLTK, which keeps no offsets")
    growth = {
        unit: least_seconds(unit * 100_000) / least_seconds(unit * 10_000) for unit in AWKWARD
    }
    worst = max(growth, key=growth.__getitem__)
    print(f"split: ten times the awkward text takes at most {growth[worst]:.0f}x ({worst!r})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("spans", "documents", "sentences"):
        parser.add_argument(name, type=Path)
    files = parser.parse_args()
    time_splitter(files.documents)
    time_commands({4: files.spans, 1: files.documents, 2: files.sentences})


if __name__ == "__main__":
    main()
