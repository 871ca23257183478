"""Throughput and peak memory of each `sparta corpus` stage.

    python benchmarks/corpus.py ARTICLES.jsonl GDELT.export.CSV --sizes 10000 100000

Articles of each size are made by mixing the sentences of ARTICLES (JSON Lines with `text`).
Each stage runs as a command, so times include start-up. Memory is the peak sum of the resident
sets of the command and its workers.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil

from sparta.corpus.articles import read_articles
from sparta.formats.json_lines import write_objects
from sparta.formats.splitting import sentence_spans
from sparta.runtime.jobs import batched

SENTENCES_AN_ARTICLE = 20
MENU = "".join(f'<li><a href="/section/{n}">Section {n}</a></li>' for n in range(100))


def texts(sentences: list[str], size: int) -> Iterator[str]:
    """Distinct articles, except that every tenth is the one before it with a line added."""
    draw, text = random.Random(size), ""
    for number in range(size):
        fresh = "\n".join(draw.sample(sentences, SENTENCES_AN_ARTICLE))
        text = f"{text}\nRead more." if number % 10 == 9 else fresh
        yield text


def page_of(text: str) -> str:
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in text.splitlines())
    return (
        f"<html><head><title>News</title><script>{'var x = 1;' * 3000}</script></head><body>"
        f"<nav><ul>{MENU}</ul></nav><article>{paragraphs}</article><footer>{MENU}</footer></html>"
    )


def serve(pages: list[bytes]) -> str:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            body = b"" if self.path == "/robots.txt" else pages[int(self.path[1:]) % len(pages)]
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def prepare(stage: str, size: int, folder: Path, sentences: list[str], export: Path) -> list[str]:
    """Write a stage's input, and return its arguments."""
    if stage == "gdelt":
        # As many rows as it takes to list `size` protest URLs, at the real export's mix.
        rows = [row.split("\t") for row in export.read_text(encoding="utf-8").splitlines()]
        copies = -(-size // len({row[60] for row in rows if row[28] == "14"}))
        template = "".join("\t".join(row) + "?copy=\0\n" for row in rows).encode()
        for number, part in enumerate(batched(range(copies), 4)):
            content = b"".join(template.replace(b"\0", b"%d" % copy) for copy in part)
            (folder / f"{number:06}.export.CSV").write_bytes(content)
        return [str(folder)]
    if stage == "countlove":
        listed = [
            {"article_id": n, "url": f"https://example.org/{n}", "events": [], "test_set": False}
            for n in range(size)
        ]
        (folder / "data.json").write_text(json.dumps({"articles": listed}))
        return [str(folder)]
    if stage == "polusa":
        with (folder / "polusa.csv").open("w", newline="", encoding="utf-8") as file:
            table = csv.writer(file)
            table.writerow(["id", "headline", "body", "url"])
            for n, text in enumerate(texts(sentences, size)):
                table.writerow([n, f"Report {n}", text, f"https://example.org/{n}"])
        return [str(folder)]
    if stage == "fetch":
        site = serve([page_of(text).encode() for text in texts(sentences, 500)])
        (folder / "urls.txt").write_text("".join(f"{site}/{n}\n" for n in range(size)))
        return [str(folder / "urls.txt"), "--allow", "127.0.0.1", "--delay", "0"]
    articles = ({"text": text, "lang": "en"} for text in texts(sentences, size))
    write_objects(folder / "articles.jsonl", articles)
    return [str(folder)]


def measure(arguments: list[str]) -> tuple[float, int, dict]:
    start, peak = time.perf_counter(), 0
    command = psutil.Popen([sys.executable, "-m", "sparta", *arguments], stdout=subprocess.PIPE)
    while command.poll() is None:
        try:
            family = [command, *command.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        except psutil.NoSuchProcess:
            pass
        time.sleep(0.03)
    seconds = time.perf_counter() - start
    if command.returncode:
        sys.exit(f"sparta {' '.join(arguments)} failed")
    return seconds, peak, json.load(command.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("export", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument(
        "--stages", nargs="+", default=["gdelt", "countlove", "polusa", "clean", "stats"]
    )
    parser.add_argument("--exclude", help="a dev file for clean")
    parser.add_argument("--model", help="a run for filter")
    parser.add_argument("--translator", default="argos", help="a translator into Spanish")
    options = parser.parse_args()
    sentences = [
        " ".join(article["text"][start:end].split())
        for article in read_articles(options.articles)
        for start, end in sentence_spans(article["text"], "en")
    ]
    extras = {
        "clean": ["--exclude", options.exclude] if options.exclude else [],
        "filter": ["--model", options.model] if options.model else [],
        "translate": ["--lang", "es", "--translator", options.translator],
    }
    for stage in options.stages:
        first = None
        for size in options.sizes:
            with tempfile.TemporaryDirectory() as inputs, tempfile.TemporaryDirectory() as out:
                arguments = prepare(stage, size, Path(inputs), sentences, options.export)
                arguments += [*extras.get(stage, []), "--out", out, "--json"]
                seconds, peak, result = measure(["corpus", stage, *arguments])
            first = first or (seconds, peak)
            counts = {key: result[key] for key in ("read", "written", "dropped") if key in result}
            print(
                f"{stage:10}{size:>8,}{seconds:7.1f} s ({seconds / first[0]:.1f}x)"
                f"{size / seconds:>9,.0f} a second{peak / 1e6:6.0f} MB ({peak / first[1]:.2f}x)"
                f"  {counts}",
                flush=True,
            )


if __name__ == "__main__":
    main()
