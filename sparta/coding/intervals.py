"""A share in the whole extraction, estimated from a stratified sample of its articles.

The estimate is the usual combined ratio estimator. Its normal interval is too short when errors
are rare, and has no width at all when a large stratum showed none. So the interval comes from a
finite-population Bayesian bootstrap with Jeffreys' prior: the articles that nobody read are drawn
many times from each stratum's posterior.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

LEVEL = 0.95
_DRAWS = 4000
_PRIOR = 0.5


class Tally(NamedTuple):
    """What one article adds to a share. Its events stay together, because they err together."""

    right: float = 0
    wrong: float = 0


RIGHT, WRONG, NEITHER = Tally(1, 0), Tally(0, 1), Tally(0, 0)


class Observed(NamedTuple):
    size: int
    """The stratum's articles in the whole extraction."""
    tallies: Sequence[Tally]
    possible: Sequence[Tally]
    """What an article of this stratum can add, even if none in the sample did."""


class Share(NamedTuple):
    value: float
    low: float
    high: float


def estimate(strata: Sequence[Observed]) -> Share | None:
    """None if a stratum has no answer, or if the sample holds nothing to take a share of."""
    if not all(stratum.tallies for stratum in strata):
        return None
    totals = sum((s.size * np.mean(s.tallies, axis=0) for s in strata), np.zeros(2))
    if not totals.sum():
        return None
    value, random = float(totals[0] / totals.sum()), np.random.default_rng(0)
    drawn = sum((_drawn_totals(stratum, random) for stratum in strata), np.zeros((_DRAWS, 2)))
    low, high = np.quantile(drawn[:, 0] / drawn.sum(axis=1), [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return Share(value, min(value, float(low)), max(value, float(high)))


def _drawn_totals(stratum: Observed, random: np.random.Generator) -> np.ndarray:
    seen = Counter(stratum.tallies)
    kinds = sorted({*seen, *stratum.possible})
    weights = [seen[kind] + _PRIOR * (kind in stratum.possible) for kind in kinds]
    unread = stratum.size - len(stratum.tallies)
    counts = random.multinomial(unread, random.dirichlet(weights, _DRAWS))
    return (counts + np.array([seen[kind] for kind in kinds])) @ np.array(kinds, dtype=float)
