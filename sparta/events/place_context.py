"""What the rest of an article says about where it is set."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from sparta.events import place_words as words
from sparta.events.gazetteer import Gazetteer, Reading
from sparta.events.gazetteer_regions import Role, regions
from sparta.events.place_choice import Candidates, Choice, choose
from sparta.events.place_matching import Toponym, is_caseless, words_before
from sparta.events.place_scanning import NameScanner
from sparta.events.place_words import word_key

# How much a country is favoured for being given, for its language, and for a word in `_SIGNS`.
_GIVEN_COUNTRY, _OWN_LANGUAGE, _SIGN = 1000, 7, 3
# The doubt about a name that the caller marked, one that follows "in", and any other.
_ASKED, _CUED, _DOUBT = 1000, 3000, 1_000_000
# A full gazetteer has thousands of hamlets for some names.
_MOST_READINGS = 300
_COMMON_WORDS = {
    "en": "the and of to with was",
    "es": "el los las del y en con una",
    "pt": "o os do da e em com uma na",
}
_SPOKEN_IN = {
    "en": "",
    "es": "AR BO CL CO CR CU DO EC ES GQ GT HN MX NI PA PE PR PY SV UY VE",
    "pt": "AO BR CV GW MZ PT ST TL",
}
# Money and offices that few countries have.
_SIGNS = {
    "US": "sheriff selectman selectmen interstate township alderman aldermen",
    "GB": "£ nhs constabulary",
    "BR": "r$ reais prefeitura prefeito vereador vereadores",
    "PT": "psp gnr autarquia concelho",
    "ES": "ayuntamiento generalitat xunta ccoo euros",
    "MX": "cnte alcaldía morena",
    "AR": "piqueteros intendente",
    "CL": "carabineros",
    "NG": "naira",
    "IN": "crore lakh bandh dharna",
    "PK": "tehsil",
    "ZA": "anc cosatu",
}
_TOKEN = re.compile(r"r\$|£|[\w\u0300-\u036f]+")


class Surroundings:
    """The best reading of every name in an article, whether or not the caller asked for it."""

    def __init__(
        self, gazetteer: Gazetteer, text: str, asked: list[Toponym], country: str | None
    ) -> None:
        self.text = text
        starts = {name.start for name in asked}
        scanner = NameScanner(gazetteer, text, 0, len(text), any_case=is_caseless(text))
        others = [name for name in scanner.names() if name.readings and name.start not in starts]
        self.names = asked + others
        # A name keeps one meaning, so "Paris, Texas" settles a later "Paris".
        self._settled = {one.key: one.readings for one in reversed(self.names) if one.qualifier}
        doubts: dict[tuple[Reading, ...], float] = {}
        for number, name in enumerate(self.names):
            readings = self._readings(name)
            doubt = _ASKED if number < len(asked) else self._doubt(name)
            doubts[readings] = min(doubt, doubts.get(readings, doubt))
        counts = Counter(_TOKEN.findall(text.lower()))
        for readings in _peoples(gazetteer, counts):
            doubts.setdefault(readings, _DOUBT)
        candidates = [Candidates(_likeliest(one, country), doubt) for one, doubt in doubts.items()]
        chosen = choose(candidates, _favoured(counts, country), gazetteer.populations)
        self._best = dict(zip(doubts, chosen, strict=True))

    def best(self, name: Toponym) -> Choice:
        return self._best[self._readings(name)]

    def sure_places(self) -> list[Reading]:
        """The large places that the article certainly names."""
        found = (self.best(name).reading for name in self.names if self._doubt(name) <= _DOUBT)
        return [one for one in found if one.is_large]

    def _readings(self, name: Toponym) -> tuple[Reading, ...]:
        settled = None if name.qualifier else self._settled.get(name.key)
        return settled if settled and settled[0] in name.readings else name.readings

    def _doubt(self, name: Toponym) -> float:
        if name.qualifier or name.is_qualifier:
            return 0
        is_cued = word_key(next(words_before(self.text, name.start), "")) in words.AT
        doubt: float = (_CUED if is_cued else _DOUBT) * (100 if name.is_embedded else 1)
        if name.is_word:
            doubt *= 1000 if self.text[name.start].islower() else 10
        return doubt


def _likeliest(readings: tuple[Reading, ...], country: str | None) -> tuple[Reading, ...]:
    if len(readings) <= _MOST_READINGS:
        return readings
    ranked = sorted(readings, key=lambda one: not (one.is_large or one.country == country))
    return tuple(ranked[:_MOST_READINGS])


def _peoples(gazetteer: Gazetteer, counts: Counter[str]) -> Iterator[tuple[Reading, ...]]:
    """Spanish and Portuguese write "argentinos" with no capital, so it is not found as a name."""
    keys = {word if word.isascii() else word_key(word) for word in counts}
    for key in sorted(keys & _people_words()):
        if found := tuple(one for one in gazetteer.readings(key) if one.role == Role.PEOPLE):
            yield found


@cache
def _people_words() -> frozenset[str]:
    names = (item for region in regions().values() for item in region.names.items())
    return frozenset(key for key, role in names if role is Role.PEOPLE)


def _favoured(counts: Counter[str], country: str | None) -> dict[str, float]:
    language = max(
        _COMMON_WORDS, key=lambda one: sum(counts[w] for w in _COMMON_WORDS[one].split())
    )
    favoured: dict[str, float] = dict.fromkeys(_SPOKEN_IN[language].split(), _OWN_LANGUAGE)
    for code, signs in _SIGNS.items():
        if any(sign in counts for sign in signs.split()):
            favoured[code] = favoured.get(code, 1) * _SIGN
    if country:
        favoured[country] = favoured.get(country, 1) * _GIVEN_COUNTRY
    return favoured
