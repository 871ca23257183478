"""The figures of an experiment's tables: means over seeds, and tests. No torch here."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, stdev
from typing import Any, NotRequired, TypedDict

from sparta.evaluation.counts import Counts, Scores
from sparta.experiments.orders import Finetuning, PlannedRun
from sparta.experiments.outcomes import NO_LANGUAGE, Outcome, dev_set_of
from sparta.experiments.rescoring import Rescorer
from sparta.experiments.significance import corrected, p_value
from sparta.experiments.stages import Stage
from sparta.languages import NAMES
from sparta.subtasks import SPANS, SUBTASKS

DEV = "dev"
Outcomes = dict[PlannedRun, Outcome]


class Figures(TypedDict):
    mean: float
    std: float | None
    by_seed: list[float]
    """These three are of F1."""
    precision: float
    recall: float
    labels: NotRequired[dict[str, "Figures"]]
    p_value: NotRequired[float]
    """Of the difference from the first row, corrected for the number of rows."""


class ResultRow(TypedDict):
    stage: str
    variant: dict[str, Any]
    subtask: int
    folder: str
    chosen: bool
    seeds: int
    planned_seeds: int
    only_o_seeds: int
    dev_sets: list[str]
    """Stamps, which are equal for rows that chose their epochs on the same documents."""
    scores: dict[str, Figures]
    """For `dev`, and for each language of the holdout."""


_Counted = tuple[ResultRow, dict[str, list[Counts]]]
"""A row, and for each language the counts of its seeds."""


def rows_of(stages: list[Stage], runs: list[PlannedRun], outcomes: Outcomes) -> list[ResultRow]:
    """For each subtask, one row for each point of each fine-tuning stage's grid."""
    counted: list[_Counted] = []
    rescorer = Rescorer()
    for stage in (stage for stage in stages if stage.command == "finetune"):
        points, rivals = defaultdict(list), defaultdict(list)
        for run in (run for run in runs if run.stage == stage.name):
            points[repr(run.variant)].append(run)
        for point in points.values():
            fixed = [
                v for k, v in point[0].variant.items() if k not in stage.values.get("choose", ())
            ]
            own = list(_counted(point, outcomes, rescorer))
            rivals[repr(fixed)].append((own[0][0]["seeds"], _dev_f1(point, outcomes), own))
            counted += own
        for same in rivals.values():
            # By dev F1 alone: choosing by the holdout would flatter the holdout score.
            for row, _ in max(same, key=lambda rival: rival[:2])[2]:
                row["chosen"] = True
    for subtask in SUBTASKS:
        _test([c for c in counted if c[0]["chosen"] and c[0]["subtask"] == subtask.number])
    return [row for task in SUBTASKS for row, _ in counted if row["subtask"] == task.number]


def columns_of(rows: Sequence[ResultRow]) -> list[str]:
    present = {name for row in rows for name in row["scores"]}
    others = sorted(present - {DEV, *NAMES, NO_LANGUAGE})
    return [name for name in (DEV, *NAMES, *others, NO_LANGUAGE) if name in present]


def _dev_f1(runs: list[PlannedRun], outcomes: Outcomes) -> float:
    unfinished = {run.seed for run in runs if run not in outcomes}
    whole = (outcomes[run] for run in runs if run.seed not in unfinished)
    return fmean([outcome.summary.dev_f1 or 0 for outcome in whole] or [0])


def _counted(runs: list[PlannedRun], outcomes: Outcomes, rescorer: Rescorer) -> Iterator[_Counted]:
    by_seed, order = defaultdict(list), runs[0].order
    assert isinstance(order, Finetuning)
    for run in runs:
        by_seed[run.seed].append(run)
    # With a fold missing, a seed would be scored on other documents than the rest.
    whole = [
        {run.folder: outcomes[run] for run in folds}
        for folds in by_seed.values()
        if all(run in outcomes for run in folds)
    ]
    holdouts, main = list(map(rescorer.counts, whole)), order.heads[0]
    dev = [[outcome.summary.dev_of(main) for outcome in folds.values()] for folds in whole]
    dev_sets = {dev_set_of(run, one.summary) for folds in whole for run, one in folds.items()}
    only_o = sum(any(one.summary.predicts_only_o for one in folds.values()) for folds in whole)
    for subtask in order.scored or [main]:
        counts = defaultdict(list)
        for holdout in holdouts:
            for lang, own in holdout.get(subtask, {}).items():
                counts[lang].append(own)
        scores = {lang: [[one.scores()] for one in own] for lang, own in counts.items()}
        # A row's first subtask gives its dev score, which is what chose its epoch.
        if subtask == main and dev and all(map(all, dev)):
            scores = {DEV: [list(filter(None, folds)) for folds in dev], **scores}
        row = ResultRow(
            stage=runs[0].stage,
            variant=runs[0].variant,
            subtask=subtask.number,
            folder=str(runs[0].folder.parent),
            chosen=False,
            seeds=len(whole),
            planned_seeds=len(by_seed),
            only_o_seeds=only_o if subtask == SPANS else 0,
            dev_sets=sorted(filter(None, dev_sets)) if DEV in scores else [],
            scores={name: _with_labels(seeds) for name, seeds in scores.items()},
        )
        yield row, counts


def _figures(seeds: Sequence[Sequence[Scores]]) -> Figures:
    """Each seed has one score, or one for each fold."""
    f1 = [fmean(scores["f1"] for scores in own) for own in seeds]
    return Figures(
        mean=fmean(f1),
        std=stdev(f1) if len(f1) > 1 else None,
        by_seed=f1,
        precision=fmean(scores["precision"] for own in seeds for scores in own),
        recall=fmean(scores["recall"] for own in seeds for scores in own),
    )


def _with_labels(seeds: Sequence[Sequence[Scores]]) -> Figures:
    """A label that the gold lacks has no recall, so it counts only in the whole."""

    def in_gold(scores: Scores) -> Mapping[str, Scores]:
        return {label: own for label, own in scores["labels"].items() if own["support"]}

    figures, by_label = _figures(seeds), [list(map(in_gold, own)) for own in seeds]
    figures["labels"] = {}
    for label in sorted({label for own in by_label for labels in own for label in labels}):
        found = ([labels[label] for labels in own if label in labels] for own in by_label)
        figures["labels"][label] = _figures(list(filter(None, found)))
    return figures


def _test(counted: list[_Counted]) -> None:
    for lang, first in counted[0][1].items() if counted else ():
        found = [(row, p_value(first, counts.get(lang, []))) for row, counts in counted[1:]]
        tested = [(row, p) for row, p in found if p is not None]
        for (row, _), p in zip(tested, corrected([p for _, p in tested]), strict=True):
            row["scores"][lang]["p_value"] = p
