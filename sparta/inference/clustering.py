"""Probabilities for pairs of sentences to events."""

from collections.abc import Sequence

import numpy as np

from sparta.inputs.pairs import REACH


def cluster(pairs_P: np.ndarray, is_chosen: Sequence[bool], threshold: float) -> list[int | None]:
    """Each chosen sentence joins the event whose sentences it fits best on average, or starts one.

    The pairs are those of `sentence_pairs`.
    """
    events, start = np.full(len(is_chosen), -1), 0
    for index, is_wanted in enumerate(is_chosen):
        before = min(index, REACH)
        earlier, chances = events[index - before : index], pairs_P[start : start + before]
        start += before
        if not is_wanted:
            continue
        known, group = np.unique(earlier[earlier >= 0], return_inverse=True)
        means = np.bincount(group, chances[earlier >= 0]) / np.bincount(group)
        is_new = not len(known) or means.max() < threshold
        events[index] = index if is_new else known[means.argmax()]
    numbers = {event: n for n, event in enumerate(dict.fromkeys(events[events >= 0].tolist()))}
    return [numbers.get(event) for event in events.tolist()]
