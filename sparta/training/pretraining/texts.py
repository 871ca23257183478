"""The raw articles that a run reads. No torch here."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats import case, conll
from sparta.formats.lines import numbered_lines
from sparta.formats.overlap import fingerprint
from sparta.formats.shards import STAGE_RECORD, is_corpus, read_articles
from sparta.formats.splitting import split_document
from sparta.languages import known_code
from sparta.runtime.paths import files_by_folder
from sparta.runtime.progress import progress_bar, say
from sparta.shared_task.layout import find_data
from sparta.subtasks import DOCUMENTS

_JSON = (".json", ".jsonl", ".ndjson")
_TEXT = (".txt", ".text", ".md")
_WANTED = 'Give a corpus folder, JSON Lines with "text", or text files.'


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
        if path.is_dir() and not (path / STAGE_RECORD).is_file():
            yield from _folder(path, encoding, explain)
        elif is_corpus(path) or _is_json(path, encoding):
            for row in read_articles(path, encoding="utf-8" if is_corpus(path) else encoding):
                lang = known_code(row["lang"] or "")
                yield Document(text=row["text"], lang=lang, origin=row.get("origin"))
        else:
            if explain:
                say(f"Reading each line of {path} as an article.")
            lines = (line for _, line in numbered_lines(path, encoding) if not line.isspace())
            yield from (Document(text=line) for line in lines)


def _folder(folder: Path, encoding: str, explain: bool) -> Iterator[Document]:
    skipped = 0
    for path in files_by_folder(folder):
        if path.name == STAGE_RECORD:
            raise InputError(f"{path.parent} is a corpus of its own. Give --corpus each one.")
        if not path.name.lower().endswith((".jsonl.gz", *_JSON, *_TEXT)):
            skipped += 1
        elif path.name.lower().endswith(_TEXT) and not _is_json(path, encoding):
            yield Document(text="".join(line for _, line in numbered_lines(path, encoding)))
        else:
            yield from articles_in([path], encoding)
    if skipped and explain:
        say(f"Skipped {skipped} files in {folder} that are neither JSON Lines nor .txt.")


def _is_json(path: Path, encoding: str) -> bool:
    """JSON Lines or plain text. Anything else is refused."""
    with closing(numbered_lines(path, encoding)) as lines:  # type: ignore[type-var]
        first = next((line for _, line in lines if not line.isspace()), "").lstrip()
    if "\0" in first:
        raise InputError(f"{path} is not {encoding} text. For UTF-16, add --encoding utf-16-le.")
    if path.suffix.lower() in _JSON or re.match(r'(\[\s*)?\{\s*"', first):
        return True
    if first.startswith((case.START, conll.DOCSTART)):
        raise InputError(f"{path} has one word a line, so it is for `sparta finetune`. {_WANTED}")
    if path.suffix.lower() in (".csv", ".tsv", ".zip", ".html", ".htm", ".xml"):
        raise InputError(f"{path} is a {path.suffix} file. {_WANTED}")
    return False
