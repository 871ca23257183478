"""Translators from English: one interface over Argos packages and transformers models."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from sparta.errors import InputError
from sparta.languages import language_code

MBART = "facebook/mbart-large-50-one-to-many-mmt"


class Translator(ABC):
    identity: str
    """Changes whenever the translations could, so that a cache can be keyed on it."""
    max_pieces: int
    """The longest input that leaves the model room for a whole translation."""

    def translate(self, sentences: Sequence[str]) -> list[str]:
        """One translation for each sentence. One too long for the model is translated in parts."""
        parts_of = {text: self._parts(" ".join(text.split())) for text in dict.fromkeys(sentences)}
        parts = list(dict.fromkeys(part for parts in parts_of.values() for part in parts))
        translated = dict(zip(parts, self._translate(parts) if parts else [], strict=True))
        return [
            " ".join(word for part in parts_of[text] for word in translated[part].split())
            for text in sentences
        ]

    def _parts(self, text: str) -> list[str]:
        n_pieces = self._count_pieces(text) if text else 0
        if n_pieces <= self.max_pieces or len(text) == 1:
            # Given nothing, a translation model invents a sentence.
            return [text] if n_pieces else []
        cut = _break_near_middle(text)
        return self._parts(text[:cut].strip()) + self._parts(text[cut:].strip())

    @abstractmethod
    def _count_pieces(self, text: str) -> int: ...

    @abstractmethod
    def _translate(self, texts: list[str]) -> list[str]:
        """Translate texts of at most `max_pieces` pieces, in batches, keeping their order."""


def target_language(typed: str) -> str:
    lang = language_code(typed)
    if lang == "en":
        raise InputError("English is the source language. Translate into es, pr (or pt) or hi.")
    return lang


def output_limit(n_pieces: int) -> int:
    """More pieces than any real translation has: only a model stuck in a loop gets this far."""
    return 4 * n_pieces + 32


def input_limit(max_output: int) -> int:
    """The longest input whose `output_limit` is within `max_output`."""
    return max(1, (max_output - 32) // 4)


def is_runaway(source: str, translation: str) -> bool:
    """Whether a translation is so long that the model must have looped or invented text."""
    return len(translation) > 2 * len(source) + 20


def _break_near_middle(text: str) -> int:
    """The end of a clause in the middle half of the text, else a space, else the very middle."""
    middle, quarter = len(text) // 2, len(text) // 4
    spaces = [index for index, character in enumerate(text) if character == " "]
    central = [index for index in spaces if abs(index - middle) <= quarter]
    stops = [index for index in central if text[index - 1] in ".!?;:"]
    commas = [index for index in central if text[index - 1] == ","]
    return min(stops or commas or spaces or [middle], key=lambda index: abs(index - middle))
