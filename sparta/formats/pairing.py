"""Pairs a submission with its test or gold file, and refuses where the two differ."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from sparta.formats.case import Block
from sparta.formats.kinds import Kind, blocks_of, kind_of
from sparta.formats.lines import Report, at, quoted, refuse
from sparta.formats.rows import Row, read_rows

Encodings = tuple[str, str]
"""The test file's, then the submission's."""

_ADVICE = "Check that the prediction was made from this file."


def _matching_kind(submission: Path, subtask: int, test: Path, encoding: str) -> Kind:
    kind = kind_of(submission, encoding)
    if kind.subtask not in ((4,) if subtask == 4 else (subtask, None)):
        refuse(
            f"{test} is a file of subtask {subtask}, but {submission} is one of subtask "
            f"{kind.subtask or '1 or 2'}. {_ADVICE}"
        )
    return kind


def paired_blocks(
    test: Path, kind: Kind, submission: Path, encodings: Encodings, report: Report = refuse
) -> Iterator[tuple[Block, Block]]:
    """Each test document with its prediction. After a difference nothing can be paired."""
    submitted = blocks_of(
        submission, _matching_kind(submission, 4, test, encodings[1]), encodings[1], report
    )
    for count, (wanted, given) in enumerate(
        zip_longest(blocks_of(test, kind, encodings[0]), submitted)
    ):
        if given is None:
            refuse(
                f"{submission} ends after {count} documents, but {test} goes on at line "
                f"{wanted.line}. {_ADVICE}"
            )
        if wanted is None:
            cause = f"an extra document, since {test} has only {count}. {_ADVICE}"
            refuse(at(submission, given.line, cause))
        if given.tags is None:
            refuse(f"{submission} has no tags. Give the output of `sparta predict`.")
        if wanted.words != given.words:
            pairs = enumerate(zip_longest(wanted.words, given.words))
            index = next(index for index, (one, other) in pairs if one != other)
            (found, line), (expected, test_line) = _word(given, index), _word(wanted, index)
            cause = f"found {found} where {test}, line {test_line}, has {expected}. {_ADVICE}"
            refuse(at(submission, line, cause))
        yield wanted, given


def _word(block: Block, index: int) -> tuple[str, int]:
    if index < len(block.words):
        return quoted(block.words[index]), block.line_of(index)
    return "the document's end", block.line_of(index - 1) + 1


def paired_rows(
    test: Path, subtask: int, submission: Path, encodings: Encodings, report: Report = refuse
) -> Iterator[tuple[Row, Row]]:
    """Each test row with the prediction that has its id."""
    _matching_kind(submission, subtask, test, encodings[1])
    given = {
        row.id: row for row in read_rows(submission, None, encodings[1], report, joinable=True)
    }
    for wanted in read_rows(test, subtask, encodings[0], joinable=True):
        if wanted.id not in given:
            retyped = [key for key in given if str(key) == str(wanted.id)]
            advice = f"It has {retyped[0]!r}: keep the type of each id." if retyped else _ADVICE
            cause = f"the id {quoted(wanted.id)} has no prediction in {submission}. {advice}"
            refuse(at(test, wanted.line, cause))
        yield wanted, given.pop(wanted.id)
    for extra in given.values():
        refuse(at(submission, extra.line, f"the id {quoted(extra.id)} is not in {test}. {_ADVICE}"))
