"""Articles as JSON Lines: one file, or a folder of shards."""

import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from sparta.corpus.jobs import read_record
from sparta.errors import InputError
from sparta.languages import known_or_as_typed
from sparta.storage import atomic_path

Article = dict[str, Any]
Paths = str | Path | Sequence[str | Path]

RECORD = "stage.json"
_LABELS = {"0": 0, "1": 1, "0.0": 0, "1.0": 1, "false": 0, "true": 1}
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_articles(folder_or_file: str | Path, need: str | None = "text") -> Iterator[Article]:
    """Stream the articles of a `.jsonl` or `.jsonl.gz` file, or of a folder of them.

    Each has `id`, `url`, `text`, `lang` and `source` (None where unknown), and whatever else its
    row holds: `label`, `split` and, in a translation, `origin`. A row without `need` is refused.
    """
    path = Path(folder_or_file)
    files, source = shards_of(path), path.resolve().name.partition(".")[0]
    return (article for file in files for article in _read_shard(file, source, need))


def shards_of(path: Path) -> list[Path]:
    """The article files at `path`, in order. A stage must be finished and whole."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a JSON Lines file or a folder of them.")
    if not path.is_dir():
        return [path]
    shards = sorted(
        file
        for file in path.iterdir()
        if file.name.lower().endswith((".jsonl", ".jsonl.gz")) and not file.name.startswith(".")
    )
    names = [shard.name.removesuffix(".gz") for shard in shards]
    if len(set(names)) < len(names):
        raise InputError(f"{path} holds a shard both plain and gzipped. Delete one of the two.")
    record = read_record(path / RECORD)
    if record is None:
        if not shards:
            raise InputError(f"{path} has no .jsonl or .jsonl.gz files. Give a folder of articles.")
    elif record["status"] != "finished":
        raise InputError(
            f"{path} is unfinished. Run the same `{record['command']}` command again to resume it."
        )
    elif len(shards) < record["result"]["shards"]:
        raise InputError(
            f"{path} has only {len(shards)} of its {record['result']['shards']} shards. "
            f"Copy it again, or delete its {RECORD} to use the shards that are there."
        )
    return shards


def paths_of(inputs: Paths) -> list[Path]:
    """One path or several, each once."""
    paths = [Path(inputs)] if isinstance(inputs, str | Path) else [Path(path) for path in inputs]
    if not paths:
        raise InputError("No input was given. Name at least one file or folder.")
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path.")
    return list({path.resolve(): path for path in paths}.values())


def json_line(row: Article) -> bytes:
    # Half a surrogate pair cannot be UTF-8, and its backslash form is a JSON escape.
    return (json.dumps(row, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def write_articles(path: Path, articles: Iterable[Article]) -> None:
    with atomic_path(path) as draft, draft.open("wb") as file:
        file.writelines(map(json_line, articles))


def _read_shard(path: Path, source: str, need: str | None) -> Iterator[Article]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    row = _parse(line, need)
                except ValueError as fault:
                    raise InputError(f"{path}, line {number}: {fault}") from None
                if row is not None:
                    yield _complete(row, f"{path.name}:{number}", source)
    except (gzip.BadGzipFile, EOFError, zlib.error) as fault:
        raise InputError(f"{path} is not a whole gzip file ({fault}). Copy it again.") from None


def _parse(line: bytes, need: str | None) -> Article | None:
    try:
        decoded = line.decode().removeprefix("\ufeff")
        if not decoded or decoded.isspace():
            return None
        row = json.loads(decoded)
    except UnicodeDecodeError:
        raise ValueError("this is not UTF-8. Save the file as UTF-8.") from None
    except json.JSONDecodeError as fault:
        raise ValueError(f"not JSON ({fault.msg}). Write one JSON object a line.") from None
    if not isinstance(row, dict):
        raise ValueError("not a JSON object. Write one object a line, with no list around them.")
    if need and not isinstance(row.get(need), str):
        if need == "text" and row.get("text") is None and "url" in row:
            raise ValueError('a URL with no "text". Run `sparta corpus fetch` on it first.')
        found = f"it is {row[need]!r:.40}" if need in row else f"the keys are {list(row)}"
        raise ValueError(f'no "{need}" string ({found}). Every article needs one.')
    # Text that was cut off inside an emoji holds half of it, which no tokenizer accepts.
    if need == "text" and ("\\ud" in decoded or "\\uD" in decoded):
        row["text"] = _SURROGATE.sub("\ufffd", row["text"])
    return row


def _complete(row: Article, position: str, source: str) -> Article:
    article = {"id": None, "url": None, "text": None, "lang": None, "source": None} | row
    if article["id"] is None:
        article["id"] = position
    elif isinstance(article["id"], float) and article["id"].is_integer():
        article["id"] = int(article["id"])
    article["source"] = str(article["source"] or source)
    article["lang"] = known_or_as_typed(str(article["lang"])) if article["lang"] else None
    if "label" in article:
        article["label"] = _LABELS.get(str(article["label"]).strip().lower(), article["label"])
    return article
