"""Words to piece ids."""

from collections.abc import Sequence

from tokenizers import Tokenizer

MASKED = ""
"""A word that the model is not shown. No reader gives an empty word."""

# News vocabulary has a long tail; past this many words the cache starts again.
_CACHED_WORDS = 300_000


class PieceTokenizer:
    """Tokenises each word on its own, so that no word can shift or swallow another."""

    def __init__(self, backend: Tokenizer) -> None:
        backend.no_truncation()
        backend.no_padding()
        backend.encode_special_tokens = True
        self.backend = backend
        special = {
            token.content.strip("<>[]").lower(): piece
            for piece, token in backend.get_added_tokens_decoder().items()
            if token.special
        }
        self.unknown: int | None = special.get("unk")
        self.mask: int | None = special.get("mask")
        self.controls = frozenset(special.values()) - {self.unknown}
        frame = backend.encode("").ids
        self.start: int = frame[0]
        self.end: int = frame[-1]
        self._cache: dict[str, Sequence[int]] = {}

    def pieces_of(self, words: Sequence[str]) -> list[Sequence[int]]:
        """The pieces of each word: at least one, and never a control id."""
        if len(self._cache) > _CACHED_WORDS:
            self._cache.clear()
        if new := list(set(words).difference(self._cache)):
            # Byte-level tokenizers mark a word's start by its space; the others ignore it.
            for word, ids in zip(new, self._encode([f" {word}" for word in new]), strict=True):
                self._cache[word] = tuple(self._as_text(word, ids))
        return list(map(self._cache.__getitem__, words))

    def _encode(self, texts: list[str]) -> list[list[int]]:
        return [e.ids for e in self.backend.encode_batch_fast(texts, add_special_tokens=False)]

    def _as_text(self, word: str, ids: list[int]) -> list[int]:
        if word == MASKED and self.mask is not None:
            return [self.mask]
        if not self.controls.isdisjoint(ids):
            # A Unigram vocabulary holds `<s>` as an ordinary piece too, so spell the word out.
            spelled = self._encode(list(word))
            ids = [piece for letter in spelled for piece in letter if piece not in self.controls]
        if ids:
            return ids
        return self._encode([" ?"])[0] if self.unknown is None else [self.unknown]
