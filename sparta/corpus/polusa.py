"""Articles from POLUSA's CSV files."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from sparta.corpus.stages import Shard, StageResult, count_checked, open_stage, with_repeats
from sparta.errors import InputError
from sparta.formats.json_lines import Object
from sparta.formats.lines import at, codec_for
from sparta.formats.spreadsheets import read_table
from sparta.runtime.jobs import batched
from sparta.runtime.paths import Paths, existing, files_by_folder

_SHARD_SIZE = 2_000
_KEPT_COLUMNS = ("date_publish", "outlet", "political_leaning")


def polusa(inputs: Paths, *, out: str | Path, encoding: str = "utf-8") -> StageResult:
    """Write each article once. Its text is the headline, the lead and the body."""
    files = [file for path in existing(inputs) for file in _tables_at(path)]

    def articles() -> Iterator[Object]:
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
    files = [file for file in files_by_folder(path) if file.suffix.lower() == ".csv"]
    if not files:
        raise InputError(f"{path} has no .csv files. Unpack POLUSA there, or name its files.")
    return files


def _read(path: Path, encoding: str) -> Iterator[Object]:
    try:
        with path.open(encoding=codec_for(encoding), newline="") as file:
            header, rows = read_table(file, str(path), lambda names: "body" in map(_plain, names))
            if "body" not in map(_plain, header):
                raise InputError(
                    f"{path} has no `body` column among {header[:12]}. "
                    "It must have POLUSA's header (id, headline, lead, body, url...)."
                )
            plain = cache(_plain)
            for line, cells, fault in rows:
                if fault:
                    raise InputError(at(path, line, fault))
                yield _article({plain(name): cells[name] for name in cells}, f"{path.stem}:{line}")
    except UnicodeError:
        raise InputError(f"{path} is not in {encoding}. Name its own with --encoding.") from None


def _plain(name: str) -> str:
    return "_".join(name.lower().split())


def _article(row: dict[str, str], position: str) -> Object:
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
