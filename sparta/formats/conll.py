"""Files with a word on each line: CoNLL-2002 and 2003, CoNLL-U, and their relatives."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from sparta.formats.case import SEPARATOR, Block, TagSet, as_iob, iob2
from sparta.formats.lines import Report, at, numbered_lines, refuse

DOCSTART = "-DOCSTART-"
_NEW_DOCUMENT = re.compile(rf"{DOCSTART}(?:\s|$)|# ?newdoc\b(?: id ?= ?(.*))?")
_COMMENT = re.compile(r"#+(?:\s|$)|#[\w.:-]+ ?=")
# Not str.split, which would also cut a word at a no-break space.
_COLUMN = re.compile(r"[^ \t\n]+")
_TAG = re.compile(r"O$|[BIESUL]-")
_IN_MISC = re.compile(r"(?:^|\|)(?i:ner|name|ne|entity_?tag)=([^|]*)")
_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")
_LINES_STUDIED = 2_000


@dataclass(frozen=True)
class _Columns:
    by_tabs: bool
    width: int
    is_numbered: bool
    tag: int | None
    """None where the tag is a feature in the last column, as in CoNLL-U."""

    def cells(self, line: str) -> list[str]:
        if self.by_tabs and "\t" in line:
            return [cell.strip(" ") for cell in line.strip(" \t\n").split("\t")]
        return _COLUMN.findall(line)

    def tag_in(self, cells: list[str]) -> str:
        if self.tag is None:
            found = _IN_MISC.search(cells[-1])
            return found[1] if found else "O"
        extra = len(cells) - self.width
        if extra > 0 and _TAG.match(cells[self.tag]) and not _TAG.match(cells[self.tag + extra]):
            return " ".join(cells[self.tag : self.tag + extra + 1])  # A label with spaces.
        return cells[self.tag + extra] if self.tag + extra > self.is_numbered else ""


def has_tags(line: str) -> bool:
    return bool(re.search(r"\s(O|[BIES]-\S+( \S+)*)(\s+[-_])*\s*$|\t[BI]-|\t_\t_\t", line))


def read_blocks(path: Path, encoding: str = "utf-8", report: Report = refuse) -> Iterator[Block]:
    """Documents with IOB2 tags. In a file that marks no documents, each sentence is one."""
    has_documents = any(_NEW_DOCUMENT.match(line) for _, line in numbered_lines(path, encoding))
    block, id = None, None
    for sentence in _sentences(path, encoding, report):
        if block and (isinstance(sentence, str) or not has_documents):
            yield block
            block = None
        if isinstance(sentence, str):
            id = sentence or None
            continue
        lines, words, tags = map(list, zip(*sentence, strict=True))
        if block and block.tags and block.word_lines:
            block.words += [SEPARATOR, *words]
            block.tags += ["O", *iob2(tags)]
            block.word_lines += [lines[0] - 1, *lines]
        else:
            block = Block(lines[0], words, list(iob2(tags)), lines, id)
    if block:
        yield block


def _sentences(
    path: Path, encoding: str, report: Report
) -> Iterator[list[tuple[int, str, str]] | str]:
    """Each sentence's lines, words and tags, and an id or "" where a document begins."""
    columns, tag_set = _columns_of(path, encoding), TagSet()
    rows: list[tuple[int, str, str]] = []
    for number, line in numbered_lines(path, encoding):
        cells, opening = columns.cells(line), _NEW_DOCUMENT.match(line)
        if opening or not any(cells):
            yield from [rows] if rows else ()
            yield from [(opening[1] or "").strip()] if opening else ()
            rows = []
            continue
        tag = as_iob(columns.tag_in(cells))
        if line[0] == "#" and (columns.is_numbered or _is_comment(line, cells, columns, tag)):
            continue
        if columns.is_numbered and not cells[0].isdecimal() and _NUMBER.fullmatch(cells[0]):
            continue  # CoNLL-U's "1-2" repeats two words as one, and "1.1" is not in the text.
        word = cells[min(columns.is_numbered, len(cells) - 1)]
        if word == SEPARATOR:
            report(at(path, number, f"{SEPARATOR} is not allowed as a word. Use a blank line."))
        rows.append((number, word, tag_set.admit(word, tag, path, number, report)))
    if rows:
        yield rows


def _is_comment(line: str, cells: list[str], columns: _Columns, tag: str) -> bool:
    """A "#" or a hashtag may be a word too, and then its line is like any other."""
    is_word = (
        _TAG.match(tag) and (len(cells) == columns.width or tag[0] != "O") and " = " not in line
    )
    return bool(_COMMENT.match(line)) and not is_word


def _columns_of(path: Path, encoding: str) -> _Columns:
    lines = (line for _, line in numbered_lines(path, encoding) if not line.isspace())
    rows = (line for line in lines if line[0] != "#" and not line.startswith(DOCSTART))
    studied = list(islice(rows, _LINES_STUDIED))
    # Where most words hold a space, spaces separate columns too.
    by_tabs = 2 * sum(" " in line.partition("\t")[0].strip() for line in studied) <= len(studied)
    table = [_Columns(by_tabs, 0, False, None).cells(line) for line in studied]
    outside = [cells for cells in table if "O" in cells[1:]] or table
    width = max(2, Counter(map(len, outside)).most_common(1)[0][0] if outside else 0)
    numbers = [int(cells[0]) for cells in table if cells[0].isdecimal() and len(cells[0]) < 9]
    is_numbered = (
        width > 2
        and 10 * sum(bool(_NUMBER.fullmatch(cells[0])) for cells in table) >= 9 * len(table)
        and 10 * sum(b in (a + 1, 0, 1) for a, b in pairwise(numbers)) >= 9 * (len(numbers) - 1)
    )
    whole = [cells for cells in table if len(cells) == width]
    tagged = [
        column
        for column in range(1 + is_numbered, width)
        if 2 * sum(bool(_TAG.match(cells[column])) for cells in whole) > len(whole)
    ]
    if is_numbered and not tagged:
        if not any(
            _IN_MISC.search(line.rpartition("\t")[2]) for _, line in numbered_lines(path, encoding)
        ):
            refuse(f"{path} has no column of tags, and no NER= or name= in its last column.")
        return _Columns(by_tabs, width, True, None)
    # CoNLL-2003 has chunks before its tags. Numbered files have nested spans after theirs.
    return _Columns(by_tabs, width, is_numbered, (tagged or [width - 1])[0 if is_numbered else -1])


def block_text(block: Block) -> str:
    assert block.tags is not None
    lines = (
        "" if w == SEPARATOR else f"{w}\t{t}" for w, t in zip(block.words, block.tags, strict=True)
    )
    return "\n".join([f"{DOCSTART}\tO", "", *lines]) + "\n\n"
