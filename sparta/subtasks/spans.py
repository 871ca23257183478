"""Tagging words with spans, scored by micro F1 as conlleval does."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from sparta.document import Document, runs_of
from sparta.evaluation.counts import Counts, Item, count
from sparta.evaluation.scores import count_spans, on_words_of
from sparta.formats.case import Block, block_text, iob2
from sparta.formats.census import Census, count_words
from sparta.formats.kinds import COLUMN_KINDS, WORD_KINDS, FileKind, blocks_of, kind_of
from sparta.formats.lines import SUBMITTED, Report, at, quoted, refuse
from sparta.formats.reading import read
from sparta.formats.writing import write_documents
from sparta.subtasks.base import ADVICE, Subtask, unlabelled, with_predictions


class Tagging(Subtask):
    member, submitted_as, metric = "submission.txt", FileKind.CASE, "span F1"

    def reads(self, kind: FileKind) -> bool:
        return kind in WORD_KINDS

    def census(self, path: Path, encoding: str, report: Report) -> Census:
        return count_words(path, encoding, report)

    def count_test(self, test: Path, encoding: str) -> int:
        return sum(1 for _ in blocks_of(test, encoding))

    def submission(self, predicted: Iterable[Document], test: Path, encoding: str) -> Iterator[str]:
        # The test file gives the lines, so that even a doubled [SEP] comes back.
        blocks = ((block.line, block) for block in blocks_of(test, encoding))
        for line, block, document in with_predictions(blocks, predicted, test):
            parts, tags = list(block.sentence_slices()), ["O"] * len(block.words)
            if [block.words[part] for part in parts] != [[*s.words] for s in document.sentences]:
                refuse(at(test, line, "the prediction for this document has other words."))
            for part, sentence in zip(parts, document.sentences, strict=True):
                if sentence.tags is None or len(sentence.tags) != len(sentence.words):
                    refuse(at(test, line, "the prediction for this document lacks a tag a word."))
                tags[part] = iob2(sentence.tags)
            yield block_text(block.words, tags)

    def submitted_labels(
        self, submission: Path, test: Path | None, encoding: str, report: Report
    ) -> Iterator[list[str]]:
        blocks = blocks_of(submission, SUBMITTED, report)
        if test:
            blocks = (given for _, given in _paired(test, encoding, submission, blocks))
        return ([label for label, _ in runs_of(block.tags or ())] for block in blocks)

    def misspelling(self, line: str) -> str | None:
        word, _, tag = line.partition("\t")
        if line and (not tag or tag != tag.strip(" ") or "\t" in tag or word != word.strip(" ")):
            return "the scorer needs the word, one tab and the tag, with no spaces around."
        return None

    def count_files(self, gold: Path, submission: Path, encoding: str) -> Counts:
        if not all(kind_of(path, encoding) in COLUMN_KINDS for path in (gold, submission)):
            sides = [read(path, encoding) for path in (gold, submission)]
            for path, side in zip((gold, submission), sides, strict=True):
                if not all(document.is_tagged for document in side if document.sentences):
                    refuse(unlabelled(gold) if path is gold else f"{path} has a row with no spans.")
            return count_spans(*sides)
        # The official scorer joins all documents, so a span can run on into the next one.
        wanted: list[str] = []
        given: list[str] = []
        starts = []
        for ours, theirs in _paired(gold, encoding, submission, blocks_of(submission, encoding)):
            if ours.tags is None:
                refuse(unlabelled(gold))
            starts.append(len(wanted))
            wanted += ours.tags
            given += theirs.tags or ()
        if not starts:
            refuse(unlabelled(gold))
        return count(_entities(wanted, starts), _entities(given, starts), len(starts))

    def predicted(self, gold: Path, submission: Path, encoding: str) -> list[Document]:
        pairs = zip(read(gold, encoding), read(submission, encoding), strict=True)
        return [on_words_of(*pair) for pair in pairs]

    def counts(self, gold: Sequence[Document], predicted: Sequence[Document]) -> Counts:
        return count_spans(gold, predicted)

    def is_labelled(self, document: Document) -> bool:
        return document.is_tagged

    def write(self, path: Path, documents: Sequence[Document]) -> None:
        write_documents(path, documents, FileKind.SPAN_ROWS)


def _paired(
    test: Path, encoding: str, submission: Path, submitted: Iterable[Block]
) -> Iterator[tuple[Block, Block]]:
    """Each test document with its prediction. After a difference nothing can be paired."""
    for done, (wanted, given) in enumerate(zip_longest(blocks_of(test, encoding), submitted)):
        if given is None:
            refuse(
                f"{submission} ends after {done} documents, but {test} goes on at line "
                f"{wanted.line}. {ADVICE}"
            )
        if wanted is None:
            cause = f"an extra document, since {test} has only {done}. {ADVICE}"
            refuse(at(submission, given.line, cause))
        if given.tags is None:
            refuse(f"{submission} has no tags. Give the output of `sparta predict`.")
        if wanted.words != given.words:
            pairs = enumerate(zip_longest(wanted.words, given.words))
            index = next(index for index, (one, other) in pairs if one != other)
            (found, line), (expected, test_line) = _word(given, index), _word(wanted, index)
            cause = f"found {found} where {test}, line {test_line}, has {expected}. {ADVICE}"
            refuse(at(submission, line, cause))
        yield wanted, given


def _word(block: Block, index: int) -> tuple[str, int]:
    if index < len(block.words):
        return quoted(block.words[index]), block.line_of(index)
    return "the document's end", block.line_of(index - 1) + 1


def _entities(tags: list[str], starts: list[int]) -> set[Item]:
    # Imported here because it loads scikit-learn, which takes about a second.
    from seqeval.metrics.sequence_labeling import get_entities

    return {
        (bisect_right(starts, first) - 1, label, (first, last))
        for label, first, last in get_entities(tags)
    }
