"""Ordinary case for text that is all in capitals or all in lower case.

An encoder knows "Police" and "Delhi", and cuts "POLICE" and "delhi" into pieces that mean little.
Vocabularies list their pieces from common to rare, so they tell which spelling is the usual one.
"""

from dataclasses import replace
from math import log

from sparta.document import Document
from sparta.inputs.pieces import PieceTokenizer

# Fewer words than these may be in one case by chance, as "NATO HQ" is.
_FEWEST_WORDS = 4
# By Zipf's law, a piece's probability is about a constant over its rank.
_COST_OF_A_PIECE = 2.5
_CACHED_WORDS = 100_000


class Caser:
    def __init__(self, tokenizer: PieceTokenizer) -> None:
        self._tokenizer = tokenizer
        self._usual: dict[str, str] = {}

    def __call__(self, document: Document) -> Document:
        """The document as the model reads it."""
        texts = ["".join(sentence.words) for sentence in document.sentences]
        whole, length = "".join(texts), sum(len(sentence.words) for sentence in document.sentences)
        is_in_one_case = length >= _FEWEST_WORDS and (whole.islower() or whole.isupper())
        if not is_in_one_case and not any(map(str.isupper, texts)):
            return document
        sentences = list(document.sentences)
        for index, (sentence, text) in enumerate(zip(sentences, texts, strict=True)):
            has_enough = sum(map(str.isupper, sentence.words)) >= _FEWEST_WORDS
            if is_in_one_case or (text.isupper() and has_enough):
                sentences[index] = replace(sentence, words=self._restored(sentence.words))
        return replace(document, sentences=tuple(sentences))

    def _restored(self, words: tuple[str, ...]) -> tuple[str, ...]:
        if len(self._usual) > _CACHED_WORDS:
            self._usual.clear()
        lower = [word.lower() for word in words]
        new = [word for word in dict.fromkeys(lower) if word not in self._usual]
        spellings = [one for word in new for one in (word, _capitalised(word), word.upper())]
        pieces = self._tokenizer.pieces_of(spellings)
        costs = [sum(log(piece + 1) + _COST_OF_A_PIECE for piece in own) for own in pieces]
        for word, at in zip(new, range(0, len(spellings), 3), strict=True):
            # A word that the vocabulary lacks is often a name, and few words are acronyms.
            own = [costs[at] + (len(pieces[at]) > 1), costs[at + 1], costs[at + 2] + 2]
            self._usual[word] = spellings[at + own.index(min(own))]
        restored = [self._usual[word] for word in lower]
        first = next((at for at, word in enumerate(restored) if word[:1].isalnum()), 0)
        restored[first] = _capitalised(restored[first])
        return tuple(restored)


def _capitalised(word: str) -> str:
    return word[:1].upper() + word[1:]
