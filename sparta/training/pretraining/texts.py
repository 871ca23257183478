"""The raw articles that a run reads. No torch here."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats import case, conll
from sparta.formats.article_files import open_articles
from sparta.formats.cleaning import CleanText
from sparta.formats.columns import Columns
from sparta.formats.corpora import CorpusRows
from sparta.formats.lines import numbered_lines, open_text
from sparta.formats.overlap import fingerprint
from sparta.formats.splitting import split_document
from sparta.languages import known_code
from sparta.runtime.progress import progress_bar, say
from sparta.shared_task.layout import find_data
from sparta.subtasks import DOCUMENTS


def default_corpus() -> list[Path]:
    """The subtask 1 training texts: the official ones under data/, or else the sample's."""
    layout = find_data(None)
    if not (paths := list(layout.train(DOCUMENTS).values())):
        raise InputError(
            f"{layout.root} has no subtask 1 training files to pre-train on. "
            "Name some articles with --corpus."
        )
    if not layout.is_sample:
        say(f"No --corpus was given, so the subtask 1 training texts in {layout.root} are used.")
    return paths


def family_of(article: Document) -> str:
    """The same for an article, its copies and its translations."""
    return str(article.origin or fingerprint(split_document(article)))


def survey(paths: Sequence[Path], encoding: str, fewest: int) -> int:
    """Count the articles, so that a faulty line stops a run before it has a folder."""
    count = 0
    families: set[str] = set()
    with progress_bar("Checking", "articles") as bar:
        for article in articles_in(paths, encoding, explain=True):
            if len(families) < fewest and (article.text or "").strip():
                families.add(family_of(article))
            count += 1
            bar.update()
    if len(families) < fewest:
        held = "only one distinct article, and one must be held out" if families else "no text"
        raise InputError(f"{', '.join(map(str, paths))} holds {held}. Give more articles.")
    return count


def articles_in(paths: Sequence[Path], encoding: str, explain: bool = False) -> Iterator[Document]:
    for path in paths:
        if _is_plain_text(path, encoding):
            if explain:
                say(f"Reading each line of {path} as an article.")
            lines = (line for _, line in numbered_lines(path, encoding) if not line.isspace())
            yield from (Document(text=CleanText(line).text) for line in lines)
            continue
        for row in CorpusRows(path, encoding=encoding, is_quiet=not explain):
            text, lang = CleanText(row["text"]).text, known_code(row["lang"] or "")
            yield Document(text=text, lang=lang, origin=row.get("origin"))


def _is_plain_text(path: Path, encoding: str) -> bool:
    if path.is_dir():
        return False
    with open_articles([path], None, Columns(), encoding) as files:
        if files.sources[0].format not in (None, "text"):
            return False
    with open_text(path, encoding) as file:
        opening = file.read(1000).lstrip()
    if "\0" in opening:
        raise InputError(f"{path} is not {encoding} text. For UTF-16, add --encoding utf-16-le.")
    if opening.startswith((case.START, conll.DOCSTART)):
        raise InputError(
            f"{path} has one word a line, so it is for `sparta finetune`. Give a corpus folder, or "
            "articles in a format that `sparta extract` reads."
        )
    return True
