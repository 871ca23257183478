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


def subtask_of(path: str | Path, encoding: str = "utf-8") -> int:
    return 1 if Path(path).is_dir() else data_kind_of(Path(path), encoding)[1]


def stream(
    path: str | Path, encoding: str = "utf-8", lang: str | None = None
) -> Iterator[Document]:
    """As `read`, one document at a time."""
    path = Path(path)
    lang = language_code(lang) if lang else language_of(path)
    if path.is_dir():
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


def _from_row(row: Row, subtask: int, lang: str | None) -> Document:
    if subtask == 1:
        return Document(split(row.text, lang), row.label, row.id, lang, row.text)
    sentence = replace(split_words(row.text, lang), label=row.label)
    return Document((sentence,) if sentence.words else (), None, row.id, lang, row.text)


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
    for article in checked_articles(folder):
        label, text = article.get("label"), article["text"]
        lang = article.get("lang") or default_lang
        yield Document(
            split(text, lang),
            label=None if label is None else int(label),
            id=article.get("id"),
            lang=lang,
            text=text,
            origin=article.get("origin"),
            meta={"split": article.get("split")},
        )
