"""Krippendorff's alpha for nominal answers."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import TypedDict

import numpy as np

from sparta.coding.intervals import LEVEL

_DRAWS = 1000


class Agreement(TypedDict):
    alpha: float | None
    """None where every answer is the same, so that chance would agree as well."""
    low: float | None
    high: float | None
    """A bootstrap over the units. None if the coders never differ, where it would say nothing."""
    units: int
    """How many were answered by two coders or more."""


def agreement(units: Iterable[Sequence[Hashable]]) -> Agreement:
    """Each unit is the answers that it got. One that a coder did not give is simply not there."""
    paired = [Counter(unit) for unit in units if len(unit) > 1]
    values = list(dict.fromkeys(value for unit in paired for value in unit))
    result = Agreement(alpha=None, low=None, high=None, units=len(paired))
    if len(values) < 2:
        return result
    counts_UV = np.array([[unit[value] for value in values] for unit in paired], dtype=float)
    n = len(paired)
    alpha = result["alpha"] = float(_alphas(counts_UV, np.ones((1, n)))[0])
    if alpha < 1:
        times_DU = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), _DRAWS)
        ends = np.nanquantile(_alphas(counts_UV, times_DU), [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
        result["low"], result["high"] = map(float, ends)
    return result


def _alphas(counts_UV: np.ndarray, times_DU: np.ndarray) -> np.ndarray:
    """Alpha for each row of `times_DU`, which says how often each unit is taken."""
    answers_U = counts_UV.sum(axis=1)
    differing_U = (answers_U**2 - (counts_UV**2).sum(axis=1)) / (answers_U - 1)
    answers_D = times_DU @ answers_U
    by_chance_D = (answers_D**2 - ((times_DU @ counts_UV) ** 2).sum(axis=1)) / (answers_D - 1)
    with np.errstate(invalid="ignore"):
        return 1 - times_DU @ differing_U / by_chance_D
