"""Scores, confusion matrices and mistakes of one or two systems, as the pages show them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict

from sparta.document import Document
from sparta.evaluation.counts import Scores
from sparta.formats.table_writers import as_text
from sparta.highlighting import in_reading_order
from sparta.pages.levels import Classes, Confusion, Groupings, JudgedPassage, Level, Mistake
from sparta.pages.span_errors import Spans
from sparta.subtasks import SUBTASKS, Subtask
from sparta.training.dev_scores import scores_by_language

_LEVELS: dict[str, Level] = {
    "span": Spans(),
    "document": Classes("documents"),
    "sentence": Classes("sentences"),
    "event": Groupings(),
}
_DIFFERENCES = 2
"""Lists 0 and 1 hold each system's mistakes."""


class ShownPassage(TypedDict):
    where: str
    language: str | None
    text: Sequence[str]
    answers: Sequence[Any]


class Case(TypedDict):
    list: int
    kind: str
    labels: Sequence[str]
    passage: int
    faults: Sequence[Sequence[Any]]
    """For gold and then for each system."""


class Analysis:
    """Of one subtask. Each row is a gold document, followed by each system's prediction."""

    def __init__(self, subtask: Subtask, rows: Mapping[int, Sequence[Document]]) -> None:
        self.subtask, self.level = subtask, _LEVELS[subtask.name]
        self.name = f"{subtask.name}s"
        self.measure = f"{subtask.name} {subtask.metric.removeprefix(f'{subtask.name} ')}"
        gold, *systems = zip(*rows.values(), strict=True)
        self.scores = [subtask.counts(gold, system).scores() for system in systems]
        self.languages = [
            scores_by_language(subtask, list(zip(gold, system, strict=True))) for system in systems
        ]
        self.passages: list[ShownPassage] = []
        self.cases: list[Case] = []
        counts: Confusion = Counter()
        for number, row in rows.items():
            for passage in self.level.passages(row):
                counts.update(self.level.confusion(passage))
                self._add(passage, row[0], number)
        classes = self.level.classes(counts)
        self.confusion = {gold: [counts[gold, other] for other in classes] for gold in classes}

    def by_label(self) -> dict[str, list[Scores | None]]:
        found = [scores.get("labels", {}) for scores in self.scores]
        labels = list(dict.fromkeys(label for own in found for label in own))
        if isinstance(self.level, Spans):
            labels = in_reading_order(labels)
        return {self.level.name_of(label): [own.get(label) for own in found] for label in labels}

    def by_language(self) -> dict[str, list[Scores | None]]:
        return {
            str(language): [_with_support(own[language]) for own in self.languages]
            for language in sorted(self.languages[0], key=str)
        }

    def mistakes(self) -> dict[str, int]:
        """How many of each kind the first system makes."""
        counts = Counter(case["kind"] for case in self.cases if case["list"] == 0)
        return {kind: counts[kind] for kind in self.level.kinds}

    def _add(self, passage: JudgedPassage, document: Document, number: int) -> None:
        gold, *answers = passage.answers
        found = [list(self.level.mistakes(gold, answer)) for answer in answers]
        if not any(found):
            return
        for system, own in enumerate(found):
            for mistake in own:
                sides = [[mistake] if index == system else [] for index in range(len(found))]
                self._add_case(system, mistake.kind, sides)
        for first, second in _differences(*found) if len(found) == 2 else ():
            kind = "both" if first and second else "second" if first else "first"
            self._add_case(_DIFFERENCES, kind, [first, second])
        where = f"document {number if document.id is None else as_text(document.id)}"
        where += "" if passage.sentence is None else f", sentence {passage.sentence}"
        self.passages.append(
            ShownPassage(
                where=where, language=document.lang, text=passage.text, answers=passage.answers
            )
        )

    def _add_case(self, shown_in: int, kind: str, sides: Sequence[Sequence[Mistake]]) -> None:
        every = [mistake for side in sides for mistake in side]
        faults = [[item for mistake in every for item in mistake.gold]]
        faults += [[item for mistake in side for item in mistake.predicted] for side in sides]
        labels = list(dict.fromkeys(label for mistake in every for label in mistake.labels))
        self.cases.append(
            Case(list=shown_in, kind=kind, labels=labels, passage=len(self.passages), faults=faults)
        )


def analyse(rows: Sequence[Sequence[Document]]) -> list[Analysis]:
    """For each subtask that gold and every system label."""
    rows = [(replace(gold, lang=gold.lang or "unknown"), *rest) for gold, *rest in rows]
    analyses = []
    for subtask in SUBTASKS:
        own = {n: row for n, row in enumerate(rows, 1) if all(map(subtask.is_labelled, row))}
        if own:
            analyses.append(Analysis(subtask, own))
    return analyses


def _differences(*sides: list[Mistake]) -> Iterator[tuple[list[Mistake], list[Mistake]]]:
    """Each system's mistakes at every site where the two do not make the same ones."""
    sites = sorted({(m.site.start, m.site.stop) for side in sides for m in side})
    joined: list[list[int]] = []
    for start, stop in sites:
        if joined and start < joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], stop)
        else:
            joined.append([start, stop])
    for start, stop in joined:
        first, second = ([m for m in side if start <= m.site.start < stop] for side in sides)
        if first != second:
            yield first, second


def _with_support(scores: Scores) -> Scores:
    support = sum(label.get("support", 0) for label in scores.get("labels", {}).values())
    return {**scores, "support": support}
