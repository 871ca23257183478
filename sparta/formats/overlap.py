"""Recognises the same text across files that space, tokenise, order or cut it differently."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
import regex

from sparta.document import Document

SUBSTANCE = 20
"""Letters and digits that make a sentence more than a stock phrase such as "Police said"."""
SUBSTANCE_IN_ARTICLE = 45
"""The same in a whole raw article, where short sentences are often bylines and credits."""
LONG_PASSAGE = 80
"""Letters and digits that two texts share only by copying, wherever their sentences end."""

_ASCII_NOISE = bytes(code for code in range(128) if not chr(code).isalnum())
_NOISE = regex.compile(r"[^\p{L}\p{N}\p{M}]+")


def text_key(text_or_words: str | Iterable[str]) -> str:
    """Only the letters and digits, in lower case."""
    text = text_or_words if isinstance(text_or_words, str) else "".join(text_or_words)
    # Deleting bytes does most of the work many times faster than the pattern would.
    text = text.encode("utf-8", "ignore").translate(None, _ASCII_NOISE).decode()
    if text.isascii():
        return text.lower()
    return _NOISE.sub("", unicodedata.normalize("NFKC", text).casefold())


def fingerprint(document: Document) -> str:
    """Equal for documents with the same sentences, in any order."""
    return digest(_keys(document))


def _keys(document: Document) -> list[str]:
    parts = [sentence.words for sentence in document.sentences] or [(document.text or "",)]
    return [key for key in map(text_key, parts) if key]


def digest(keys: list[str]) -> str:
    return hashlib.blake2b(" ".join(sorted(keys)).encode(), digest_size=16).hexdigest()


def _identities(document: Document, keys: list[str]) -> set[str]:
    own = {digest(keys), digest(["".join(keys)])} if keys else set()
    return own | {document.origin} if document.origin else own


def _substance(document: Document) -> int:
    is_article = document.text is not None and len(document.sentences) > 1
    return SUBSTANCE_IN_ARTICLE if is_article else SUBSTANCE


def _shingles(key: str) -> np.ndarray:
    """A 64-bit hash of the `SUBSTANCE` characters at each position."""
    if len(key) < SUBSTANCE:
        return np.empty(0, np.uint64)
    codes = np.frombuffer(key.encode("utf-32-le"), np.uint32).astype(np.uint64)
    weights = np.full(SUBSTANCE, 0x9E3779B97F4A7C15, np.uint64).cumprod()
    return np.correlate(codes, weights)


class HeldOut:
    """Dev or test documents, which other data must not leak."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._identities: set[str] = set()
        self._texts: list[str] = []
        # Sentences too short to be found as long passages, by their opening characters.
        self._short: set[str] = set()
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)
        for document in documents:
            keys = _keys(document)
            self._identities |= _identities(document, keys)
            self._texts.append("".join(keys))
            for key in keys:
                if _substance(document) <= len(key) < LONG_PASSAGE:
                    self._short.add(key)
                    self._lengths[key[:SUBSTANCE]].add(len(key))

    @cached_property
    def _index(self) -> np.ndarray:
        return np.sort(_shingles(" ".join(self._texts)))

    def holds(self, document: Document) -> bool:
        """Whether it is a copy, a reordering, a translation or the source of a held-out one."""
        return not self._identities.isdisjoint(_identities(document, _keys(document)))

    def shares_text(self, document: Document) -> bool:
        """Whether it is held, or shares a whole sentence or a long passage with held-out text."""
        keys = _keys(document)
        if not self._identities.isdisjoint(_identities(document, keys)):
            return True
        text = "".join(keys)
        shingles = _shingles(text)
        if not len(shingles) or not len(self._index):
            return False
        found = self._index.take(self._index.searchsorted(shingles), mode="clip") == shingles
        if not found.any():
            return False
        found_before = np.concatenate([[0], found.cumsum()])
        run = LONG_PASSAGE - SUBSTANCE + 1
        if (found_before[run:] - found_before[:-run] == run).any():
            return True
        for start, end in pairwise(accumulate(map(len, keys), initial=0)):
            if end - start >= _substance(document) and found[start : end - SUBSTANCE + 1].all():
                return True
        return any(
            text[start : start + length] in self._short
            for start in np.flatnonzero(found).tolist()
            for length in self._lengths.get(text[start : start + SUBSTANCE], ())
        )
