"""`score` and `compare`: the official score of a submission, with bootstrap intervals."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

import numpy as np

from sparta.document import Document
from sparta.errors import InputError
from sparta.evaluation.counts import Counts, Scores, resampled_f1
from sparta.formats.memory import Data, documents_of
from sparta.runtime.progress import each_message_once
from sparta.shared_task.zips import answered_by
from sparta.subtasks import SUBTASKS, Subtask

MOST_RESAMPLES = 100_000


class Heading(TypedDict):
    subtask: int
    metric: str
    documents: int
    resamples: int
    seed: int


class Scored(Heading, Scores):
    interval: list[float]


class System(Scores):
    path: str
    interval: list[float]


class Compared(Heading):
    a: System
    b: System
    difference: float
    interval: list[float]
    p_value: float
    significant: bool


@each_message_once()
def score(
    gold: Data,
    prediction: Data,
    encoding: str = "utf-8",
    resamples: int = 1000,
    seed: int = 0,
) -> Scored:
    """The official score of a submission file or zip, with a 95% interval over documents."""
    _validate(resamples, seed)
    subtask, counts = _counted(gold, prediction, encoding)
    return {
        **_heading(subtask, counts, resamples, seed),
        **counts.scores(),
        "interval": _interval(resampled_f1([counts], resamples, seed)[0]),
    }


@each_message_once()
def compare(
    gold: Data,
    a: Data,
    b: Data,
    encoding: str = "utf-8",
    resamples: int = 10_000,
    seed: int = 0,
) -> Compared:
    """A paired bootstrap over documents. `difference` is B's F1 minus A's."""
    _validate(resamples, seed)
    gold = list(gold) if isinstance(gold, Iterator) else gold  # It is read twice.
    subtask, counts_a = _counted(gold, a, encoding)
    _, counts_b = _counted(gold, b, encoding)
    if len(counts_a.table) < 2:
        raise InputError("The gold has one document, and the test resamples documents. Use more.")
    f1_a, f1_b = resampled_f1([counts_a, counts_b], resamples, seed)
    differences = f1_b - f1_a
    rarer_side = min((differences <= 0).sum(), (differences >= 0).sum())
    p_value = min(1.0, 2 * (int(rarer_side) + 1) / (resamples + 1))
    scores_a, scores_b = counts_a.scores(), counts_b.scores()
    return {
        **_heading(subtask, counts_a, resamples, seed),
        "a": {"path": _name(a, "A"), **scores_a, "interval": _interval(f1_a)},
        "b": {"path": _name(b, "B"), **scores_b, "interval": _interval(f1_b)},
        "difference": scores_b["f1"] - scores_a["f1"],
        "interval": _interval(differences),
        "p_value": p_value,
        "significant": p_value < 0.05,
    }


def _validate(resamples: int, seed: int) -> None:
    if not 100 <= resamples <= MOST_RESAMPLES:
        raise InputError(f"--resamples is {resamples}. Use 100 to {MOST_RESAMPLES:,}.")
    if seed < 0:
        raise InputError(f"--seed is {seed}. Use 0 or more.")


def _heading(subtask: Subtask, counts: Counts, resamples: int, seed: int) -> Heading:
    return {
        "subtask": subtask.number,
        "metric": subtask.metric,
        "documents": len(counts.table),
        "resamples": resamples,
        "seed": seed,
    }


def _interval(samples: np.ndarray) -> list[float]:
    return np.percentile(samples, [2.5, 97.5]).tolist()


def labelled_for(documents: list[Document], name: str) -> Subtask:
    """The first subtask whose labels all of these documents have."""
    filled = [document for document in documents if document.sentences]
    for subtask in SUBTASKS:
        if filled and all(map(subtask.is_labelled, filled)):
            return subtask
    raise InputError(f"{name} has documents without labels, so it cannot give a score.")


def _name(data: Data, otherwise: str) -> str:
    return str(data) if isinstance(data, str | Path) else otherwise


def _counted(gold: Data, prediction: Data, encoding: str) -> tuple[Subtask, Counts]:
    if isinstance(gold, str | Path) and isinstance(prediction, str | Path):
        (subtask,) = answered_by(Path(prediction), Path(gold), (encoding, encoding))
        return subtask, subtask.count_files(Path(gold), Path(prediction), encoding)
    wanted, given = documents_of(gold, encoding), documents_of(prediction, encoding)
    if len(wanted) != len(given):
        raise InputError(f"There are {len(wanted)} gold documents, but {len(given)} predictions.")
    if Counter(repr(d.id) for d in wanted) == Counter(repr(d.id) for d in given):
        places = {repr(document.id): index for index, document in enumerate(wanted)}
        if len(places) == len(wanted):
            given.sort(key=lambda document: places[repr(document.id)])
    subtask = labelled_for(wanted, "The gold")
    for index, document in enumerate(given):
        if wanted[index].sentences and not subtask.is_labelled(document):
            raise InputError(f"Prediction {index} has no {subtask.name} labels, as the gold has.")
    return subtask, subtask.counts(wanted, given)
