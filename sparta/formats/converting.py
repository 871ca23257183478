"""`convert`: labelled data, predictions or articles, from any form to another."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypedDict

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.article_files import read_articles
from sparta.formats.corpora import is_shards
from sparta.formats.kinds import FileKind, NotLabelled
from sparta.formats.lines import is_zip
from sparta.formats.memory import Data, as_document, documents_of
from sparta.formats.origins import origins_path
from sparta.formats.writing import form_named, write_documents
from sparta.runtime.progress import say
from sparta.runtime.storage import atomic_path, refuse_to_change


class Converted(TypedDict):
    out: str
    form: str
    documents: int
    spans: int
    files: list[str]


def convert(
    data: Data, *, to: str, out: str | Path, encoding: str = "utf-8", overwrite: bool = False
) -> Converted:
    """Write a data file, a submission, raw articles or documents in the form that `to` names."""
    form, out = form_named(to), Path(out)
    path = Path(data) if isinstance(data, str | Path) else None
    if path and path.resolve() == out.resolve():
        raise InputError(f"--out is {path} itself. Choose another name.")
    try:
        is_raw = path and path.is_dir() and not is_shards(path)
        documents = _articles(Path(str(data)), encoding) if is_raw else documents_of(data, encoding)
    except NotLabelled:
        documents = _articles(Path(str(data)), encoding)
    clustered = [s for d in documents for s in d.sentences if s.event is not None]
    if any(sentence.tags is None for sentence in clustered):
        raise InputError(f"{path or 'The data'} has clusters of sentences, which {to} cannot hold.")
    if clustered:
        say(f"The spans are written without the clusters of sentences, which {to} cannot hold.")
    is_submitted = bool(path and (path.stem == "submission" or is_zip(path)))
    is_predicted = is_submitted or any(s.confidences for d in documents for s in d.sentences)
    files = write_new(out, documents, form, is_predicted, overwrite)
    spans = sum(len(document.spans) for document in documents)
    return Converted(
        out=str(out), form=form.value, documents=len(documents), spans=spans, files=files
    )


def write_new(
    out: Path, documents: Sequence[Document], form: FileKind, is_predicted: bool, overwrite: bool
) -> list[str]:
    """Write the file and its record of sources, unless they hold something else. Names both."""
    with atomic_path(out) as draft, TemporaryDirectory(prefix="sparta-") as folder:
        if out.is_dir():
            raise InputError(f"{out} is a folder. Give --out the name of a file.")
        write_documents(made := Path(folder, out.name), documents, form, is_predicted)
        pairs = [(made, out), (origins_path(made), origins_path(out))]
        for new, old in pairs if not overwrite else ():
            refuse_to_change(old, new, "something else")
        draft.write_bytes(made.read_bytes())
        origins_path(out).unlink(missing_ok=True)
        if origins_path(made).exists():
            with atomic_path(origins_path(out)) as record:
                record.write_bytes(origins_path(made).read_bytes())
        return [str(old) for new, old in pairs if new.exists()]


def _articles(path: Path, encoding: str) -> list[Document]:
    articles: list[Document] = []
    for article in read_articles(path, encoding=encoding):
        if article.problem:
            say(f"Skipped {article.id}: {article.problem}")
        else:
            articles.append(as_document(article, len(articles)))
    if not articles:
        raise InputError(f"{path} holds no article that can be read.")
    return articles
