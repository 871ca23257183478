"""Any data file to documents."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.kinds import blocks_of, data_kind_of
from sparta.formats.layout import language_of
from sparta.formats.rows import Row, read_rows
from sparta.formats.sources import Sources
from sparta.formats.splitting import split, split_words
from sparta.languages import language_code


def read(path: str | Path, encoding: str = "utf-8", lang: str | None = None) -> list[Document]:
    """The documents of a CASE file of any subtask, a CoNLL file or a corpus folder."""
    documents = list(stream(path, encoding, lang))
    if not documents:
        raise InputError(f"{path} holds no documents. Give a file with at least one.")
    return documents


def is_corpus(path: Path) -> bool:
    """A folder of shards, or a gzipped one. A plain shard reads as any subtask 1 file does."""
    return path.is_dir() or path.name.lower().endswith(".jsonl.gz")


def subtask_of(path: str | Path, encoding: str = "utf-8") -> int:
    return 1 if is_corpus(Path(path)) else data_kind_of(Path(path), encoding)[1]


def stream(
    path: str | Path, encoding: str = "utf-8", lang: str | None = None
) -> Iterator[Document]:
    """As `read`, one document at a time."""
    path = Path(path)
    lang = language_code(lang) if lang else language_of(path)
    if is_corpus(path):
        yield from _articles(path, lang)
        return
    kind, subtask = data_kind_of(path, encoding)
    if subtask == 4:
        sources = Sources(path)
        for block in blocks_of(path, kind, encoding):
            yield sources.attach(block.document(lang), block.line)
    else:
        for row in read_rows(path, subtask, encoding):
            yield _from_row(row, subtask, lang)


def _from_row(row: Row, subtask: int, default_lang: str | None) -> Document:
    lang = row.lang or default_lang
    if subtask == 1:
        sentences, label = split(row.text, lang), row.label
    else:
        sentence = replace(split_words(row.text, lang), label=row.label)
        sentences, label = (sentence,) if sentence.words else (), None
    meta = {"split": row.split} if row.split else {}
    return Document(sentences, label, row.id, lang, row.text, row.origin, meta=meta)


def checked_articles(folder: Path) -> Iterator[dict[str, Any]]:
    from sparta.corpus.articles import read_articles

    for article in read_articles(folder):
        if article.get("label") not in (0, 1, None):
            raise InputError(
                f"Article {article['id']!r} in {folder} has the label {article['label']!r}. "
                "It must be 0 or 1."
            )
        yield article


def _articles(folder: Path, default_lang: str | None) -> Iterator[Document]:
    for number, article in enumerate(checked_articles(folder), 1):
        label = None if article.get("label") is None else int(article["label"])
        more = (article.get(key) for key in ("lang", "origin", "split"))
        yield _from_row(Row(number, article["id"], article["text"], label, *more), 1, default_lang)
