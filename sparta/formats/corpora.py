"""Articles in any format, as the rows that the corpus stages and pre-training work on."""

from collections.abc import Iterator
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats import article_files, shards
from sparta.formats.article_formats import format_by_name
from sparta.formats.articles import EMPTY
from sparta.formats.columns import LANGUAGE_NAMES, value_under
from sparta.formats.json_lines import Object
from sparta.formats.shards import SHARD_ENDINGS, STAGE_RECORD, completed_row, shards_of
from sparta.runtime.paths import files_under
from sparta.runtime.progress import say


def read_articles(
    folder_or_file: str | Path,
    need: str | None = "text",
    encoding: str = "utf-8",
    is_quiet: bool = False,
) -> Iterator[Object]:
    """Stream the articles of a corpus, or of any file or folder that `extract` reads.

    Each has `id`, `url`, `text`, `lang` and `source` (None where unknown), and whatever else its
    row holds: `label`, `split` and, in a translation, `origin`. A row without `need` is refused.
    `is_quiet` is for a second pass, which need not name again what is skipped.
    """
    path = Path(folder_or_file)
    if is_shards(path):
        return shards.read_shards(path, need, encoding)
    return _rows(path, need, encoding, is_quiet)


def is_shards(path: Path) -> bool:
    if not path.is_dir():
        return not path.exists() or path.name.lower().endswith(SHARD_ENDINGS)
    others = (f for f in files_of_articles(path) if f.parent != path or not is_shards(f))
    return (path / STAGE_RECORD).exists() or next(others, None) is None


def files_of_articles(path: Path) -> Iterator[Path]:
    notes = ("readme", "licen", "rejects.", "stats.md")
    files = (file for file in files_under(path) if format_by_name(file))
    return (file for file in files if not file.name.lower().startswith(notes))


def corpus_files(path: Path) -> list[Path]:
    """The files that `read_articles` reads."""
    if is_shards(path):
        return shards_of(path)
    return list(files_of_articles(path)) if path.is_dir() else [path]


def _rows(path: Path, need: str | None, encoding: str, is_quiet: bool) -> Iterator[Object]:
    read = 0
    for article in article_files.read_articles(path, encoding=encoding):
        if article.problem in (None, EMPTY):
            read += 1
            yield completed_row(_row(article), need, path, read)
        elif not path.is_dir():
            raise InputError(f"{path}, article {article.id}: {article.problem}")
        elif not is_quiet:
            say(f"Skipped {article.id}: {article.problem}")


def _row(article: Document) -> Object:
    known = {"id": article.id, "text": article.text}
    return known | {"lang": value_under(article.meta, LANGUAGE_NAMES)} | dict(article.meta) | known
