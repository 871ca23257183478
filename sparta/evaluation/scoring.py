"""The official scores: micro F1 over exact spans, and macro F1 over classes."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sparta.document import Document, runs_of
from sparta.errors import InputError
from sparta.evaluation.counts import Counts, Item, count, count_classes, resampled_f1
from sparta.formats.kinds import Kind, data_kind_of
from sparta.formats.pairing import paired_blocks, paired_rows

MOST_RESAMPLES = 100_000


def span_scores(gold: Iterable[Document], predicted: Iterable[Document]) -> dict[str, Any]:
    """F1, precision and recall from 0 to 100, over all spans and for each label."""
    gold, predicted = list(gold), list(predicted)
    shapes = [[[len(s.words) for s in d.sentences] for d in side] for side in (gold, predicted)]
    if shapes[0] != shapes[1]:
        raise InputError("The gold and predicted documents must have the same sentences and words.")
    return count(_spans(gold), _spans(predicted), len(gold)).scores()


def _spans(documents: Sequence[Document]) -> set[Item]:
    return {
        (index, label, (place, words.start, words.stop))
        for index, document in enumerate(documents)
        for place, sentence in enumerate(document.sentences)
        for label, words in runs_of(sentence.tags or ())
    }


def macro_scores(gold: Iterable[int], predicted: Iterable[int]) -> dict[str, Any]:
    """As `span_scores`, averaged over the classes "0" and "1"."""
    return count_classes(gold, predicted).scores()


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


def _heading(subtask: int, counts: Counts, resamples: int, seed: int) -> dict[str, Any]:
    return {
        "subtask": subtask,
        "metric": "macro F1" if counts.is_macro else "span F1",
        "documents": len(counts.table),
        "resamples": resamples,
        "seed": seed,
    }


def _interval(samples: np.ndarray) -> list[float]:
    return np.percentile(samples, [2.5, 97.5]).tolist()


def _count_file(gold: Path, prediction: Path, encoding: str) -> tuple[int, Counts]:
    kind, subtask = data_kind_of(gold, encoding)
    if subtask == 4:
        return subtask, _count_spans(gold, kind, prediction, encoding)
    wanted, given = [], []
    for gold_row, predicted_row in paired_rows(gold, subtask, prediction, (encoding, encoding)):
        if gold_row.label is None:
            raise _unlabelled(gold)
        assert predicted_row.label is not None
        wanted.append(gold_row.label)
        given.append(predicted_row.label)
    return subtask, count_classes(wanted, given)


def _count_spans(gold: Path, kind: Kind, prediction: Path, encoding: str) -> Counts:
    # The official scorer joins all documents, so a span can run on into the next one.
    wanted: list[str] = []
    given: list[str] = []
    starts = []
    for gold_block, predicted_block in paired_blocks(gold, kind, prediction, (encoding, encoding)):
        if gold_block.tags is None:
            raise _unlabelled(gold)
        starts.append(len(wanted))
        wanted += gold_block.tags
        given += predicted_block.tags or ()
    if not starts:
        raise _unlabelled(gold)
    return count(_entities(wanted, starts), _entities(given, starts), len(starts))


def _entities(tags: list[str], starts: list[int]) -> set[Item]:
    # Imported here because it loads scikit-learn, which takes about a second.
    from seqeval.metrics.sequence_labeling import get_entities

    return {
        (bisect_right(starts, first) - 1, label, (first, last))
        for label, first, last in get_entities(tags)
    }


def _unlabelled(gold: Path) -> InputError:
    return InputError(
        f"{gold} has no labels, so it cannot give a score. Give the gold file first, or check "
        "the submission's form with `sparta check SUBMISSION --against TEST`."
    )
