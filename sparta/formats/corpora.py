"""Articles in any format, as the rows that the corpus stages and pre-training work on."""

import os
import re
import shutil
import weakref
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats import shards
from sparta.formats.article_files import ArticleFiles
from sparta.formats.article_formats import format_by_name
from sparta.formats.articles import EMPTY
from sparta.formats.columns import LANGUAGE_NAMES, Columns, value_under
from sparta.formats.json_lines import Object
from sparta.formats.shards import SHARD_ENDINGS, STAGE_RECORD, completed_row, shards_of
from sparta.runtime.paths import files_under
from sparta.runtime.progress import say

_OWN_KEYS = {key: key for key in ("url", "source", "label", "split", "origin")}
_NOTES = re.compile(
    r"(README|LICEN[CS]E).*|(?i:readme|licen[cs]e)(\.\w+)?|rejects\.ndjson|stats\.md"
)


def read_articles(
    folder_or_file: str | Path, need: str | None = "text", encoding: str = "utf-8"
) -> Iterator[Object]:
    """Stream the articles of a corpus, or of any file or folder that `extract` reads.

    Each has `id`, `url`, `text`, `lang` and `source` (None where unknown), and whatever else its
    row holds: `label`, `split` and, in a translation, `origin`. A row without `need` is refused.
    """
    return iter(CorpusRows(Path(folder_or_file), need, encoding))


class CorpusRows:
    """The same rows any number of times. What is skipped is named in the first pass only."""

    def __init__(
        self, path: Path, need: str | None = "text", encoding: str = "utf-8", is_quiet: bool = False
    ) -> None:
        self._path, self._need, self._encoding = path, need, encoding
        self._articles: ArticleFiles | None = None
        self._is_quiet = is_quiet
        if is_shards(path):
            self.files = shards_of(path)
            return
        spool = Path(mkdtemp(prefix="sparta-"))
        weakref.finalize(self, shutil.rmtree, spool, ignore_errors=True)
        self._articles = found = ArticleFiles([path], None, Columns(), encoding, spool)
        found.sources = [
            s for s in found.sources if s.is_named or not _NOTES.fullmatch(s.path.name)
        ]
        self.files = [s.path for s in found.sources if s.format and os.access(s.path, os.R_OK)]

    def __iter__(self) -> Iterator[Object]:
        if self._articles is None:
            return shards.read_shards(self._path, self._need, self._encoding)
        return self._rows(self._articles)

    def _rows(self, articles: ArticleFiles) -> Iterator[Object]:
        path, read = self._path, 0
        for article in articles:
            if article.problem in (None, EMPTY):
                read += 1
                yield completed_row(_row(article), self._need, path, read)
            elif not path.is_dir():
                raise InputError(f"{path}, article {article.id}: {article.problem}")
            elif not self._is_quiet:
                say(f"Skipped {article.id}: {article.problem}")
        self._is_quiet = True


def is_shards(path: Path) -> bool:
    if not path.is_dir():
        return not path.exists() or path.name.lower().endswith(SHARD_ENDINGS)
    files = (f for f in files_under(path) if format_by_name(f) and not _NOTES.fullmatch(f.name))
    others = (file for file in files if file.parent != path or not is_shards(file))
    return (path / STAGE_RECORD).exists() or next(others, None) is None


def _row(article: Document) -> Object:
    known = {"id": article.id, "text": article.text}
    # A spreadsheet's "Source" or "URL" is the corpus's own key.
    meta = {_OWN_KEYS.get(key.strip().lower(), key): value for key, value in article.meta.items()}
    meta = meta if len(meta) == len(article.meta) else dict(article.meta)
    return known | {"lang": value_under(article.meta, LANGUAGE_NAMES)} | meta | known
