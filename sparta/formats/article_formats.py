"""Which format a file of articles is in."""

import re
import zlib
from pathlib import Path

from sparta.formats.articles import ArticleFile
from sparta.formats.case import START
from sparta.formats.conll import DOCSTART
from sparta.formats.factiva import is_factiva
from sparta.formats.json_lines import parse_line
from sparta.formats.nexis import is_nexis

_SUFFIXES = {
    "text": ("", ".txt", ".text", ".md"),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "csv": (".csv", ".tsv", ".tab"),
    "xlsx": (".xlsx", ".xlsm"),
    "parquet": (".parquet", ".pq"),
    "docx": (".docx",),
    "html": (".html", ".htm", ".xhtml"),
    "xml": (".xml",),
}
_FORMAT_OF = {suffix: format for format, suffixes in _SUFFIXES.items() for suffix in suffixes}
# Enough for the cover page of a download and its first article.
_OPENING = 500_000
_LONGEST_COLUMN_NAME = 40


def format_by_name(path: Path) -> str | None:
    return _FORMAT_OF.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def format_by_content(source: ArticleFile, is_stream: bool) -> str:
    """What a file that is named as text, or has no name, really holds."""
    try:
        with source.text(errors="replace") as file:
            opening = re.sub(r"\r\n?", "\n", file.read(_OPENING))
    except (OSError, EOFError, UnicodeError, zlib.error):
        return "text"  # Its reader says what is wrong.
    first, *others = [*opening.lstrip("\n ").split("\n", 2), ""]
    if (
        first.startswith("{")
        and parse_line(1, first).fields
        or re.match(r'\s*\[\s*\{\s*"', opening)
    ):
        return "jsonl"
    if re.match(r"(?i)\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)", opening):
        return "html"
    if first.startswith("<?xml"):
        return "xml"
    if _is_header(source, first, others[0], is_stream):
        return "csv"
    return "download" if is_nexis(opening) or is_factiva(opening) else "text"


def _is_header(source: ArticleFile, first: str, second: str, is_stream: bool) -> bool:
    if first.startswith((START, DOCSTART)):
        return False
    columns, cells = source.columns, re.split("[,;\t]", first[:10_000].replace('"', ""))
    if (columns.text or columns.id) and (is_stream or source.is_named):
        return True
    # "Text, sound and pictures" may open an article, and "id,text" may not.
    if len(cells) > 1 and columns.text_candidates(cells) and (is_stream or ", " not in first):
        return True
    names = first.split("\t")
    are_names = all(0 < len(name.strip()) <= _LONGEST_COLUMN_NAME for name in names)
    return len(names) > 1 and are_names and second.count("\t") == len(names) - 1
