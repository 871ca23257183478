"""What one text says about itself: too short, a notice instead of an article, its language."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from tempfile import gettempdir

import regex

from sparta.languages import NAMES, iso_code
from sparta.runtime.storage import writing

PAPER_PHRASES = (
    "Unfortunately, our website is currently unavailable",
    "Please whitelist us to continue reading",
)
# A whole article may quote or end with one of these, so they count in short texts only.
NOTICES = (
    "404 not found",
    "article is no longer available",
    "available to subscribers only",
    "checking your browser before accessing",
    "content is not available in your",
    "disable your ad blocker",
    "page not found",
    "page you are looking for",
    "page you requested",
    "please enable cookies",
    "please enable javascript",
    "sign in to continue reading",
    "subscribe to continue reading",
    "unavailable for legal reasons",
    "verify you are human",
    "you have reached your limit of free articles",
    "contenido exclusivo para suscriptores",
    "página no encontrada",
    "suscríbete para seguir leyendo",
    "assine para continuar lendo",
    "exclusivo para assinantes",
    "página não encontrada",
    "पेज नहीं मिला",
    "पृष्ठ नहीं मिला",
)
NOTICE_LENGTH = 1_000
_SAMPLE, _LARGE_SAMPLE = 600, 20_000
# Marks are listed because `\w` alone would cut Hindi words at their vowel signs.
_BETWEEN_WORDS = regex.compile(r"[^\p{L}\p{M}\p{N} ]+")
_TASK_CODES = {iso_code(code): code for code in NAMES}
# Frequent words that the other two languages, French and Italian lack.
_TELLING = {
    "en": "the of and to was were is that with for on at by from have has their they will after",
    "es": "el los las y fue fueron según ayer sus pero han hubo más también tras hoy",
    "pr": "os da das em na nas ao aos não um uma com foi foram pelo pela é são ontem seu",
}
_LANGUAGE_OF = {word: code for code, words in _TELLING.items() for word in words.split()}
_TELLING_SHARE = 0.06


def plain_words(text: str) -> list[str]:
    """A text's words without case, punctuation or differences of Unicode form."""
    return _BETWEEN_WORDS.sub(" ", unicodedata.normalize("NFKC", text).lower()).split()


def padded(words: Iterable[str]) -> str:
    """Words as one string in which `in` finds whole words only."""
    return f" {' '.join(words)} "


def language_of(text: str, wanted: Iterable[str]) -> str:
    """The task's code for the text's language, or the ISO code of a language outside the task."""
    middle = max(0, (len(text) - _SAMPLE) // 2)
    code = _identify(text[middle : middle + _SAMPLE])
    # A run of names can mislead a sample, so no text is dropped on a sample's word.
    return code if code in wanted or len(text) <= _SAMPLE else _identify(text[:_LARGE_SAMPLE])


def quick_language_of(text: str) -> str:
    """As `language_of`, but without loading its model where a few common words settle it."""
    words = plain_words(text[:_SAMPLE])
    votes = Counter(filter(None, map(_LANGUAGE_OF.get, words)))
    for code, count in votes.most_common(1):
        if count >= max(_TELLING_SHARE * len(words), 0.75 * votes.total()):
            return code
    return language_of(text, NAMES)


def _identify(text: str) -> str:
    import py3langid

    with writing(Path(gettempdir())):  # It unpacks its model there.
        code = py3langid.classify(text)[0]
    return _TASK_CODES.get(code, code)
