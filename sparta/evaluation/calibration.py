"""Making a probability mean what it says: Platt scaling, and the error that is left."""

from typing import TypedDict

import numpy as np

Scaling = tuple[float, float]
"""The slope and the shift of the log odds."""

FEWEST_CASES = 30
_BINS, _FOLDS = 10, 5
# Pulls a fit on few cases towards leaving the probabilities as they are.
_PRIOR = 1.0
_LEAST_SLOPE = 0.05


class Bin(TypedDict):
    confidence: float
    accuracy: float
    count: int


class Curve(TypedDict):
    error: float
    error_before: float
    count: int
    bins: list[Bin]


def _log_odds(chances: np.ndarray) -> np.ndarray:
    chances = np.clip(np.asarray(chances, np.float64), 1e-6, 1 - 1e-6)
    return np.log(chances / (1 - chances))


def scaled(chances: np.ndarray, scaling: Scaling) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(scaling[0] * _log_odds(chances) + scaling[1], -30, 30)))


def fit_scaling(chances: np.ndarray, are_right: np.ndarray) -> Scaling:
    from scipy.optimize import minimize

    odds, right, wrong = _log_odds(chances), are_right.sum(), (~are_right).sum()
    # Platt's targets keep the fit finite where the dev set has no mistake.
    targets = np.where(are_right, (right + 1) / (right + 2), 1 / (wrong + 2))

    def loss(scaling: np.ndarray) -> float:
        logits = scaling[0] * odds + scaling[1]
        prior = _PRIOR * ((scaling[0] - 1) ** 2 + scaling[1] ** 2) / 2
        return float((np.logaddexp(0, logits) - targets * logits).sum() + prior)

    slope, shift = minimize(loss, [1.0, 0.0], bounds=[(_LEAST_SLOPE, None), (None, None)]).x
    return round(float(slope), 4), round(float(shift), 4)


def bins_of(chances: np.ndarray, are_right: np.ndarray) -> list[Bin]:
    """Those of ten equal ranges that hold a case."""
    ranges = np.minimum((chances * _BINS).astype(int), _BINS - 1)
    members = (ranges == number for number in np.unique(ranges))
    return [
        Bin(
            confidence=float(chances[m].mean()),
            accuracy=float(are_right[m].mean()),
            count=int(m.sum()),
        )
        for m in members
    ]


def calibration_error(chances: np.ndarray, are_right: np.ndarray) -> float:
    gaps = (b["count"] * abs(b["confidence"] - b["accuracy"]) for b in bins_of(chances, are_right))
    return sum(gaps) / len(chances)


def held_out_curve(chances: np.ndarray, are_right: np.ndarray, documents: np.ndarray) -> Curve:
    """Each case is scaled by a fit on the other folds of documents."""
    after, folds = np.empty(len(chances)), documents % _FOLDS
    for fold in np.unique(folds):
        own = folds == fold
        after[own] = scaled(chances[own], fit_scaling(chances[~own], are_right[~own]))
    return Curve(
        error=calibration_error(after, are_right),
        error_before=calibration_error(chances, are_right),
        count=len(chances),
        bins=bins_of(after, are_right),
    )
