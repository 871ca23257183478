"""Time each reader of articles on 100 and 10,000 of them, beside `extract` with a model.

python benchmarks/readers.py ARTICLES.json RUN

`extract` passes over its input twice, and so does this. Reading should take under a tenth of it.
"""

import argparse
import json
import tempfile
import time
from html import escape
from itertools import cycle, islice
from pathlib import Path

import docx
import pyarrow.parquet

from sparta import Extractor
from sparta.formats.article_files import open_articles
from sparta.formats.columns import Columns
from sparta.formats.table_writers import WRITERS

# The most that a news database puts into one download.
DOWNLOAD = 500


def nexis(number, text):
    head = [f"{number} of {DOWNLOAD} DOCUMENTS", "The Post", "March 5, 2019 Tuesday", "A headline"]
    return [*head, "LENGTH: 9 words", *text.split("\n"), "LOAD-DATE: March 6, 2019"]


def tagged(tag, paragraphs):
    return "".join(f"<{tag}>{escape(paragraph)}</{tag}>" for paragraph in paragraphs)


def write_download(path, texts):
    paragraphs = [p for number, text in enumerate(texts, 1) for p in nexis(number, text)]
    paragraphs = [p.replace(f"of {DOWNLOAD} DOC", f"of {len(texts)} DOC") for p in paragraphs]
    if path.suffix == ".docx":
        document = docx.Document()
        last = document.add_paragraph()
        for paragraph in paragraphs:
            last.insert_paragraph_before().add_run()._r.add_t(paragraph)
        document.save(path)
    elif path.suffix == ".xml":
        bodies = (tagged("paragraph", text.split("\n")) for text in texts)
        day = "<publicationDate>2019-03-05</publicationDate>"
        parts = (
            f"<accessionNo>1</accessionNo>{day}<leadParagraph>{b}</leadParagraph>" for b in bodies
        )
        path.write_text(f"<r>{''.join(f'<article>{p}</article>' for p in parts)}</r>", "utf-8")
    else:
        text = tagged("p", paragraphs) if path.suffix == ".html" else "\n\n".join(paragraphs)
        path.write_text(text, "utf-8")


def write(kind, folder, texts):
    if kind in ("csv", "jsonl", "xlsx"):
        with WRITERS[kind](folder / f"a.{kind}", ["id", "text"]) as add:
            for row in enumerate(texts):
                add(row)
    elif kind == "parquet":
        pyarrow.parquet.write_table(pyarrow.table({"text": texts}), folder / "a.parquet")
    elif kind.startswith("download"):
        for at in range(0, len(texts), DOWNLOAD):
            write_download(folder / f"{at}.{kind.split()[1]}", texts[at : at + DOWNLOAD])
    else:
        menu = tagged("li", ["Section"] * 100)
        for number, text in enumerate(texts):
            body = tagged("p", text.split("\n"))
            page = f"<html><body><nav><ul>{menu}</ul></nav><article>{body}</article></body></html>"
            is_page = kind == "web pages"
            path = folder / f"{number}.{'html' if is_page else 'txt'}"
            path.write_text(page if is_page else text, "utf-8")


def seconds_to_read(folder):
    start = time.process_time()
    with open_articles([folder], None, Columns(), "utf-8") as articles:
        counts = [sum(not article.problem for article in articles) for _ in range(2)]
    return counts[0], time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("run")
    options = parser.parse_args()
    rows = map(json.loads, options.articles.read_text("utf-8").splitlines())
    texts = [
        "".join(filter(str.isprintable, row["text"])).replace(". ", ".\n")[:30_000] for row in rows
    ]
    extractor = Extractor(options.run)
    extractor(texts[0])
    start = time.process_time()
    list(extractor.stream(texts[:100]))
    tagging = (time.process_time() - start) / 100
    print(f"tagging: {1000 * tagging:.0f} ms an article")
    downloads = [f"download {suffix}" for suffix in ("txt", "docx", "html", "xml")]
    for kind in ("text files", "csv", "jsonl", "xlsx", "parquet", *downloads, "web pages"):
        for size in (100, 10_000):
            with tempfile.TemporaryDirectory() as folder:
                write(kind, Path(folder), list(islice(cycle(texts), size)))
                count, seconds = seconds_to_read(Path(folder))
            share = seconds / (size * tagging)
            print(f"{kind}: {count:,} in {seconds:.2f} s, {share:.1%} of tagging", flush=True)


if __name__ == "__main__":
    main()
