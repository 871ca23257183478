"""Counts what one data file holds. Raw text is never split, which keeps this quick."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sparta.document import runs_of
from sparta.formats.case import SEPARATOR
from sparta.formats.kinds import Kind, blocks_of
from sparta.formats.layout import language_of, split_of
from sparta.formats.lines import Report
from sparta.formats.overlap import SUBSTANCE, digest, text_key
from sparta.formats.rows import read_rows
from sparta.formats.sources import Sources


@dataclass
class Census:
    path: Path
    subtask: int
    documents: int = 0
    sentences: int = 0
    words: int = 0
    labelled: bool = False
    labels: Counter[str] = field(default_factory=Counter)
    """Spans of each label, or rows of each class."""
    oddities: dict[str, list[str]] = field(default_factory=dict)
    """What is allowed but worth knowing, with the places where it occurs."""
    identities: list[tuple[str, ...]] = field(default_factory=list)
    """Each document's fingerprint and, for a translation, its source's."""
    sentence_keys: list[str] = field(default_factory=list)
    _first: dict[str, tuple[int, Hashable]] = field(default_factory=dict)

    def note(self, oddity: str, place: str) -> None:
        self.oddities.setdefault(oddity, []).append(place)

    def add(self, line: int, keys: list[str], answer: Hashable, origin: str | None = None) -> None:
        self.documents += 1
        keys = [key for key in keys if key]
        if not keys:
            self.note("empty", f"line {line}")
            return
        identity = digest(keys)
        self.identities.append((identity, origin) if origin else (identity,))
        if self.subtask != 1:
            self.sentence_keys += [key for key in keys if len(key) >= SUBSTANCE]
        first_line, first_answer = self._first.setdefault(identity, (line, answer))
        if first_line != line:
            kind = "duplicates" if answer == first_answer else "conflicts"
            self.note(kind, f"lines {first_line} and {line}")

    def summary(self) -> dict[str, Any]:
        return {
            "path": str(self.path),
            "subtask": self.subtask,
            "lang": language_of(self.path),
            "split": split_of(self.path),
            "labelled": self.labelled,
            "documents": self.documents,
            "sentences": {1: None, 2: self.documents, 4: self.sentences}[self.subtask],
            "words": self.words if self.subtask == 4 else None,
            "labels": dict(sorted(self.labels.items())),
            "duplicates": len(self.oddities.get("duplicates", ())),
            "conflicts": len(self.oddities.get("conflicts", ())),
        }


def count_words(path: Path, kind: Kind, encoding: str, report: Report) -> Census:
    census, sources = Census(path, 4), Sources(path)
    for block in blocks_of(path, kind, encoding, report):
        tags = block.tags or []
        keys, answers = [], []
        for part in block.sentence_slices():
            runs = list(runs_of(tags[part]))
            for label, words in runs:
                census.labels[label] += 1
                if tags[part.start + words.start][0] == "I":
                    census.note("stray", f"line {block.line_of(part.start + words.start)}")
            keys.append(text_key(block.words[part]))
            answers.append(hash((keys[-1], *runs)))
            census.sentences += 1
            census.words += part.stop - part.start
        for index in [i for i, word in enumerate(block.words) if word == SEPARATOR and tags]:
            if tags[index] != "O":
                census.note("separator", f"line {block.line_of(index)}")
        census.labelled = block.tags is not None
        origin = sources.attach(block.document(), block.line).origin if sources.exist else None
        census.add(block.line, keys, tuple(sorted(answers)), origin)
    return census


def count_rows(path: Path, subtask: int, encoding: str, report: Report) -> Census:
    census = Census(path, subtask)
    id_lines: dict[int | str | None, int] = {}
    for row in read_rows(path, subtask, encoding, report):
        census.add(row.line, [text_key(row.text)], row.label, row.origin)
        if row.label is not None:
            census.labelled = True
            census.labels[str(row.label)] += 1
        if row.id is None:
            census.note("no id", f"line {row.line}")
        elif id_lines.setdefault(row.id, row.line) != row.line:
            census.note("repeated id", f"lines {id_lines[row.id]} and {row.line}")
    return census


def count_articles(folder: Path) -> Census:
    from sparta.formats.reading import checked_articles

    census = Census(folder, 1)
    for number, article in enumerate(checked_articles(folder), 1):
        label = article.get("label")
        census.add(number, [text_key(article["text"])], label, article.get("origin"))
        if label is not None:
            census.labelled = True
            census.labels[str(int(label))] += 1
    for places in census.oddities.values():
        places[:] = [place.replace("line", "article") for place in places]
    return census
