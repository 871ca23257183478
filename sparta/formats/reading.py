"""Any labelled or test file to documents."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.clusters import read_clustered
from sparta.formats.kinds import FileKind, blocks_of, data_kind_of
from sparta.formats.origins import Origins
from sparta.formats.rows import document_of_row, read_rows
from sparta.formats.shards import is_corpus, read_shards
from sparta.formats.splitting import split_document, split_words
from sparta.languages import language_code, language_of


def read(path: str | Path, encoding: str = "utf-8", lang: str | None = None) -> list[Document]:
    """The documents of a file of any subtask, an annotation tool's export or a corpus folder."""
    documents = list(stream(path, encoding, lang))
    if not documents:
        raise InputError(f"{path} holds no documents. Give a file with at least one.")
    return documents


def stream(
    path: str | Path, encoding: str = "utf-8", lang: str | None = None
) -> Iterator[Document]:
    """As `read`, one document at a time."""
    if not isinstance(path, str | Path):
        raise InputError(f"Expected the path of a file, not a {type(path).__name__}.")
    path = Path(path)
    lang, kind = language_code(lang) if lang else language_of(path), data_kind_of(path, encoding)
    if kind is FileKind.CLUSTERS:
        yield from (replace(d, lang=d.lang or lang) for _, d in read_clustered(path, encoding))
        return
    if kind.text_field is None:
        origins = Origins(path)
        for block in blocks_of(path, encoding):
            yield origins.attach(block.document(lang), block.line)
        return
    is_shards = is_corpus(path)
    for _, row in corpus_rows(path) if is_shards else read_rows(path, kind.text_field, encoding):
        yield split_row(replace(row, lang=row.lang or lang), kind is FileKind.SENTENCES)


def corpus_rows(corpus: Path) -> Iterator[tuple[int, Document]]:
    """Each article's number and its unsplit document."""
    for number, article in enumerate(read_shards(corpus), 1):
        try:
            yield number, document_of_row(article, "text")
        except ValueError as cause:
            raise InputError(f"Article {article['id']!r} in {corpus}: {cause}") from None


def split_row(row: Document, is_sentence: bool) -> Document:
    if not is_sentence:
        return split_document(row)
    sentence = replace(split_words(row.text or ""), label=row.label)
    return replace(row, sentences=(sentence,) if sentence.words else (), label=None)
