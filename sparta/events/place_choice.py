"""Choosing among namesakes by their size, and by the other places that the article names.

A story's places tend to lie together. So a reading's weight, which starts from its population,
is multiplied by the support that it gets from the likely readings of every other name.
"""

from typing import NamedTuple

import numpy as np

from sparta.events.gazetteer import Reading
from sparta.events.gazetteer_regions import Role

# Chosen on half of LGL. Each says how much likelier a place becomes for being so related.
SAME_COUNTRY = 30.0
SAME_PROVINCE = 1000.0
NEARBY = 3000.0
NEARBY_KM = 60.0
GIVEN_COUNTRY = 300.0
ALTERNATE = 0.1
ROUNDS = 2
# Only so many readings give support, which keeps the work linear in the number of names.
_MOST_WITNESSES = 300
_EARTH_KM = 6371


class Candidates(NamedTuple):
    readings: tuple[Reading, ...]
    # The weight of its being no place at all, in people: "Clinton" is mostly a person.
    doubt: float


def choose(names: list[Candidates], country: str | None) -> list[Reading]:
    """The best reading of each name."""
    readings = [one for name in names for one in name.readings]
    if len(readings) == len(names):
        return readings
    sizes = [len(name.readings) for name in names]
    starts = np.cumsum([0, *sizes[:-1]])
    owner = np.repeat(np.arange(len(names)), sizes)
    doubt = np.array([name.doubt for name in names])
    prior = np.array([_weight(one) for one in readings])
    given = np.array([GIVEN_COUNTRY * (one.country == country) for one in readings])
    weights = prior * (1 + given)
    shares = weights / (np.add.reduceat(weights, starts) + doubt)[owner]
    witnesses = np.argsort(-shares, kind="stable")[:_MOST_WITNESSES]
    affinity = _affinity(readings, witnesses) * (owner[:, None] != owner[witnesses])
    for _ in range(ROUNDS):
        weights = prior * (1 + given + affinity @ shares[witnesses]) * np.sqrt(1 + given)
        shares = weights / (np.add.reduceat(weights, starts) + doubt)[owner]
    return [
        readings[start + int(weights[start : start + size].argmax())]
        for start, size in zip(starts, sizes, strict=True)
    ]


def _weight(reading: Reading) -> float:
    if reading.role == Role.COUNTY:
        return 50_000
    weight = reading.population + 500.0
    if reading.precision == "country":
        weight = 10 * weight + 10_000_000
    elif reading.precision == "admin1":
        weight *= 0.3
    return weight * (ALTERNATE if reading.role == Role.ALTERNATE else 1)


def _affinity(readings: list[Reading], witnesses: np.ndarray) -> np.ndarray:
    """How much each witness (a column) supports each reading (a row)."""
    codes: dict[str, int] = {}
    country = np.array([codes.setdefault(one.country, len(codes)) for one in readings])
    province = np.array([codes.setdefault(one.province, len(codes)) for one in readings])
    is_town = np.array([one.precision == "town" for one in readings])
    is_country = np.array([one.precision == "country" for one in readings])
    vectors = np.array([one.vector for one in readings]) * is_town[:, None]
    squared_km = 2 * _EARTH_KM**2 * (1 - vectors @ vectors[witnesses].T)
    return (
        SAME_COUNTRY * (country[:, None] == country[witnesses]) * (1 + 4 * is_country[witnesses])
        + SAME_PROVINCE * (province[:, None] == province[witnesses]) * ~is_country[witnesses]
        + NEARBY / (1 + squared_km / NEARBY_KM**2) ** 1.5
    )
