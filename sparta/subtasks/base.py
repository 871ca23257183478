"""What a subtask must be able to do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import ClassVar, TypeVar

from sparta.document import Document
from sparta.evaluation.counts import Counts, Scores
from sparta.formats.census import Census
from sparta.formats.kinds import FileKind
from sparta.formats.lines import Report, at, quoted, refuse

Item = TypeVar("Item")
Rows = Iterable[tuple[int, Document]]
ADVICE = "Check that the prediction was made from this file."


@dataclass(frozen=True)
class Subtask(ABC):
    number: int
    name: str
    """As in "the span head"."""
    head: str
    """The attribute of the network's heads, logits and probabilities that answers it."""
    unit: str
    """What its training files are counted in."""
    recipe: str
    """The one that its files train with, unless another is named."""
    member: ClassVar[str]
    """The name of the one file in its zip."""
    submitted_as: ClassVar[FileKind]
    metric: ClassVar[str]

    def __str__(self) -> str:
        return f"subtask {self.number}"

    @abstractmethod
    def reads(self, kind: FileKind) -> bool:
        """Whether a data file of this kind is one of its own."""

    @abstractmethod
    def census(self, path: Path, encoding: str, report: Report) -> Census:
        """Count a data file, and report each of its faults."""

    @abstractmethod
    def count_test(self, test: Path, encoding: str) -> int:
        """The number of predictions that a test file needs. Raises at its first fault."""

    @abstractmethod
    def submission(self, predicted: Iterable[Document], test: Path, encoding: str) -> Iterator[str]:
        """The text of a submission, for predictions that come in the test file's order."""

    @abstractmethod
    def submitted_labels(
        self, submission: Path, test: Path | None, encoding: str, report: Report
    ) -> Iterator[list[str]]:
        """The labels of each prediction in a submission, which is held to its test file."""

    @abstractmethod
    def misspelling(self, line: str) -> str | None:
        """What sparta's reader forgives in a submission's line, and the official one does not."""

    @abstractmethod
    def count_files(self, gold: Path, submission: Path, encoding: str) -> Counts:
        """As the official scorer counts."""

    @abstractmethod
    def predicted(self, gold: Path, submission: Path, encoding: str) -> list[Document]:
        """A submission as documents, in the gold file's order."""

    @abstractmethod
    def counts(self, gold: Sequence[Document], predicted: Sequence[Document]) -> Counts:
        """Over documents that have its labels on both sides."""

    @abstractmethod
    def is_labelled(self, document: Document) -> bool:
        """Whether the document has this subtask's labels, as gold or as a prediction."""

    @abstractmethod
    def write(self, path: Path, documents: Sequence[Document]) -> None:
        """Write a training file, as JSON Lines."""

    def scores(self, gold: Sequence[Document], predicted: Sequence[Document]) -> Scores | None:
        """Over the documents that have its labels on both sides, if there are any."""
        pairs = [p for p in zip(gold, predicted, strict=True) if all(map(self.is_labelled, p))]
        return self.counts(*zip(*pairs, strict=True)).scores() if pairs else None


def with_predictions(
    items: Iterable[tuple[int, Item]], predicted: Iterable[Document], test: Path
) -> Iterator[tuple[int, Item, Document]]:
    """Each item of a test file, after its line's number and before its prediction."""
    for numbered, document in zip_longest(items, predicted):
        if numbered is None:
            refuse(f"There are more predictions than documents in {test}.")
        if document is None:
            refuse(at(test, numbered[0], "the predictions end before this document."))
        yield numbered[0], numbered[1], document


def joined_on_id(
    rows: Rows, test: Path, submitted: Rows, submission: Path
) -> Iterator[tuple[Document, int, Document]]:
    """Each test row with the line and the prediction that have its id."""
    given = {row.id: (line, row) for line, row in submitted}
    for line, wanted in rows:
        if wanted.id not in given:
            retyped = [key for key in given if str(key) == str(wanted.id)]
            advice = f"It has {retyped[0]!r}: keep the type of each id." if retyped else ADVICE
            cause = f"the id {quoted(wanted.id)} has no prediction in {submission}. {advice}"
            refuse(at(test, line, cause))
        yield wanted, *given.pop(wanted.id)
    for line, extra in given.values():
        refuse(at(submission, line, f"the id {quoted(extra.id)} is not in {test}. {ADVICE}"))


def unlabelled(gold: Path) -> str:
    return (
        f"{gold} has no labels, so it cannot give a score. Give the gold file first, or check "
        "the submission's form with `sparta check SUBMISSION --against TEST`."
    )
