"""Grouping the sentences that report one event, scored by CoNLL F1 and joined on id."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sparta.document import Document
from sparta.evaluation.coreference import count_clusters
from sparta.evaluation.counts import Counts
from sparta.formats import clusters
from sparta.formats.census import Census
from sparta.formats.clusters import PREDICTED, clusters_of, read_clustered
from sparta.formats.json_lines import Object, parse_line, write_objects
from sparta.formats.kinds import FileKind, kind_of
from sparta.formats.lines import SUBMITTED, Report, at, refuse
from sparta.formats.overlap import text_key
from sparta.formats.rows import rows_in, with_own_ids
from sparta.subtasks.base import Subtask, joined_on_id, unlabelled, with_predictions


class Clustering(Subtask):
    member, submitted_as, metric = "submission.json", FileKind.PREDICTED_CLUSTERS, "CoNLL F1"

    def reads(self, kind: FileKind) -> bool:
        return kind is FileKind.CLUSTERS

    def census(self, path: Path, encoding: str, report: Report) -> Census:
        census = Census(path, sentences=0, words=0)
        for line, document in read_clustered(path, encoding, report):
            keys = [text_key(sentence.words) for sentence in document.sentences]
            census.add(line, keys, str(_events(document)))
            census.words = (census.words or 0) + len(document.words)
            if self.is_labelled(document):
                census.labelled = True
                census.labels.update(_sizes(clusters_of(document)))
            census.add_id(line, document.id)
        return census

    def count_test(self, test: Path, encoding: str) -> int:
        return sum(1 for _ in with_own_ids(read_clustered(test, encoding), test))

    def submission(self, predicted: Iterable[Document], test: Path, encoding: str) -> Iterator[str]:
        for line, row, given in with_predictions(read_clustered(test, encoding), predicted, test):
            if given.id != row.id or len(given.sentences) != len(row.sentences):
                refuse(at(test, line, "the prediction for this row has another id or length."))
            yield json.dumps({"id": row.id, PREDICTED: clusters_of(given)}) + "\n"

    def submitted_labels(
        self, submission: Path, test: Path | None, encoding: str, report: Report
    ) -> Iterator[list[str]]:
        if test:
            return (_sizes(clusters_of(d)) for _, d in _paired(test, encoding, submission))
        return (_sizes(row.meta[PREDICTED]) for _, row in _submitted(submission, SUBMITTED, report))

    def misspelling(self, line: str) -> str | None:
        if PREDICTED not in parse_line(0, line).fields:
            return f'the scorer needs {{"id": ..., "{PREDICTED}": [[...]]}} on every line.'
        return None

    def count_files(self, gold: Path, submission: Path, encoding: str) -> Counts:
        wanted, given = zip(*_paired(gold, encoding, submission), strict=True)
        if not all(self.is_labelled(document) for document in wanted if document.sentences):
            refuse(unlabelled(gold))
        return self.counts(wanted, given)

    def predicted(self, gold: Path, submission: Path, encoding: str) -> list[Document]:
        return [given for _, given in _paired(gold, encoding, submission)]

    def counts(self, gold: Sequence[Document], predicted: Sequence[Document]) -> Counts:
        if [len(d.sentences) for d in gold] != [len(d.sentences) for d in predicted]:
            refuse("The gold and predicted documents must have the same sentences.")
        return count_clusters(list(map(_events, gold)), list(map(_events, predicted)))

    def is_labelled(self, document: Document) -> bool:
        return any(sentence.event is not None for sentence in document.sentences)

    def write(self, path: Path, documents: Sequence[Document]) -> None:
        write_objects(path, map(clusters.clustered_row, documents))


def _events(document: Document) -> list[int]:
    return [-1 - at if s.event is None else s.event for at, s in enumerate(document.sentences)]


def _sizes(groups: list[list[int]]) -> list[str]:
    return ["several sentences" if len(group) > 1 else "one sentence" for group in groups]


def _submitted(path: Path, encoding: str, report: Report) -> Iterator[tuple[int, Document]]:
    """A gold file may stand in for a submission."""
    key = clusters.GOLD if kind_of(path, encoding) is FileKind.CLUSTERS else PREDICTED

    def checked(line: int, row: Object) -> tuple[int, Document]:
        try:
            clusters.event_of_each(row.get(key), key)
        except ValueError as cause:
            refuse(at(path, line, str(cause)))
        return line, Document(id=row.get("id"), meta={PREDICTED: row[key]})

    return with_own_ids((checked(*pair) for pair in rows_in(path, encoding, report)), path)


def _paired(test: Path, encoding: str, submission: Path) -> Iterator[tuple[Document, Document]]:
    rows = with_own_ids(read_clustered(test, encoding), test)
    given = _submitted(submission, SUBMITTED, refuse)
    for wanted, line, row in joined_on_id(rows, test, given, submission):
        try:
            yield wanted, clusters.with_clusters(wanted, row.meta[PREDICTED], PREDICTED)
        except ValueError as cause:
            refuse(at(submission, line, str(cause)))
