"""Labelled URLs from Count Love's `data.json`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sparta.corpus.stages import Shard, StageResult, open_stage, url_id
from sparta.errors import InputError
from sparta.formats.json_lines import Object
from sparta.runtime.jobs import batched
from sparta.runtime.paths import Paths, existing

_SHARD_SIZE = 10_000
_NEXT = "Give data.json from the count-love/protest-data repository."


def countlove(inputs: Paths, *, out: str | Path) -> StageResult:
    """Write each URL once, with `label` 1 if it has events, and its `split`."""
    files = [path / "data.json" if path.is_dir() else path for path in existing(inputs)]
    articles = [article for file in files for article in _read(file)]
    # A URL listed twice has every event that either listing has, and a test URL stays one.
    pages: dict[str, Object] = {}
    for article in articles:
        first = pages.setdefault(url_id(article["url"]), article)
        first["label"] |= article["label"]
        if article["split"] == "test":
            first["split"] = "test"
    with open_stage("countlove", out, {}, files, len(articles)) as stage:
        for index, part in stage.pending(batched(articles, _SHARD_SIZE)):
            shard = Shard(read=len(part))
            for article in part:
                first = pages[url_id(article["url"])]
                if not article["url"]:
                    shard.drop(article, "no_url")
                elif first is not article:
                    shard.drop(article, "repeated_url", first["id"])
                else:
                    shard.articles.append(article)
            stage.write(index, shard)
    return stage.result


def _read(path: Path) -> Iterator[Object]:
    try:
        data = json.loads(path.read_bytes())
    except ValueError as fault:
        raise InputError(f"{path} is not JSON ({fault}). {_NEXT}") from None
    if not isinstance(data, dict) or not isinstance(data.get("articles"), list):
        raise InputError(f'{path} has no "articles" list. {_NEXT}')
    for number, row in enumerate(data["articles"], 1):
        if fault_of_row := _fault(row):
            raise InputError(f"{path}, article {number}: {fault_of_row}. {_NEXT}")
        url = (row["url"] or "").strip()
        yield {
            "id": f"countlove-{row.get('article_id') or url_id(url)}",
            "url": url,
            "lang": "en",
            "source": "countlove",
            "label": int(bool(row["events"])),
            "split": "test" if row["test_set"] else "train",
            "date_crawled": row.get("date_crawled"),
        }


def _fault(row: Any) -> str | None:
    if not isinstance(row, dict) or not isinstance(row.get("url", 0), str | None):
        return 'no "url"'
    if not isinstance(row.get("events"), list):
        return 'no "events" list'
    if row.get("test_set") not in (True, False):
        return f'"test_set" is {row.get("test_set")!r}, not true or false'
    return None
