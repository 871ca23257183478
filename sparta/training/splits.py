"""Holding out dev documents. No torch here."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from sparta.document import Document
from sparta.formats.overlap import fingerprint
from sparta.training.settings import FinetuneSettings


def class_of(document: Document) -> int | None:
    """The label of a subtask 1 or subtask 2 row."""
    if document.label is None and len(document.sentences) == 1:
        return document.sentences[0].label
    return document.label


def dev_indices(documents: Sequence[Document], settings: FinetuneSettings) -> set[int]:
    """A corpus's own test split, one fold of every language, or a seeded share of the English."""
    marked = {i for i, document in enumerate(documents) if document.meta.get("split") == "test"}
    if marked and not settings.folds:
        return marked
    if not settings.dev_share:
        return set()
    candidates = list(range(len(documents)))
    # Translated labels are too noisy to judge a model by.
    candidates = [i for i in candidates if documents[i].origin is None] or candidates
    if not settings.folds:
        candidates = [i for i in candidates if documents[i].lang == "en"] or candidates

    # Copies of a text are held out together, and every class is held out in proportion.
    copies = defaultdict(list)
    for index in candidates:
        copies[fingerprint(documents[index])].append(index)
    strata = defaultdict(list)
    for indices in copies.values():
        first = documents[indices[0]]
        strata[class_of(first), first.lang if settings.folds else None].append(indices)
    random, chosen = Random(f"{settings.split_seed} dev"), []
    for groups in strata.values():
        random.shuffle(groups)
        if settings.folds:
            chosen += groups[(settings.fold or 1) - 1 :: settings.folds]
        else:
            chosen += groups[
                : min(max(1, round(settings.dev_share * len(groups))), len(groups) - 1)
            ]
    return {index for indices in chosen for index in indices}
