"""Counts what one data file holds. Raw text is never split, which keeps this quick."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from sparta.document import Document, runs_of
from sparta.formats.case import SEPARATOR
from sparta.formats.kinds import blocks_of
from sparta.formats.lines import Report
from sparta.formats.notes import Oddities
from sparta.formats.origins import Origins
from sparta.formats.overlap import SUBSTANCE, digest, text_key

DUPLICATES = "duplicates of an earlier text"
CONFLICTS = "texts that occur earlier with different labels"
NO_ID = "rows with no id, which `predict` and `score` need"
REPEATED_ID = "repeated ids, which `predict` and `score` refuse"
_EMPTY = "documents with no letters or digits"
_STRAY = "spans that open with I-, which is read as B-"
_ON_SEPARATOR = "tags on [SEP], which training ignores and scoring counts"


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
    classes: set[int] = field(default_factory=set)
    """Those that rows of spans carry."""
    oddities: Oddities = field(init=False)
    identities: list[tuple[str, ...]] = field(default_factory=list)
    """Each document's fingerprint and, for a translation, its source's."""
    sentence_keys: list[str] = field(default_factory=list)
    _id_lines: dict[Hashable, int] = field(default_factory=dict)
    _first: dict[str, tuple[int, Hashable]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.oddities = Oddities(self.path)

    def add_id(self, line: int, id: Hashable) -> None:
        if id is None:
            self.oddities.note(NO_ID, line)
        elif (first_line := self._id_lines.setdefault(id, line)) != line:
            self.oddities.note(REPEATED_ID, first_line, line)

    def add(self, line: int, keys: list[str], answer: Hashable, origin: str | None = None) -> None:
        self.documents += 1
        if self.sentences is not None:
            self.sentences += len(keys)
            self.sentence_keys += [key for key in keys if len(key) >= SUBSTANCE]
        keys = [key for key in keys if key]
        if not keys:
            self.oddities.note(_EMPTY, line)
            return
        identity = digest(keys)
        self.identities.append((identity, origin) if origin else (identity,))
        first_line, first_answer = self._first.setdefault(identity, (line, answer))
        if first_line != line:
            kind = DUPLICATES if answer == first_answer else CONFLICTS
            self.oddities.note(kind, first_line, line)


def count_words(path: Path, encoding: str, report: Report) -> Census:
    census, origins = Census(path, sentences=0, words=0), Origins(path)
    for block in blocks_of(path, encoding, report, census.oddities.note):
        tags = block.tags or []
        keys, answers = [], []
        for part in block.sentence_slices():
            runs = list(runs_of(tags[part]))
            for label, words in runs:
                census.labels[label] += 1
                if tags[part.start + words.start][0] == "I":
                    census.oddities.note(_STRAY, block.line_of(part.start + words.start))
            keys.append(text_key(block.words[part]))
            answers.append(hash((keys[-1], *runs)))
            census.words = (census.words or 0) + part.stop - part.start
        for index in [i for i, word in enumerate(block.words) if word == SEPARATOR and tags]:
            if tags[index] != "O":
                census.oddities.note(_ON_SEPARATOR, block.line_of(index))
        census.labelled |= block.tags is not None
        about = origins.attach(block.document(), block.line) if origins.record else block.source
        if about and about.label is not None:
            census.classes.add(about.label)
        census.add(block.line, keys, tuple(sorted(answers)), about.origin if about else None)
    return census


def count_rows(path: Path, rows: Iterable[tuple[int, Document]], are_sentences: bool) -> Census:
    census = Census(path, sentences=0 if are_sentences else None)
    for line, row in rows:
        census.add(line, [text_key(row.text or "")], row.label, row.origin)
        if row.label is not None:
            census.labelled = True
            census.labels[str(row.label)] += 1
        census.add_id(line, row.id)
    return census
