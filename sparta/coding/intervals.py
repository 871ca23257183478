"""A share in the whole extraction, estimated from a stratified sample of its articles.

The estimate is the usual combined ratio estimator. Its normal interval is too short when errors
are rare, and has no width at all when a large stratum showed none. So the interval comes from a
finite-population Bayesian bootstrap with Jeffreys' prior: the articles that nobody read are drawn
many times from each stratum's posterior.
"""

from collections.abc import Mapping, Sequence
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
    tallies: Mapping[Tally, float]
    """How many of its sampled articles gave each. Coders who differ share their article."""
    possible: Sequence[Tally]
    """What an article of this stratum can add, even if none in the sample did."""


class Share(NamedTuple):
    value: float
    low: float
    high: float


def estimate(strata: Sequence[Observed]) -> Share | None:
    """None if a stratum has no answer, or if the sample holds nothing to take a share of."""
    if not all(any(stratum.tallies.values()) for stratum in strata):
        return None
    totals = sum(map(_total, strata), np.zeros(2))
    if not totals.sum():
        return None
    value, shares = float(totals[0] / totals.sum()), _drawn_shares(strata, _PRIOR)
    low = np.quantile(shares, (1 - LEVEL) / 2)
    # Half an error in every stratum keeps the lower end safe, but drags the upper end too low.
    shares = _drawn_shares(strata, _PRIOR / len(strata)) if len(strata) > 1 else shares
    high = np.quantile(shares, (1 + LEVEL) / 2)
    return Share(value, min(value, float(low)), max(value, float(high)))


def _drawn_shares(strata: Sequence[Observed], prior_errors: float) -> np.ndarray:
    random = np.random.default_rng(0)
    drawn = np.sum([_drawn_totals(stratum, prior_errors, random) for stratum in strata], axis=0)
    return drawn[:, 0] / drawn.sum(axis=1)


def _total(stratum: Observed) -> np.ndarray:
    kinds, counts = zip(*sorted(stratum.tallies.items()), strict=True)
    return stratum.size * np.average(kinds, axis=0, weights=counts)


def _drawn_totals(
    stratum: Observed, prior_errors: float, random: np.random.Generator
) -> np.ndarray:
    kinds, seen = map(np.array, zip(*sorted(stratum.tallies.items()), strict=True))
    # The prior's articles are as large as the article that a typical event is in.
    sizes = kinds.sum(axis=1)
    size = seen @ sizes**2 / (seen @ sizes) if seen @ sizes else 1
    possible = size * np.array(stratum.possible, dtype=float)
    prior = [prior_errors if kind.wrong else _PRIOR for kind in stratum.possible]
    shares = random.dirichlet([*seen, *prior], _DRAWS)
    unread = random.multinomial(stratum.size - round(seen.sum()), shares)
    return seen @ kinds + unread @ np.concatenate([kinds, possible])
