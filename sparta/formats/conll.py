"""CoNLL-2002 and 2003 files: the word in the first column and its tag in the last."""

import re
from collections.abc import Iterator
from pathlib import Path

from sparta.formats.case import SEPARATOR, Block, TagSet, iob2
from sparta.formats.lines import Report, at, numbered_lines, refuse

DOCSTART = "-DOCSTART-"
# Not str.split, which would also cut a word at a no-break space.
_COLUMN = re.compile(r"[^ \t\n]+")
_FROM_BIOES = {"S-": "B-", "E-": "I-", "U-": "B-", "L-": "I-"}


def read_blocks(path: Path, encoding: str = "utf-8", report: Report = refuse) -> Iterator[Block]:
    """Documents with IOB2 tags. In a file without `-DOCSTART-`, each sentence is one."""
    has_documents = any(line.startswith(DOCSTART) for _, line in numbered_lines(path, encoding))
    words: list[str] = []
    tags: list[str] = []
    lines: list[int] = []
    for sentence in _sentences(path, encoding, report):
        if words and (sentence is None or not has_documents):
            yield Block(lines[1], words[1:], tags[1:], lines[1:])
            words, tags, lines = [], [], []
        if sentence is not None:
            words += [SEPARATOR, *(word for _, word, _ in sentence)]
            tags += ["O", *iob2([tag for _, _, tag in sentence])]
            lines += [sentence[0][0] - 1, *(line for line, _, _ in sentence)]
    if words:
        yield Block(lines[1], words[1:], tags[1:], lines[1:])


def _sentences(
    path: Path, encoding: str, report: Report
) -> Iterator[list[tuple[int, str, str]] | None]:
    """Each sentence's lines, words and tags, and None where a document ends."""
    tag_set = TagSet(path, report)
    rows: list[tuple[int, str, str]] = []
    for number, line in numbered_lines(path, encoding):
        columns = _COLUMN.findall(line)
        if not columns or columns[0] == DOCSTART:
            if rows:
                yield rows
            if columns:
                yield None
            rows = []
            continue
        word, tag = columns[0], columns[-1] if len(columns) > 1 else ""
        if word == "3" and len(columns) > 2 and [row[1] for row in rows] == ["1", "2"]:
            refuse(at(path, number, "the first column numbers the words. Remove that column."))
        if word == SEPARATOR:
            report(at(path, number, f"{SEPARATOR} is not allowed as a word. Use a blank line."))
        tag = _FROM_BIOES.get(tag[:2], tag[:2]) + tag[2:]
        rows.append((number, word, tag_set.known.get(tag) or tag_set.admit(word, tag, number)))
    if rows:
        yield rows
