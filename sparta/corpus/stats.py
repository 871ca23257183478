"""A corpus's size by source and language, as in Table 2 of the SPARTA paper."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import TypedDict

from sparta.corpus.stages import count_checked
from sparta.errors import InputError
from sparta.formats.corpora import read_articles
from sparta.formats.json_lines import Object
from sparta.languages import NAMES
from sparta.runtime.paths import Paths, existing
from sparta.runtime.storage import atomic_path
from sparta.runtime.text_tables import text_table

_SOURCES = {"countlove": "Count Love", "polusa": "POLUSA", "gdelt": "GDELT 2.0"}


class Dataset(TypedDict):
    source: str
    translated: bool
    languages: dict[str, int]


class Stats(TypedDict):
    total: int
    not_fetched: int
    languages: dict[str, int]
    datasets: list[Dataset]
    labels: dict[str, dict[str, int]]
    """By split."""


def stats(inputs: Paths, *, out: str | Path | None = None) -> Stats:
    """Count articles, or URLs before `fetch`. With `out`, the table goes to `out/stats.md` too."""
    rows: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
    splits: dict[str, Counter[str]] = defaultdict(Counter)
    texts: Counter[bool] = Counter()

    def count(article: Object) -> None:
        texts[article["text"] is not None] += 1
        rows[article["source"], bool(article.get("origin"))][article["lang"] or "unknown"] += 1
        if article.get("label") is not None:
            splits[str(article.get("split") or "no split")][str(article["label"])] += 1

    streams = [read_articles(path, need=None) for path in existing(inputs)]
    total = count_checked((article for stream in streams for article in stream), count)
    sums = sum(rows.values(), Counter())
    order = {source: place for place, source in enumerate(_SOURCES)}
    result: Stats = {
        "total": total,
        "not_fetched": texts[False],
        "languages": {lang: sums[lang] for lang in [*NAMES, *sorted(sums.keys() - NAMES.keys())]},
        "datasets": [
            {"source": source, "translated": translated, "languages": dict(counts)}
            for (source, translated), counts in sorted(
                rows.items(), key=lambda row: (order.get(row[0][0], len(order)), row[0])
            )
        ],
        "labels": {split: dict(sorted(labels.items())) for split, labels in sorted(splits.items())},
    }
    if out is not None:
        path, text = Path(out) / "stats.md", table_of(result) + "\n"
        with atomic_path(path) as draft:
            if path.exists() and path.read_text(encoding="utf-8") != text:
                raise InputError(f"{path} holds another table. Delete it, or choose another --out.")
            draft.write_text(text, encoding="utf-8", newline="\n")
    return result


def table_of(result: Stats) -> str:
    """The result of `stats` as a Markdown table that also reads well in a terminal."""
    langs = list(result["languages"])
    rows = [["Dataset", *langs]]
    for dataset in result["datasets"]:
        name = _SOURCES.get(dataset["source"], dataset["source"])
        counts = [f"{n:,}" if (n := dataset["languages"].get(lang)) else "" for lang in langs]
        rows.append([name + " (translated)" * dataset["translated"], *counts])
    rows.append(["Sum per language", *(f"{n:,}" for n in result["languages"].values())])
    rows.append(["Sum total", *[""] * (len(langs) - 1), f"{result['total']:,}"])
    return text_table(rows, markdown=True)
