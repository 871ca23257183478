"""Classifying documents or sentences, scored by macro F1 and joined on id."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sparta.document import Document
from sparta.evaluation.counts import Counts, count_classes
from sparta.formats.census import Census, count_rows
from sparta.formats.json_lines import Object, parse_line, write_objects
from sparta.formats.kinds import FileKind
from sparta.formats.lines import SUBMITTED, Report, at, refuse
from sparta.formats.reading import corpus_rows, split_row
from sparta.formats.rows import read_rows, with_own_ids
from sparta.formats.shards import is_corpus
from sparta.formats.writing import span_row, with_text
from sparta.subtasks.base import Rows, Subtask, joined_on_id, unlabelled, with_predictions


@dataclass(frozen=True)
class Classifying(Subtask):
    kind: FileKind
    member, submitted_as, metric = "submission.json", FileKind.PREDICTIONS, "macro F1"

    def reads(self, kind: FileKind) -> bool:
        return kind is self.kind

    def labels_of(self, document: Document) -> list[int | None]:
        if self.kind is FileKind.DOCUMENTS:
            return [document.label]
        return [sentence.label for sentence in document.sentences]

    def census(self, path: Path, encoding: str, report: Report) -> Census:
        if is_corpus(path):
            return count_rows(path, corpus_rows(path), are_sentences=False)
        rows = read_rows(path, self.kind.text_field, encoding, report)
        return count_rows(path, rows, are_sentences=self.kind is FileKind.SENTENCES)

    def count_test(self, test: Path, encoding: str) -> int:
        return sum(1 for _ in self._test_rows(test, encoding))

    def submission(self, predicted: Iterable[Document], test: Path, encoding: str) -> Iterator[str]:
        for line, row, document in with_predictions(
            self._test_rows(test, encoding), predicted, test
        ):
            label = self.labels_of(document)[0] if document.sentences else 0
            if document.id != row.id or label is None:
                refuse(at(test, line, "the prediction for this row has another id, or no label."))
            yield json.dumps({"id": row.id, "prediction": int(label)}) + "\n"

    def submitted_labels(
        self, submission: Path, test: Path | None, encoding: str, report: Report
    ) -> Iterator[list[str]]:
        rows = with_own_ids(read_rows(submission, None, SUBMITTED, report), submission, report)
        pairs = self._paired(test, encoding, submission, rows) if test else rows
        return ([str(given.label)] for _, given in pairs)

    def misspelling(self, line: str) -> str | None:
        if type(parse_line(0, line).fields.get("prediction")) is not int:
            return 'the scorer needs {"id": ..., "prediction": 0 or 1} on every line, unquoted.'
        return None

    def count_files(self, gold: Path, submission: Path, encoding: str) -> Counts:
        rows = with_own_ids(read_rows(submission, None, encoding), submission)
        pairs = [(a.label, b.label) for a, b in self._paired(gold, encoding, submission, rows)]
        if pairs[0][0] is None:
            refuse(unlabelled(gold))
        return count_classes(*zip(*pairs, strict=True))

    def predicted(self, gold: Path, submission: Path, encoding: str) -> list[Document]:
        rows = with_own_ids(read_rows(submission, None, encoding), submission)
        pairs = self._paired(gold, encoding, submission, rows)
        is_sentence = self.kind is FileKind.SENTENCES
        return [split_row(replace(row, label=given.label), is_sentence) for row, given in pairs]

    def counts(self, gold: Sequence[Document], predicted: Sequence[Document]) -> Counts:
        sides = ([label for d in side for label in self.labels_of(d)] for side in (gold, predicted))
        known = [pair for pair in zip(*sides, strict=True) if None not in pair]
        return count_classes(*zip(*known, strict=True))

    def is_labelled(self, document: Document) -> bool:
        return any(label is not None for label in self.labels_of(document))

    def write(self, path: Path, documents: Sequence[Document]) -> None:
        write_objects(path, (row for document in documents for row in self._rows(document)))

    def _rows(self, document: Document) -> Iterator[Object]:
        untagged = tuple(replace(sentence, tags=None) for sentence in document.sentences)
        row = span_row(replace(document, sentences=untagged))
        row.pop("spans", None)
        if self.kind is FileKind.DOCUMENTS:
            yield row
            return
        text = row.pop("text")
        for sentence in with_text(document).sentences:
            if sentence.label is not None:
                yield row | {"sentence": text[slice(*sentence.extent)], "label": sentence.label}

    def _test_rows(self, test: Path, encoding: str) -> Rows:
        return with_own_ids(read_rows(test, self.kind.text_field, encoding), test)

    def _paired(
        self, test: Path, encoding: str, submission: Path, submitted: Rows
    ) -> Iterator[tuple[Document, Document]]:
        joined = joined_on_id(self._test_rows(test, encoding), test, submitted, submission)
        return ((wanted, given) for wanted, _, given in joined)
