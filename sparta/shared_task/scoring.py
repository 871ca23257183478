"""`score` and `compare`: the official score of a submission, with bootstrap intervals."""

from pathlib import Path
from typing import Any

import numpy as np

from sparta.errors import InputError
from sparta.evaluation.counts import Counts, resampled_f1
from sparta.shared_task.zips import answered_by
from sparta.subtasks import Subtask

MOST_RESAMPLES = 100_000


def score(
    gold: str | Path,
    prediction: str | Path,
    encoding: str = "utf-8",
    resamples: int = 1000,
    seed: int = 0,
) -> dict[str, Any]:
    """The official score of a submission file or zip, with a 95% interval over documents."""
    _validate(resamples, seed)
    subtask, counts = _count_file(Path(gold), Path(prediction), encoding)
    return {
        **_heading(subtask, counts, resamples, seed),
        **counts.scores(),
        "interval": _interval(resampled_f1([counts], resamples, seed)[0]),
    }


def compare(
    gold: str | Path,
    a: str | Path,
    b: str | Path,
    encoding: str = "utf-8",
    resamples: int = 10_000,
    seed: int = 0,
) -> dict[str, Any]:
    """A paired bootstrap over documents. `difference` is B's F1 minus A's."""
    _validate(resamples, seed)
    subtask, counts_a = _count_file(Path(gold), Path(a), encoding)
    _, counts_b = _count_file(Path(gold), Path(b), encoding)
    if len(counts_a.table) < 2:
        raise InputError(f"{gold} has one document, and the test resamples documents. Use more.")
    f1_a, f1_b = resampled_f1([counts_a, counts_b], resamples, seed)
    differences = f1_b - f1_a
    rarer_side = min((differences <= 0).sum(), (differences >= 0).sum())
    p_value = min(1.0, 2 * (int(rarer_side) + 1) / (resamples + 1))
    scores_a, scores_b = counts_a.scores(), counts_b.scores()
    return {
        **_heading(subtask, counts_a, resamples, seed),
        "a": {"path": str(a), **scores_a, "interval": _interval(f1_a)},
        "b": {"path": str(b), **scores_b, "interval": _interval(f1_b)},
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


def _heading(subtask: Subtask, counts: Counts, resamples: int, seed: int) -> dict[str, Any]:
    return {
        "subtask": subtask.number,
        "metric": "macro F1" if counts.is_macro else "span F1",
        "documents": len(counts.table),
        "resamples": resamples,
        "seed": seed,
    }


def _interval(samples: np.ndarray) -> list[float]:
    return np.percentile(samples, [2.5, 97.5]).tolist()


def _count_file(gold: Path, prediction: Path, encoding: str) -> tuple[Subtask, Counts]:
    (subtask,) = answered_by(prediction, gold, (encoding, encoding))
    return subtask, subtask.count_files(gold, prediction, encoding)
