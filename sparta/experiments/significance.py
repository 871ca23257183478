"""Whether one row's mean F1 differs from another's by more than chance."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr

from sparta.evaluation.counts import Counts, resampled_f1

RESAMPLES, FEWEST_DOCUMENTS, LEVEL = 2000, 10, 0.05


def p_value(first: Sequence[Counts], other: Sequence[Counts]) -> float | None:
    """A two-sided t-test of two rows, each with the counts of its seeds on the same documents.

    Chance chose both the documents and the seeds, so the variance of the difference has a part
    for each. That of the documents comes from a paired bootstrap. None if they are too few.
    """
    (documents, *unequal) = {len(counts.table) for counts in (*first, *other)}
    if not first or not other or unequal or documents < FEWEST_DOCUMENTS:
        return None
    drawn = resampled_f1([*first, *other], RESAMPLES, seed=0)
    differences = drawn[len(first) :].mean(0) - drawn[: len(first)].mean(0)
    by_seed = [np.array([counts.scores()["f1"] for counts in row]) for row in (first, other)]
    # Each variance with its degrees of freedom.
    parts = [(differences.var() * documents / (documents - 1), documents - 1)]
    parts += [(f1.var(ddof=1) / len(f1), len(f1) - 1) for f1 in by_seed if len(f1) > 1]
    difference, variance = by_seed[1].mean() - by_seed[0].mean(), sum(v for v, _ in parts)
    if variance < 1e-18:
        return float(abs(difference) < 1e-9)
    freedom = variance**2 / sum(v**2 / n for v, n in parts)  # Welch and Satterthwaite.
    return float(2 * stdtr(freedom, -abs(difference) / variance**0.5))


def corrected(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, so that many rows do not win a mark by their number alone."""
    found, highest = list(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values).tolist()):
        found[index] = highest = min(1.0, max(highest, (len(found) - rank) * p_values[index]))
    return found
