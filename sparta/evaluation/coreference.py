"""MUC, B-cubed and CEAF-e as counts for each document. Their mean F1 is the CoNLL score."""

from collections.abc import Hashable, Sequence

import numpy as np

from sparta.evaluation.counts import Counts

METRICS = ["MUC", "B-cubed", "CEAF-e"]
Clustering = Sequence[Hashable]
"""The cluster of each sentence."""


def count_clusters(gold: Sequence[Clustering], predicted: Sequence[Clustering]) -> Counts:
    """No cluster crosses documents, so their counts add up to those of the pooled clusters."""
    table = np.array([_counts(*pair) for pair in zip(gold, predicted, strict=True)], float)
    return Counts(METRICS, table.reshape(len(gold), len(METRICS), 4), is_macro=True)


def _counts(gold: Clustering, predicted: Clustering) -> list[list[float]]:
    # Imported here because it takes a third of a second.
    from scipy.optimize import linear_sum_assignment

    rows, columns = (
        {c: i for i, c in enumerate(dict.fromkeys(side))} for side in (gold, predicted)
    )
    shared = np.zeros((len(rows), len(columns)))
    for wanted, given in zip(gold, predicted, strict=True):
        shared[rows[wanted], columns[given]] += 1
    of_gold, of_predicted, total = shared.sum(1)[:, None], shared.sum(0), len(gold)
    links = total - int(np.count_nonzero(shared))
    dice = 2 * shared / (of_gold + of_predicted)
    matched = dice[linear_sum_assignment(dice, maximize=True)].sum()
    return [
        [links, total - len(columns), total - len(rows), links],
        [(shared**2 / of_predicted).sum(), total, total, (shared**2 / of_gold).sum()],
        [matched, len(columns), len(rows), matched],
    ]
