"""Which articles train, and which measure the held-out loss."""

from dataclasses import dataclass

import numpy as np

from sparta.errors import InputError
from sparta.training.settings import PretrainSettings

# More would cost time at every epoch and hardly steady the loss.
MOST_HELD_OUT = 1000


@dataclass(frozen=True)
class Split:
    train: np.ndarray
    dev: np.ndarray
    left_out: dict[str, int]


def hold_out(entries: np.ndarray, settings: PretrainSettings) -> Split:
    """The articles marked as dev, or else a seeded share, each with its translations."""
    family, content, has_text = entries["family"], entries["content"], entries["length"] > 0
    is_dev = entries["is_dev"] & has_text
    if not is_dev.any():
        families = np.unique(family[has_text])
        wanted = min(max(1, round(settings.dev_share * len(families))), len(families) - 1)
        random = np.random.default_rng(settings.split_seed)
        chosen = random.choice(families, min(wanted, MOST_HELD_OUT), replace=False)
        is_dev = np.isin(family, chosen) & has_text
    # Articles that differ only after the cut are copies too.
    is_related = np.isin(family, family[np.isin(content, content[is_dev])])
    train = np.flatnonzero(has_text & ~is_related)
    dev = np.flatnonzero(is_dev)[np.unique(content[is_dev], return_index=True)[1]]
    if not len(train):
        raise InputError(
            "Every article is held out, or is a copy or translation of one that is. "
            "Start a run with more articles in --corpus."
        )
    left_out = {
        "empty articles": int((~has_text).sum()),
        "copies or translations of held-out articles": int(has_text.sum()) - len(train) - len(dev),
    }
    return Split(train, dev, {cause: count for cause, count in left_out.items() if count})
