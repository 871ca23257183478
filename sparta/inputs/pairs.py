"""The pairs of sentences that are compared, to tell whether they report the same event."""

import numpy as np

REACH = 100
"""A sentence is compared with this many before it, so a long document costs linear time."""


def sentence_pairs(count: int) -> tuple[np.ndarray, np.ndarray]:
    """The earlier and the later sentence of each pair, ordered by the later one."""
    before = np.minimum(np.arange(count), REACH)
    later = np.repeat(np.arange(count), before)
    return later - np.repeat(before.cumsum(), before) + np.arange(len(later)), later
