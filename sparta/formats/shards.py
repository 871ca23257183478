"""A corpus on disk: articles as JSON Lines, in one file or in a folder of shards.

Articles are read as the rows that they are, since a stage passes every key on unchanged and a
row has no text before it is fetched. `document_of` gives one as a `Document`.
"""

from collections.abc import Iterator
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.json_lines import Object, read_objects, whole_number, whole_text
from sparta.formats.lines import at, refuse
from sparta.formats.splitting import split_document, with_headline
from sparta.languages import NAMES, known_or_as_typed
from sparta.runtime.jobs import JobRecord
from sparta.runtime.paths import files_by_folder
from sparta.runtime.records import read_record

STAGE_RECORD = "stage.json"
SHARD_ENDINGS = (".jsonl", ".jsonl.gz")
_LABELS = {"0": 0, "1": 1, "0.0": 0, "1.0": 1, "false": 0, "true": 1}


def is_corpus(path: Path) -> bool:
    """A folder of shards, or a gzipped one. A plain shard reads as any file of documents does."""
    return path.is_dir() or path.name.lower().endswith((".jsonl.gz", ".json.gz"))


def read_shards(path: Path, need: str | None = "text", encoding: str = "utf-8") -> Iterator[Object]:
    """The rows of a `.jsonl` or `.jsonl.gz` file, or of a folder of them. Each must have `need`."""
    source = _source_of(path)
    return (
        completed_row(row, need, file, number, source)
        for file in shards_of(path)
        for number, row in read_objects(file, "utf-8" if is_corpus(path) else encoding)
    )


def _source_of(path: Path) -> str:
    return path.resolve().name.partition(".")[0]


def document_of(article: Object) -> Document:
    lang = article["lang"] if article["lang"] in NAMES else None
    known = Document(lang=lang, text=article["text"], origin=article.get("origin"), meta=article)
    return with_headline(split_document(known))


def shards_of(path: Path) -> list[Path]:
    """The article files at `path`, in order. A stage must be finished and whole."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a JSON Lines file or a folder of them.")
    if not path.is_dir():
        return [path]
    files = (file for file in files_by_folder(path) if file.parent == path)
    shards = [file for file in files if file.name.lower().endswith(SHARD_ENDINGS)]
    if len({shard.name.removesuffix(".gz") for shard in shards}) < len(shards):
        raise InputError(f"{path} holds a shard both plain and gzipped. Delete one of the two.")
    record = read_record(path / STAGE_RECORD, JobRecord)
    if record is None:
        if not shards:
            raise InputError(f"{path} has no .jsonl or .jsonl.gz files. Give a folder of articles.")
    elif record.result is None:
        raise InputError(
            f"{path} is unfinished. Run the same `{record.command}` command again to resume it."
        )
    elif len(shards) < record.result["shards"]:
        raise InputError(
            f"{path} has only {len(shards)} of its {record.result['shards']} shards. "
            f"Copy it again, or delete its {STAGE_RECORD} to use the shards that are there."
        )
    return shards


def completed_row(row: Object, need: str | None, file: Path, line: int, source: str = "") -> Object:
    if need and not isinstance(row.get(need), str):
        if need == "text" and row.get("text") is None and "url" in row:
            refuse(at(file, line, 'a URL with no "text". Run `sparta corpus fetch` on it first.'))
        found = f"it is {row[need]!r:.40}" if need in row else f"the keys are {list(row)}"
        refuse(at(file, line, f'no "{need}" string ({found}). Every article needs one.'))
    article = {"id": None, "url": None, "text": None, "lang": None, "source": None} | row
    if need == "text":
        article["text"] = whole_text(row["text"])
    if article["id"] is None:
        article["id"] = f"{file.name}:{line}"
    article["id"] = whole_number(article["id"])
    article["source"] = str(article["source"] or source or _source_of(file))
    article["lang"] = known_or_as_typed(str(article["lang"])) if article["lang"] else None
    if "label" in article:
        article["label"] = _LABELS.get(str(article["label"]).strip().lower(), article["label"])
    return article
