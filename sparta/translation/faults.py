"""Reasons why a projected sentence would teach a model wrong labels."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from sparta.translation.alignment import Alignment
from sparta.translation.function_words import is_content_word

# With multilingual BERT, 99% of true pairs score above this, and 90% of wrong ones below.
_LEAST_AGREEMENT = 0.3
_WINDOW, _UNRELATED_IN_WINDOW = 12, 10


class Fault(StrEnum):
    """A sentence with several is counted under the first."""

    EMPTY = "empty"
    RUNAWAY = "runaway"
    BADLY_ALIGNED = "badly_aligned"
    LOST_SPAN = "lost_span"
    TORN_SPAN = "torn_span"


def is_badly_aligned(
    source: Sequence[str], words: Sequence[str], alignment: Alignment, lang: str
) -> bool:
    """Judged by each content word's cosine with its mutual best match, 0 if it has none."""
    # Function words and punctuation find partners in any sentence.
    rows = [is_content_word(word, "en") for word in source]
    columns = [is_content_word(word, lang) for word in words]
    if not any(rows) or not any(columns):
        return any(rows) != any(columns)
    cosines = ((2 * alignment.similarity - 1) * alignment.mutual)[np.ix_(rows, columns)]
    agreement = np.concatenate([cosines.max(axis=1), cosines.max(axis=0)]).mean()
    return bool(agreement < _LEAST_AGREEMENT)


def start_of_unrelated_run(faults: Sequence[Fault | None]) -> int | None:
    """The index from which nearly every pair is unrelated, as when one file is a line behind."""
    unrelated = [fault in (Fault.BADLY_ALIGNED, Fault.RUNAWAY) for fault in faults]
    for start in range(len(faults) - _UNRELATED_IN_WINDOW + 1):
        if unrelated[start] and sum(unrelated[start : start + _WINDOW]) >= _UNRELATED_IN_WINDOW:
            return start
    return None
