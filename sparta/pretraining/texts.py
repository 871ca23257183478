"""The raw articles that a run reads. No torch here."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from sparta.corpus.articles import RECORD, Article, read_articles
from sparta.corpus.stages import document_of
from sparta.errors import InputError
from sparta.formats import case, conll
from sparta.formats.layout import files_under, find_data
from sparta.formats.lines import at, numbered_lines, quoted
from sparta.formats.overlap import fingerprint
from sparta.formats.rows import parse_object
from sparta.progress import progress_bar, say

_SHARDS = (".jsonl", ".jsonl.gz")
_JSON = (".json", ".jsonl", ".ndjson")
_TEXT = (".txt", ".text", ".md")
_WANTED = 'Give a corpus folder, JSON Lines with "text", or text files.'


def default_corpus() -> list[Path]:
    """The subtask 1 training texts: the official ones under data/, or else the sample's."""
    layout = find_data(None)
    if not (paths := list(layout.train(1).values())):
        raise InputError(
            f"{layout.root} has no subtask 1 training files to pre-train on. "
            "Name some articles with --corpus."
        )
    if not layout.is_sample:
        say(f"No --corpus was given, so the subtask 1 training texts in {layout.root} are used.")
    return paths


def family_of(article: Article) -> str:
    """The same for an article, its copies and its translations."""
    return str(article.get("origin") or fingerprint(document_of(article)))


def survey(paths: Sequence[Path], encoding: str, fewest: int) -> int:
    """Count the articles, so that a faulty line stops a run before it has a folder."""
    count = 0
    families: set[str] = set()
    with progress_bar("Checking", "articles") as bar:
        for article in articles_in(paths, encoding, explain=True):
            if len(families) < fewest and article["text"].strip():
                families.add(family_of(article))
            count += 1
            bar.update()
    if len(families) < fewest:
        held = "only one distinct article, and one must be held out" if families else "no text"
        raise InputError(f"{', '.join(map(str, paths))} holds {held}. Give more articles.")
    return count


def articles_in(paths: Sequence[Path], encoding: str, explain: bool = False) -> Iterator[Article]:
    for path in paths:
        if path.is_dir():
            yield from _folder(path, encoding, explain)
        elif path.name.lower().endswith((".jsonl.gz", ".json.gz")):
            yield from read_articles(path)
        elif _is_json(path, encoding):
            yield from _rows(path, encoding)
        else:
            if explain:
                say(f"Reading each line of {path} as an article.")
            lines = (line for _, line in numbered_lines(path, encoding) if not line.isspace())
            yield from ({"text": line, "lang": None} for line in lines)


def _folder(folder: Path, encoding: str, explain: bool) -> Iterator[Article]:
    is_stage = (folder / RECORD).is_file()
    skipped = 0
    for path in [] if is_stage else files_under(folder):
        if path.name == RECORD:
            raise InputError(f"{path.parent} is a corpus of its own. Give --corpus each one.")
        if not path.name.lower().endswith(_SHARDS + _JSON + _TEXT):
            skipped += 1
        elif path.name.lower().endswith(_TEXT) and not _is_json(path, encoding):
            text = "".join(line for _, line in numbered_lines(path, encoding))
            yield {"text": text, "lang": None}
        else:
            yield from articles_in([path], encoding)
    if is_stage:
        yield from read_articles(folder)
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


def _rows(path: Path, encoding: str) -> Iterator[Article]:
    for number, line in numbered_lines(path, encoding):
        if line.isspace():
            continue
        try:
            row = parse_object(line)
        except ValueError as cause:
            raise InputError(at(path, number, str(cause))) from None
        if not isinstance(text := row.get("text"), str):
            fault = f'no "text" string among {quoted(list(row))}. {_WANTED}'
            raise InputError(at(path, number, fault))
        # Text that was cut off inside an emoji ends in half a surrogate pair.
        text = text.encode("utf-8", "replace").decode()
        yield {"text": text, "lang": str(row.get("lang")), "origin": row.get("origin")}
