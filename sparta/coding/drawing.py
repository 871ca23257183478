"""Which articles go into a sample, and to which coder."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from heapq import nsmallest
from math import ceil
from random import Random
from typing import NamedTuple, TypeVar

from sparta.coding.sample import Stratum
from sparta.document import Document
from sparta.errors import InputError
from sparta.highlighting import TRIGGER

Item = TypeVar("Item")
WITH_EVENTS, NEAR, WITHOUT = "with events", "without events, most likely", "without events"
UNSCORED, DOUBTFUL = "without events, not scored", "doubtful"
# Most misses lie among the rejected articles that scored highest, so those are sampled densely.
_NEAR_SHARE = 0.2


class Candidate(NamedTuple):
    """As much of an article as drawing needs."""

    position: int
    has_events: bool
    probability: float | None
    certainty: float = 1.0
    """From 0 for a toss-up to 1."""

    @classmethod
    def of(cls, position: int, article: Document) -> "Candidate":
        # A model without a document head finds a protest by its surest trigger.
        triggers = [s.confidence or 1.0 for s in article.spans if s.label == TRIGGER]
        belief = max(triggers, default=0.0) if article.probability is None else article.probability
        return cls(position, bool(article.events), article.probability, abs(2 * belief - 1))


class Draw(NamedTuple):
    strata: list[Stratum]
    chosen: dict[int, str]
    """Each position's stratum. The order is random, so half a workbook is a random sample too."""


def draw_at_random(candidates: Iterable[Candidate], size: int, seed: int) -> Draw:
    members = _stratified(candidates)
    counts = _allocated({name: len(positions) for name, positions in members.items()}, size)
    random = Random(f"{seed} sample")
    chosen = [(p, name) for name in members for p in random.sample(members[name], counts[name])]
    random.shuffle(chosen)
    strata = [Stratum(n, len(members[n]), counts[n], n == WITH_EVENTS) for n in members]
    return Draw(strata, dict(chosen))


def draw_by_doubt(candidates: Sequence[Candidate], size: int, seed: int) -> Draw:
    """The least certain on each side of the model's decision, so that both classes are there."""
    random = Random(f"{seed} doubt")
    sides = defaultdict(list)
    for candidate in random.sample(candidates, len(candidates)):
        sides[WITH_EVENTS if candidate.has_events else WITHOUT].append(candidate)
    counts = _allocated({name: len(side) for name, side in sides.items()}, size)
    chosen = [
        (candidate.position, DOUBTFUL)
        for name, side in sides.items()
        for candidate in nsmallest(counts[name], side, key=lambda one: one.certainty)
    ]
    random.shuffle(chosen)
    return Draw([Stratum(DOUBTFUL, len(candidates), len(chosen), False)], dict(chosen))


def _stratified(candidates: Iterable[Candidate]) -> dict[str, list[int]]:
    found, unscored, scored = [], [], []
    for candidate in candidates:
        if candidate.has_events:
            found.append(candidate.position)
        elif candidate.probability is None:
            unscored.append(candidate.position)
        else:
            scored.append((-candidate.probability, candidate.position))
    ranked = [position for _, position in sorted(scored)]
    near = round(_NEAR_SHARE * len(ranked))
    strata = {WITH_EVENTS: found, NEAR: ranked[:near], WITHOUT: ranked[near:], UNSCORED: unscored}
    return {name: positions for name, positions in strata.items() if positions}


def _allocated(sizes: Mapping[str, int], total: int) -> dict[str, int]:
    """Half for the articles with events and equal parts for the rest, as far as each one lasts."""
    if total < len(sizes):
        raise InputError(
            f"--sample {total} is too small to reach each kind of article ({'; '.join(sizes)}). "
            f"Give at least {len(sizes)}."
        )
    shares = dict.fromkeys(sizes, 1) | {WITH_EVENTS: max(1, len(sizes) - 1)}
    counts = dict.fromkeys(sizes, 1)
    for _ in range(min(total, sum(sizes.values())) - len(sizes)):
        unspent = (name for name in sizes if counts[name] < sizes[name])
        counts[min(unspent, key=lambda name: counts[name] / shares[name])] += 1
    return counts


def shared_out(items: Sequence[Item], coders: int, overlap: float) -> list[list[Item]]:
    """Everyone gets the first items, so that agreement can be seen early. The rest go in turn."""
    common = ceil(round(overlap * len(items), 6))
    return [[*items[:common], *items[common + coder :: coders]] for coder in range(coders)]
