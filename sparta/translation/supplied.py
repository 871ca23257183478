"""A translation made elsewhere: a sentence-parallel CASE file, or one sentence a line."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.case import SEPARATOR, START, Block, read_blocks
from sparta.formats.lines import at, numbered_lines, quoted
from sparta.formats.splitting import join_words, split_words

ADVICE = "Give one translated sentence for each source sentence, in the same order."


@dataclass(frozen=True, slots=True)
class Translated:
    words: tuple[str, ...]
    line: int | None = None
    """Where a supplied file has it."""

    @classmethod
    def from_text(cls, text: str, line: int | None = None) -> "Translated":
        # The format has no way to write its own marker as a word.
        return cls(split_words(text.replace(START, START.lower())).words, line)


def read_translation(path: Path, documents: Sequence[Document], encoding: str) -> list[Translated]:
    """One translation for each sentence of `documents`. Tags in the file are ignored."""
    lines = list(numbered_lines(path, encoding))
    if any(text.split()[:1] == [START] for _, text in lines):
        return _from_blocks(path, list(read_blocks(path, encoding)), documents)
    return _from_lines(path, lines, documents)


def _from_blocks(
    path: Path, blocks: list[Block], documents: Sequence[Document]
) -> list[Translated]:
    translations: list[Translated] = []
    for number, (document, block) in enumerate(zip_longest(documents, blocks), 1):
        if block is None:
            cause = (
                f"{path} ends after {number - 1} documents, so document {number} has no partner."
            )
        elif document is None:
            cause = at(
                path, block.line, f"document {number} is extra: the source has {number - 1}."
            )
        elif len(found := _sentences(block, len(document.sentences))) != len(document.sentences):
            counts = f"{len(found)} sentence{'s' * (len(found) != 1)} here"
            counts += f" and {len(document.sentences)} in the source"
            cause = at(path, block.line, f"document {number} has {counts}.")
        else:
            translations += found
            continue
        if len(blocks) != len(documents):
            everything = [sentence for block in blocks for sentence in _sentences(block)]
            cause += _likely_slip(documents, everything)
        raise InputError(f"{cause} {ADVICE}")
    return translations


def _sentences(block: Block, wanted: int | None = None) -> list[Translated]:
    """Two markers in a row hold an empty translation, if that makes the counts agree."""
    marks = [index for index, word in enumerate(block.words) if word == SEPARATOR]
    found = [
        Translated(tuple(block.words[before + 1 : after]), block.line_of(before + 1))
        for before, after in pairwise([-1, *marks, len(block.words)])
    ]
    return found if len(found) == wanted else [sentence for sentence in found if sentence.words]


def _from_lines(
    path: Path, lines: list[tuple[int, str]], documents: Sequence[Document]
) -> list[Translated]:
    wanted = sum(len(document.sentences) for document in documents)
    every = [Translated.from_text(text, number) for number, text in lines]
    filled = [sentence for sentence in every if sentence.words]
    # Blank lines are either layout or empty translations, and the count tells which.
    if len(filled) == wanted:
        return filled
    if filled and filled[-1].line == wanted:
        return every[:wanted]
    raise InputError(
        f"{path} has {len(filled)} lines of text and the source has {wanted} sentences, so "
        f"sentence {min(len(filled), wanted) + 1} has no partner."
        f"{_likely_slip(documents, filled)} {ADVICE}"
    )


def _likely_slip(documents: Sequence[Document], translations: list[Translated]) -> str:
    """Counts differ only at the end. Lengths show where pairing from the end does better."""
    sources = [sentence.words for document in documents for sentence in document.sentences]
    n = min(len(sources), len(translations))

    def misfit(index: int) -> float:
        sizes = [len(" ".join(words)) + 1 for words in (sources[index], translations[index].words)]
        return 1 - min(sizes) / max(sizes)

    slip, best, gain = n, 0.0, 0.0
    for index in reversed(range(n)):
        gain += misfit(index) - misfit(index - n)
        if gain > best:
            slip, best = index, gain
    if slip == n:
        return ""
    return (
        f" Going by their lengths, they part near line {translations[slip].line}, where the source "
        f"has sentence {slip + 1}, {quoted(join_words(sources[slip]))}."
    )
