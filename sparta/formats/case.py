"""The subtask 4 format: one word a line, with markers between documents and sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import regex

from sparta.document import Document, Sentence, runs_of, tags_of
from sparta.errors import InputError
from sparta.formats.lines import Report, at, numbered_lines, quoted, refuse
from sparta.runtime.storage import atomic_path

START = "SAMPLE_START"
SEPARATOR = "[SEP]"
_TAG = regex.compile(r"O|[BI]-\w(?:[\w.:/+$&'() -]*[\w$)])?")
# A tag that has run into the next one, or into another column.
_FUSED = re.compile(r"[a-z ][BI]-| O$")
_FROM_BIOES = {"S-": "B-", "E-": "I-", "U-": "B-", "L-": "I-"}
_UNWRITABLE = re.compile(r"[\t\r\n]")


@dataclass(slots=True)
class Block:
    """A document as the scorer sees it: one list of words, `[SEP]` among them."""

    line: int
    words: list[str]
    tags: list[str] | None
    word_lines: list[int] | None = None
    """Given only where the words do not directly follow `line`."""
    id: Any = None
    source: Document | None = None
    """The document itself, where a row of JSON gave more than words."""

    @classmethod
    def of(cls, document: Document, line: int) -> "Block":
        words = [word for s in document.sentences for word in (SEPARATOR, *s.words)][1:]
        tags = [tag for s in document.sentences for tag in ("O", *iob2(s.tags or ()))][1:]
        is_tagged = document.is_tagged or not words
        return cls(line, words, tags if is_tagged else None, source=document)

    def line_of(self, index: int) -> int:
        if self.source:
            return self.line
        return self.word_lines[index] if self.word_lines else self.line + 1 + index

    def sentence_slices(self) -> Iterator[slice]:
        start = 0
        for end in [i for i, word in enumerate(self.words) if word == SEPARATOR] + [
            len(self.words)
        ]:
            if end > start:
                yield slice(start, end)
            start = end + 1

    def document(self, lang: str | None = None) -> Document:
        if self.source:
            return replace(self.source, lang=self.source.lang or lang)
        sentences = [
            Sentence(tuple(self.words[part]), iob2(self.tags[part]) if self.tags else None)
            for part in self.sentence_slices()
        ]
        return Document(tuple(sentences), id=self.id, lang=lang)


def iob2(tags: Sequence[str]) -> tuple[str, ...]:
    """The same spans, each opened by `B-`."""
    return tuple(tags_of(runs_of(tags), len(tags)))


def as_iob(tag: str) -> str:
    return _FROM_BIOES.get(tag[:2], tag[:2]) + tag[2:]


class TagSet:
    """The tags seen so far in a file, so that each is validated once."""

    def __init__(self) -> None:
        self.known = {"O": "O"}
        self._spellings: dict[str, tuple[str, int | None]] = {}

    def admit(self, word: str, tag: str, path: Path, line: int, report: Report) -> str:
        """A faulty tag is reported, and read as O."""
        try:
            return self.known.get(tag) or self.checked(word, tag, line)
        except ValueError as cause:
            fault = at(path, line, str(cause))
        report(fault)
        return "O"

    def checked(self, word: str, tag: str, line: int | None = None) -> str:
        """Raises a ValueError with the cause."""
        if tag in self.known:
            return self.known[tag]
        if not tag:
            raise ValueError(
                f"{quoted(word)} has no tag, or is fused with it. Write word, tab, tag."
            )
        if not _is_tag(tag):
            cause = f"{quoted(tag)} after {quoted(word)} is not a tag."
            raise ValueError(f"{cause} Use O, B-label or I-label.")
        self.checked_label(tag[2:], line)
        return self.known.setdefault(tag, tag)

    def checked_label(self, label: str, line: int | None = None) -> None:
        spelling, first = self._spellings.setdefault(label.casefold(), (label, line))
        if not label:
            raise ValueError("a span has an empty label.")
        if spelling != label:
            where = f" on line {first}" if first else ""
            cause = f"{label!r} differs only in case from {spelling!r}{where}."
            raise ValueError(f"{cause} Use one spelling.")


def _is_tag(text: str) -> bool:
    return bool(_TAG.fullmatch(text)) and not _FUSED.search(text)


def read_blocks(path: Path, encoding: str = "utf-8", report: Report = refuse) -> Iterator[Block]:
    tag_set = TagSet()
    known = tag_set.known
    block, tagged, ended = None, None, True
    for number, raw in numbered_lines(path, encoding):
        word, _, tag = raw.rstrip("\n").partition("\t")
        # Nearly every line takes this short way.
        is_plain = tag in known and word and word[0] != " " != word[-1] and START not in word
        if not (is_plain and tagged):
            line = raw.strip(" \t\n")
            if not line:
                ended = True
                continue
            word, tag = _fields(line)
            if word.lstrip("\ufeff") == START:
                if block is not None:
                    yield block
                tagged = bool(tag) if tagged is None else tagged
                if tag != ("O" if tagged else ""):
                    wanted = f"carry the tag O, not {quoted(tag)}" if tagged else "stand alone"
                    report(at(path, number, f"{START} must {wanted} in this file."))
                block, ended = Block(number, [], [] if tagged else None), False
                continue
            if tagged:
                tag = tag_set.admit(word, tag, path, number, report)
            elif block is not None and tag and ("\t" in line or _TAG.fullmatch(tag)):
                cause = f"{quoted(line)} has a tag, but {START} has none. Tag every line or none."
                report(at(path, number, cause))
            else:
                word = line
        if block is None or ended:
            cause = (
                f"{quoted(word)} follows a blank line inside a document. Delete the blank line, "
                f"or put {SEPARATOR} there for a new sentence or {START} for a new document."
                if block is not None
                else f"the file opens with {quoted(word)}. Its first line must be {START}."
            )
            report(at(path, number, cause))
            ended = False
        if block is not None:
            block.words.append(word)
            if block.tags is not None:
                block.tags.append(known[tag])
    if block is not None:
        yield block


def _fields(line: str) -> tuple[str, str]:
    if "\t" in line:
        word, _, tag = line.partition("\t")
    elif spaced := re.fullmatch(r"(\S+) +([BI]-.+)", line):
        word, tag = spaced.groups()
    elif " " in line:
        word, _, tag = line.rpartition(" ")
    else:
        return line, ""
    return word.rstrip(" "), tag.lstrip(" \t")


def block_text(words: Sequence[str], tags: Sequence[str] | None) -> str:
    if tags is None:
        return "\n".join([START, *words]) + "\n\n"
    return "\n".join([f"{START}\tO", *map("\t".join, zip(words, tags, strict=True))]) + "\n\n"


def write_blocks(path: str | Path, documents: Iterable[Document]) -> None:
    tagged, waiting = None, 0
    with atomic_path(Path(path)) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        for number, document in enumerate(documents, 1):
            if not document.sentences and tagged is None:
                waiting += 1  # An empty document does not tell whether the file is tagged.
                continue
            tagged = document.is_tagged if tagged is None else tagged
            file.write(block_text([], [] if tagged else None) * waiting)
            waiting = 0
            block = writable_block(document, tagged, f"Cannot write document {number} to {path}")
            file.write(block_text(block.words, block.tags if tagged else None))
        file.write(block_text([], None) * waiting)


def writable_block(document: Document, tagged: bool, context: str) -> Block:
    for sentence in document.sentences:
        if (sentence.tags is not None) != tagged:
            raise InputError(f"{context}: some sentences have tags and others have none.")
        if sentence.tags is not None and len(sentence.tags) != len(sentence.words):
            raise InputError(f"{context}: a sentence does not have one tag for each word.")
        for word in sentence.words:
            if (
                word in ("", START, SEPARATOR)
                or word != word.strip(" ")
                or _UNWRITABLE.search(word)
            ):
                raise InputError(f"{context}: the format cannot hold the word {quoted(word)}.")
        for tag in (tag for tag in set(sentence.tags or ()) if not _is_tag(tag)):
            raise InputError(f"{context}: the format cannot hold the tag {quoted(tag)}.")
    return Block.of(document, 0)
