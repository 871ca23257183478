"""Choosing among namesakes by their size, and by the other places that the article names.

A story's places tend to lie together. So a reading's weight, which starts from its population,
is multiplied by the support that it gets from the likely readings of every other name.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from sparta.events.gazetteer import Reading
from sparta.events.gazetteer_regions import Role

# The figures were chosen on the first half of LGL, and held back wherever local news would have
# them turn a world city or a country into its small namesake.
# How much likelier a place becomes for being so related to another that the article names.
_SAME_COUNTRY = 10
_SAME_PROVINCE = 1000
_NAMED_PROVINCE = 20_000
_NEARBY, _NEARBY_KM = 3000, 40
# What a population is multiplied by, before any support.
_COUNTRY, _PROVINCE, _CAPITAL, _CITY, _ALTERNATE = 10, 0.3, 10, 3, 0.1
_COUNTY_PEOPLE = 50_000
_ROUNDS = 3
# Only so many readings give support, which keeps the work linear in the number of names.
_MOST_WITNESSES = 200
_EARTH_KM = 6371


class Candidates(NamedTuple):
    readings: tuple[Reading, ...]
    # The weight of its being none of them, in people: "Clinton" is mostly a person.
    doubt: float


class Choice(NamedTuple):
    reading: Reading
    # Its population, adjusted for the kind of name and for its support.
    weight: float


def choose(
    names: list[Candidates], favoured: Mapping[str, float], people: Mapping[str, int]
) -> list[Choice]:
    """The best reading of each name.

    `favoured` multiplies the weights of some countries, and `people` has each region's population.
    """
    readings = [one for name in names for one in name.readings]
    if not readings:
        return []
    sizes = [len(name.readings) for name in names]
    starts = np.cumsum([0, *sizes[:-1]])
    owner = np.repeat(np.arange(len(names)), sizes)
    doubt = np.array([name.doubt for name in names])[:, None]
    prior = np.array([weight for name in names for weight in _weights(name.readings)])
    prior *= [favoured.get(one.country, 1) for one in readings]

    def shares_of(weights: np.ndarray) -> np.ndarray:
        return weights / (np.add.reduceat(weights, starts) + doubt)[owner]

    shares = shares_of(prior[:, None])[:, 0]
    witnesses = np.sort(np.argsort(-shares, kind="stable")[:_MOST_WITNESSES])
    speakers, firsts = np.unique(owner[witnesses], return_index=True)
    affinity = _affinity(readings, witnesses, people) * (owner[:, None] != owner[witnesses])
    # One column for each name that gives support.
    support = np.add.reduceat(affinity * shares[witnesses], firsts, axis=1)
    column = np.searchsorted(speakers, owner).clip(max=len(speakers) - 1)
    for _ in range(_ROUNDS - 1):
        # A name is not told back what it said itself, or two guesses would confirm each other.
        rest = 1 + (support.sum(1, keepdims=True) - support).clip(min=0)
        beliefs = shares_of(prior[:, None] * rest)[witnesses]
        support = np.add.reduceat(affinity * beliefs.T[column], firsts, axis=1)
    weights = prior * (1 + support.sum(1))
    best = (
        start + int(weights[start : start + size].argmax())
        for start, size in zip(starts, sizes, strict=True)
    )
    return [Choice(readings[index], float(weights[index])) for index in best]


def _weights(readings: tuple[Reading, ...]) -> Iterator[float]:
    # Jerusalem has "Salem" among its other names, but there is a real Salem.
    is_taken = any(one.role == Role.NAME and one.is_large for one in readings)
    for one in readings:
        weight = one.population + 500.0
        if one.role == Role.COUNTY:
            weight = _COUNTY_PEOPLE
        elif one.precision == "country":
            weight = _COUNTRY * (weight + 1_000_000)
        elif one.precision == "admin1":
            weight *= _PROVINCE
        elif one.role == Role.NAME or not is_taken:
            weight *= _CAPITAL if one.is_capital else _CITY if weight > 400_000 else 1
        yield weight * (_ALTERNATE if one.role == Role.ALTERNATE else 1)


def _affinity(
    readings: list[Reading], witnesses: np.ndarray, people: Mapping[str, int]
) -> np.ndarray:
    """How much each witness (a column) supports each reading (a row)."""
    codes: dict[str, int] = {}
    country = np.array([codes.setdefault(one.country, len(codes)) for one in readings])
    province = np.array([codes.setdefault(one.province, len(codes)) for one in readings])
    kinds = np.array([one.precision for one in readings])
    is_town, is_country = kinds == "town", kinds == "country"
    # To share Vermont says more than to share England.
    heard = [readings[index] for index in witnesses]
    province_size = np.array([people.get(one.province, 0) + 1e6 for one in heard]) / 5e6
    country_size = np.array([people.get(one.country, 0) + 2e7 for one in heard]) / 3e8
    in_country = _SAME_COUNTRY / country_size
    in_province = np.where(is_town, _SAME_PROVINCE, _NAMED_PROVINCE * ~is_country)[witnesses]
    vectors = np.array([one.vector for one in readings]) * is_town[:, None]
    closeness = 1 / (1 + 2 * (_EARTH_KM / _NEARBY_KM) ** 2 * (1 - vectors @ vectors[witnesses].T))
    return (
        (country[:, None] == country[witnesses]) * in_country
        + (province[:, None] == province[witnesses]) * (in_province / np.sqrt(province_size))
        + _NEARBY * closeness * np.sqrt(closeness)
    )
