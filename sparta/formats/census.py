"""Counts what one data file holds. Raw text is never split, which keeps this quick."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from sparta.document import Document, runs_of
from sparta.formats.case import SEPARATOR, Block
from sparta.formats.origins import Origins
from sparta.formats.overlap import SUBSTANCE, digest, text_key


@dataclass
class Census:
    path: Path
    documents: int = 0
    sentences: int | None = None
    words: int | None = None
    """These two are None where the text is not split."""
    labelled: bool = False
    labels: Counter[str] = field(default_factory=Counter)
    """Spans of each label, or rows of each class."""
    oddities: dict[str, list[str]] = field(default_factory=dict)
    """What is allowed but worth knowing, with the places where it occurs."""
    identities: list[tuple[str, ...]] = field(default_factory=list)
    """Each document's fingerprint and, for a translation, its source's."""
    sentence_keys: list[str] = field(default_factory=list)
    _first: dict[str, tuple[int, Hashable]] = field(default_factory=dict)

    def note(self, oddity: str, *lines: int) -> None:
        unit = ("article" if self.path.is_dir() else "line") + "s" * (len(lines) > 1)
        self.oddities.setdefault(oddity, []).append(f"{unit} {' and '.join(map(str, lines))}")

    def add(self, line: int, keys: list[str], answer: Hashable, origin: str | None = None) -> None:
        self.documents += 1
        if self.sentences is not None:
            self.sentences += len(keys)
            self.sentence_keys += [key for key in keys if len(key) >= SUBSTANCE]
        keys = [key for key in keys if key]
        if not keys:
            self.note("empty", line)
            return
        identity = digest(keys)
        self.identities.append((identity, origin) if origin else (identity,))
        first_line, first_answer = self._first.setdefault(identity, (line, answer))
        if first_line != line:
            kind = "duplicates" if answer == first_answer else "conflicts"
            self.note(kind, first_line, line)


def count_words(path: Path, blocks: Iterable[Block]) -> Census:
    census, origins = Census(path, sentences=0, words=0), Origins(path)
    for block in blocks:
        tags = block.tags or []
        keys, answers = [], []
        for part in block.sentence_slices():
            runs = list(runs_of(tags[part]))
            for label, words in runs:
                census.labels[label] += 1
                if tags[part.start + words.start][0] == "I":
                    census.note("stray", block.line_of(part.start + words.start))
            keys.append(text_key(block.words[part]))
            answers.append(hash((keys[-1], *runs)))
            census.words = (census.words or 0) + part.stop - part.start
        for index in [i for i, word in enumerate(block.words) if word == SEPARATOR and tags]:
            if tags[index] != "O":
                census.note("separator", block.line_of(index))
        census.labelled = block.tags is not None
        origin = origins.attach(block.document(), block.line).origin if origins.record else None
        census.add(block.line, keys, tuple(sorted(answers)), origin)
    return census


def count_rows(path: Path, rows: Iterable[tuple[int, Document]], are_sentences: bool) -> Census:
    census = Census(path, sentences=0 if are_sentences else None)
    id_lines: dict[int | str | None, int] = {}
    for line, row in rows:
        census.add(line, [text_key(row.text or "")], row.label, row.origin)
        if row.label is not None:
            census.labelled = True
            census.labels[str(row.label)] += 1
        if row.id is None:
            census.note("no id", line)
        elif id_lines.setdefault(row.id, line) != line:
            census.note("repeated id", id_lines[row.id], line)
    return census
