"""Per-document counts, from which a score or any resampling of it is a sum."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

import numpy as np

Item = tuple[int, str, Any]
"""Something to find: the index of its document, its label and its place."""

_CELLS_AT_ONCE = 1 << 21


class Scores(TypedDict):
    f1: float
    precision: float
    recall: float
    labels: NotRequired[dict[str, "Scores"]]
    support: NotRequired[int]
    """For one label, how often it is in the gold."""


@dataclass(frozen=True, slots=True)
class Counts:
    labels: list[str]
    table: np.ndarray
    """[documents, labels, (correct, predicted, gold)]

    A fourth count is what is correct for recall, where that is not the same as for precision.
    """
    is_macro: bool

    def measures(self, totals: np.ndarray) -> np.ndarray:
        """[..., labels, 3] counts to [..., (f1, precision, recall)], from 0 to 100."""
        if not self.is_macro:
            return _measures(totals.sum(-2))
        return _measures(totals).mean(-2)

    def scores(self) -> Scores:
        totals = self.table.sum(0)
        labels: dict[str, Scores] = {
            label: {**_named(_measures(row)), "support": int(row[2])}
            for label, row in zip(self.labels, totals, strict=True)
        }
        return {**_named(self.measures(totals)), "labels": labels}


def _measures(counts: np.ndarray) -> np.ndarray:
    if counts.shape[-1] == 4:
        precision, recall = np.moveaxis(
            counts[..., [0, 3]] / np.maximum(counts[..., 1:3], 0.5), -1, 0
        )
        f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-30)
        return 100 * np.stack([f1, precision, recall], -1)
    correct, predicted, gold = np.moveaxis(counts, -1, 0)
    wholes = np.stack([(predicted + gold) / 2, predicted, gold], -1)
    return 100 * correct[..., None] / np.maximum(wholes, 0.5)


def _named(measures: np.ndarray) -> Scores:
    f1, precision, recall = measures.tolist()
    return Scores(f1=f1, precision=precision, recall=recall)


def count(gold: set[Item], predicted: set[Item], documents: int, is_macro: bool = False) -> Counts:
    labels = sorted({label for _, label, _ in gold} | {label for _, label, _ in predicted})
    columns = {label: column for column, label in enumerate(labels)}
    table = np.zeros((documents, len(labels), 3))
    for kind, items in enumerate([gold & predicted, predicted, gold]):
        for (document, label), n in Counter(item[:2] for item in items).items():
            table[document, columns[label], kind] = n
    return Counts(labels, table, is_macro)


def count_classes(gold: Iterable[int], predicted: Iterable[int]) -> Counts:
    pairs = np.array(list(zip(gold, predicted, strict=True)), dtype=int).reshape(-1, 2)
    # The organisers average over both classes, even if one is neither gold nor predicted.
    classes = np.arange(2)
    is_gold, is_predicted = pairs[:, :1] == classes, pairs[:, 1:] == classes
    table = np.stack([is_gold & is_predicted, is_predicted, is_gold], -1).astype(float)
    return Counts([str(label) for label in classes], table, is_macro=True)


def resampled_f1(systems: Sequence[Counts], resamples: int, seed: int) -> np.ndarray:
    """[systems, resamples]: every system's F1 on the same draws of documents."""
    documents = len(systems[0].table)
    # Documents with equal counts are interchangeable, and a classifier has only a few kinds.
    rows = np.concatenate([system.table.reshape(documents, -1) for system in systems], 1)
    kinds = Counter(row.tobytes() for row in rows)
    unique = np.array([np.frombuffer(kind) for kind in kinds]).reshape(len(kinds), rows.shape[1])
    draws = _draws(np.array(list(kinds.values())), resamples, np.random.default_rng(seed))
    totals = np.concatenate([weights @ unique for weights in draws])
    edges = np.cumsum([system.table[0].size for system in systems])[:-1]
    return np.stack(
        [
            system.measures(part.reshape(resamples, *system.table.shape[1:]))[:, 0]
            for system, part in zip(systems, np.split(totals, edges, axis=1), strict=True)
        ]
    )


def _draws(sizes: np.ndarray, resamples: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    """How often each kind of document is drawn, for a bounded number of resamples at a time."""
    step = max(1, _CELLS_AT_ONCE // len(sizes))
    for done in range(0, resamples, step):
        yield random.multinomial(sizes.sum(), sizes / sizes.sum(), min(step, resamples - done))
