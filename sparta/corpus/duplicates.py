"""Exact and near duplicates among many texts, in about 700 bytes a text."""

import hashlib
from typing import Any, NamedTuple

import numpy as np
from rensa import RMinHash

_HASHES, _BANDS = 128, 16
_SHINGLE = 5
# The share of five-word runs that two texts must have in common.
_SIMILAR = 0.7
_EVERY_BAND = np.arange(_BANDS)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Sketch(NamedTuple):
    exact: bytes
    minhash: bytes


def sketch_of(words: list[str]) -> Sketch:
    whole = " ".join(words)
    minhash = RMinHash(_HASHES, seed=1)
    runs = zip(*(words[start:] for start in range(_SHINGLE)), strict=False)
    minhash.update(list(map(" ".join, runs)) or [whole])
    # Sixteen bits of each minimum tell unequal ones apart well enough.
    low_bits = np.array(minhash.digest(), np.uint64).astype(np.uint16)
    return Sketch(hashlib.blake2b(whole.encode(), digest_size=8).digest(), low_bits.tobytes())


class SeenTexts:
    """Locality-sensitive hashing, with each bucket a linked list inside flat arrays.

    rensa's own index takes 2,200 bytes a text, which is too much for a million on a laptop.
    """

    def __init__(self, capacity: int) -> None:
        # Texts are numbered from 1, and 0 ends a list.
        self._ids: list[Any] = [None]
        self._exact = np.zeros(capacity + 1, "S8")
        self._minhashes = np.zeros((capacity + 1, _HASHES), np.uint16)
        self._newest = np.zeros((_BANDS, 4 * capacity + 1), np.uint32)
        self._older = np.zeros((capacity + 1, _BANDS), np.uint32)

    def earlier_copy(self, sketch: Sketch) -> tuple[str, Any] | None:
        """("duplicate" or "near_duplicate", its id) for the closest text added so far, if any."""
        bands, numbers = _EVERY_BAND, self._newest[_EVERY_BAND, self._buckets(sketch)]
        found = []
        while (alive := numbers.nonzero()[0]).size:
            bands, numbers = bands[alive], numbers[alive]
            found.append(numbers)
            numbers = self._older[numbers, bands]
        if not found:
            return None
        candidates = np.concatenate(found)
        shared = (self._minhashes[candidates] == np.frombuffer(sketch.minhash, np.uint16)).sum(1)
        closest = candidates[shared.argmax()]
        if shared.max() < _SIMILAR * _HASHES:
            return None
        is_exact = self._exact[closest : closest + 1].tobytes() == sketch.exact
        return "duplicate" if is_exact else "near_duplicate", self._ids[closest]

    def add(self, sketch: Sketch, id: Any) -> None:
        number, buckets = len(self._ids), self._buckets(sketch)
        self._ids.append(id)
        self._exact[number] = sketch.exact
        self._minhashes[number] = np.frombuffer(sketch.minhash, np.uint16)
        self._older[number] = self._newest[_EVERY_BAND, buckets]
        self._newest[_EVERY_BAND, buckets] = number

    def _buckets(self, sketch: Sketch) -> np.ndarray:
        halves = np.frombuffer(sketch.minhash, np.uint64)
        return (halves[::2] * _MIX + halves[1::2]) % np.uint64(self._newest.shape[1])
