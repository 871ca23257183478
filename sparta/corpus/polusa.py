"""Articles from POLUSA's CSV files."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sparta.corpus.articles import Article, Paths, paths_of
from sparta.corpus.jobs import batched
from sparta.corpus.stages import Shard, count_checked, open_stage, with_repeats
from sparta.errors import InputError

_SHARD_SIZE = 2_000
_KEPT_COLUMNS = ("date_publish", "outlet", "political_leaning")


def polusa(inputs: Paths, *, out: str | Path, encoding: str = "utf-8") -> dict[str, Any]:
    """Write each article once. Its text is the headline, the lead and the body."""
    files = [file for path in paths_of(inputs) for file in _tables_at(path)]

    def articles() -> Iterator[Article]:
        return (article for file in files for article in _read(file, encoding))

    total = count_checked(articles())
    with open_stage("polusa", out, {"encoding": encoding}, files, total) as stage:
        for index, part in stage.pending(batched(with_repeats(articles()), _SHARD_SIZE)):
            shard = Shard(read=len(part))
            for article, is_repeat in part:
                if is_repeat:
                    shard.drop(article, "repeated_url")
                elif not article["text"]:
                    shard.drop(article, "no_text")
                else:
                    shard.articles.append(article)
            stage.write(index, shard)
    return stage.result


def _tables_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.glob("[!.]*") if file.suffix.lower() == ".csv")
    if not files:
        raise InputError(f"{path} has no .csv files. Unpack POLUSA there, or name its files.")
    return files


def _read(path: Path, encoding: str) -> Iterator[Article]:
    csv.field_size_limit(2**31 - 1)  # Some bodies pass the default of 131,072 characters.
    line = 1
    try:
        with path.open(encoding=encoding, newline="") as file:
            first_line = file.readline().removeprefix("\ufeff")
            delimiter = max(",;\t", key=first_line.count)
            names = next(csv.reader([first_line], delimiter=delimiter), [])
            header = ["_".join(name.lower().split()) for name in names]
            if "body" not in header:
                raise InputError(
                    f"{path}, line 1: no `body` column among {header[:12]}. "
                    "The first line must be POLUSA's header (id, headline, lead, body, url...)."
                )
            rows, line = csv.reader(file, delimiter=delimiter, strict=True), 2
            for cells in rows:
                if any(cell.strip() for cell in cells):
                    if len(cells) != len(header):
                        raise csv.Error(f"{len(cells)} cells under {len(header)} columns")
                    yield _article(dict(zip(header, cells, strict=True)), f"{path.stem}:{line}")
                line = rows.line_num + 2
    except csv.Error as fault:
        raise InputError(
            f"{path}, line {line}: {fault}. Check that row's quotes, and that the file is whole."
        ) from None
    except (UnicodeError, LookupError):
        raise InputError(f"{path} is not in {encoding}. Name its own with --encoding.") from None


def _article(row: dict[str, str], position: str) -> Article:
    headline, lead, body = (
        row.get(name, "").replace("\r\n", "\n").strip() for name in ("headline", "lead", "body")
    )
    # Outlets often open the body with the lead, whole or cut off with an ellipsis.
    parts = [part for part in (headline, lead) if part.rstrip(".… ") not in body[: 2 * len(part)]]
    return {
        "id": f"polusa-{row.get('id', '').strip() or position}",
        "url": row.get("url", "").strip() or None,
        "text": "\n".join([*parts, body]).strip(),
        "lang": "en",
        "source": "polusa",
    } | {name: row[name].strip() for name in _KEPT_COLUMNS if row.get(name)}
