"""Telling whether two scores were taken on the same documents."""

import hashlib
from collections.abc import Iterable

from sparta.document import Document


def gold_stamp(gold: Iterable[Document]) -> str:
    """Equal for the same words with the same labels, in any order of the documents."""
    parts = (
        ascii((d.label, [(s.words, s.tags, s.label, s.event) for s in d.sentences])) for d in gold
    )
    return hashlib.sha256("".join(sorted(parts)).encode()).hexdigest()[:16]
