"""A sentence in the one spelling that the rules for days, sizes, forms and factuality read."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import cache, lru_cache
from itertools import accumulate

from sparta.formats.cleaning import CleanText
from sparta.languages import known_or_as_typed

Offsets = tuple[int, int]
REACH = 400  # Characters read on each side of a span, which keeps the time linear.

# The rules are compiled on first use, so that importing them costs nothing.
compiled = cache(re.compile)

_WORD = re.compile(
    r"\d{1,3}(?:[\u00a0\u2009\u202f]\d{3})+(?!\d)|\d+(?:[.,:/]\d+)*(?:\.?[º°ª]|[^\W\d_]+)?"
    r"|[^\W\d_][\w\u0300-\u036f]*|(?<=\d)[-–](?=\d)|(?<!\w)[-–—]|[—,;:.!?()%$€£₹]"
)
_COMMON_WORDS = {
    "en": "the of and in on to was were for with by at that their will has have is are",
    "es": "el la los las del y en un una con al se su sus es hoy ayer fue han sin según hay ñ",
    "pr": "o os as do da dos das em um uma com ao na nas e não foi foram ontem hoje nesta neste "
    "dia mês passado feira pelo pela há à greve ã õ ç",
}
_LETTERS = set("ñãõç")
_LANGUAGE_OF = {word: lang for lang, words in _COMMON_WORDS.items() for word in words.split()}


def any_of(words: str) -> str:
    """A pattern for any of these words or patterns, in which `_` stands for a space."""
    return f"(?:{'|'.join(words.split()).replace('||', '|').replace('_', ' ')})"


@lru_cache(maxsize=20_000)
def _spellings(word: str) -> tuple[str, str]:
    """In lower case, with its accents and without."""
    letters = unicodedata.normalize("NFKD", word.lower().replace("°", "º"))
    plain = "".join(c for c in letters if not unicodedata.combining(c) and c != " ")
    return unicodedata.normalize("NFC", word.lower()), "-" if plain in "–—" else plain


class Wording:
    """`line` has lower-case words without accents, and one space on each side of every word.

    Markup, quotes, apostrophes and the hyphens in words are gone: "Monday's sit-in" is
    " monday s sit in ". Positions in `line` lead back to offsets in the text.
    """

    def __init__(self, sentence: str, start: int, lang: str | None) -> None:
        clean = CleanText(sentence)
        found = list(_WORD.finditer(clean.text))
        self.written = [word[0] for word in found]
        spellings = [_spellings(word) for word in self.written]
        self.accented = [accented for accented, _ in spellings]
        self.words = [plain for _, plain in spellings]
        self.line = f" {' '.join(self.words)} "
        self.lang = known_or_as_typed(lang or "")
        if self.lang not in _COMMON_WORDS:
            votes = [_LANGUAGE_OF.get(word) for word in self.accented]
            votes += [_LANGUAGE_OF.get(letter) for letter in set("".join(self.accented)) & _LETTERS]
            self.lang = max(_COMMON_WORDS, key=votes.count)
        self._found: dict[str, bool] = {}
        self._positions = list(accumulate((len(word) + 1 for word in self.words), initial=1))
        spans = [word.span() for word in found]
        if clean.is_changed:
            spans = [clean.in_original(*span) for span in spans]
        self._starts = [start + first for first, _ in spans]
        self._ends = [start + last for _, last in spans]

    def index(self, position: int) -> int:
        """The number of the word at this position in `line`."""
        return bisect_right(self._positions, position) - 1

    def in_text(self, start: int, end: int) -> Offsets:
        return self._starts[self.index(start)], self._ends[self.index(end - 1)]

    def in_line(self, start: int, end: int) -> Offsets:
        """The whole words that these offsets touch."""
        first = self._positions[bisect_right(self._ends, start)]
        return first, max(first, self._positions[bisect_left(self._starts, end)] - 1)

    def before(self, position: int, reach: int = 100) -> str:
        """The words before a word's start, with a space at each end."""
        return self.line[self.line.find(" ", max(position - reach, 0)) : position]

    def after(self, position: int, reach: int = 160) -> str:
        """The words after a word's end, with a space at each end."""
        return self.line[position : self.line.rfind(" ", position, position + reach) + 1]

    def follows(self, pattern: str, position: int, reach: int = 100) -> bool:
        """Whether the word at this position comes right after the pattern."""
        return bool(compiled(f" (?:{pattern}) $").search(self.before(position, reach)))

    def precedes(self, pattern: str, position: int) -> bool:
        """Whether the word that ends at this position comes right before the pattern."""
        return bool(compiled(f" (?:{pattern}) ").match(self.after(position)))

    def has(self, pattern: str) -> bool:
        if pattern not in self._found:  # It may be asked once for each figure of a long sentence.
            self._found[pattern] = bool(compiled(f" (?:{pattern}) ").search(self.line))
        return self._found[pattern]


_remembered = lru_cache(maxsize=64)(Wording)


def wording_of(
    text: str, start: int, end: int, lang: str | None, around: Offsets | None = None
) -> Wording:
    """Several rules read the same sentence in turn, so the last few are kept."""
    if around and end - start > 2 * REACH:
        start, end = max(start, around[0] - REACH), min(end, around[1] + REACH)
    return (_remembered if end - start <= 4 * REACH else Wording)(text[start:end], start, lang)
