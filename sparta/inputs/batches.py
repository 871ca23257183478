"""Cutting work into batches by a budget."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def within_budget(
    items: Iterable[Item], size: Callable[[Item], int], budget: int
) -> Iterator[list[Item]]:
    """Consecutive items whose sizes add up to at most `budget`. A larger item goes alone."""
    batch: list[Item] = []
    total = 0
    for item in items:
        needed = size(item)
        if batch and total + needed > budget:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += needed
    if batch:
        yield batch


def share_out(items: Sequence[Item], size: Callable[[Item], int], ways: int) -> list[list[Item]]:
    """`ways` shares of nearly equal size, each with its largest items first."""
    shares: list[list[Item]] = [[] for _ in range(ways)]
    totals = [0] * ways
    for item in sorted(items, key=size, reverse=True):
        lightest = totals.index(min(totals))
        shares[lightest].append(item)
        totals[lightest] += size(item)
    return shares
