"""Matching words against the gazetteer, and what a name's spelling and neighbours say about it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sparta.events import place_words as words
from sparta.events.gazetteer import LARGE_TOWN, Gazetteer, Reading
from sparta.events.gazetteer_regions import Role
from sparta.events.place_words import WORD, name_key, word_key

NEXT_WORD = re.compile(rf"[^\S\n]{{1,3}}({WORD.pattern})")
_IN_NAME = re.compile(rf"(\s{{1,3}}|[-‐‑–'’‘`]|\.\s?| - )({WORD.pattern})")
# Read backwards, so it is matched against reversed text.
_PREVIOUS_WORD = re.compile(r"\s{1,3}(\.?)([\w\u0300-\u036f]+)")
_ABBREVIATED = words.TITLES | {"av", "avda"}
_PEOPLE_OR_CODE = Role.ABBREVIATION, Role.PEOPLE


@dataclass(slots=True)
class Toponym:
    """A name in a text, with the places that it may mean there."""

    start: int
    end: int
    key: str
    readings: tuple[Reading, ...]
    # The region that follows it, as Texas does in "Paris, Texas".
    qualifier: "Toponym | None" = None
    is_qualifier: bool = False
    # Part of the name of a person, a street or a firm.
    is_embedded: bool = False

    @property
    def is_people(self) -> bool:
        return bool(self.readings) and self.readings[0].role == Role.PEOPLE

    @property
    def is_word(self) -> bool:
        """Whether it is made of everyday words, as "Reading" and "La Paz" are."""
        return words.ordinary_words().issuperset(self.key.split())

    @property
    def has_large_town(self) -> bool:
        return any(one.precision == "town" and one.is_large for one in self.readings)

    @property
    def whole_end(self) -> int:
        return self.qualifier.whole_end if self.qualifier else self.end


def is_caseless(text: str) -> bool:
    return text.islower() or text.isupper()


def words_before(text: str, position: int, start: int = 0) -> Iterator[str]:
    """The few words that lead up to a position, nearest first, as far as any punctuation."""
    backwards, offset = text[max(start, position - 80) : position][::-1], 0
    while match := _PREVIOUS_WORD.match(backwards, offset):
        word, offset = match[2][::-1], match.end()
        if match[1] and word_key(word) not in _ABBREVIATED:
            return
        yield word


class NameMatcher:
    """Reads one name at a time in `text[start:end]`. With `any_case`, it needs no capital."""

    def __init__(self, gazetteer: Gazetteer, text: str, start: int, end: int, any_case: bool):
        self.gazetteer, self.text, self.start, self.end = gazetteer, text, start, end
        self.any_case = any_case
        self.is_caseless = is_caseless(text[max(0, start - 80) : end + 80])

    def longest(self, word: re.Match[str], limit: int) -> Toponym | None:
        key, end, last, best = word_key(word[0]), word.end(), word[0], None
        while True:
            if (self.any_case or not last.islower()) and (found := self.gazetteer.readings(key)):
                best = Toponym(word.start(), end, key, found)
            following = self.gazetteer.continues(key) and _IN_NAME.match(self.text, end, limit)
            if not following or (following[1][0] == "." and len(last) > 3):
                return best
            last, end = following[2], following.end()
            key += " " + word_key(last)

    def plain_readings(self, name: Toponym, is_alone: bool = False) -> tuple[Reading, ...]:
        """What the name may mean when it does not follow a town. A span `is_alone`."""
        written = self.text[name.start : name.end]
        if name.key in ("us", "usa") and written.isalpha() and not is_alone:
            is_capitals = written.isupper() and not self.is_caseless
            if not is_capitals and self._key_before(name) != "the":
                return ()
        has_dot = "." in self.text[name.start : name.end + 1]
        is_code = written.isupper() or (has_dot and not written.islower())
        if is_alone and is_code and any(one.role == Role.ABBREVIATION for one in name.readings):
            return tuple(one for one in name.readings if one.role != Role.PEOPLE)
        if name.key in words.NEVER:
            return self._despite_the_word(name, is_alone)
        if len(name.key) < 3 and written.islower() and name.key not in ("us", "uk"):
            return ()
        places = tuple(one for one in name.readings if one.role not in _PEOPLE_OR_CODE)
        if words.DESCRIPTORS.issuperset(name.key.split()) or len(name.key) < 3:
            named = (one for one in places if one.role == Role.NAME and one.is_large)
            return () if written.islower() and " " in name.key else tuple(named)
        people = tuple(one for one in name.readings if one.role == Role.PEOPLE)
        is_adjective = self._key_before(name) == "capital" if people else False
        is_taken = any(one.role == Role.NAME and one.population >= LARGE_TOWN for one in places)
        if people and (is_adjective or not is_taken):
            return people
        if name.is_word and written.islower():
            return tuple(one for one in places if one.role == Role.NAME)
        return places

    def _despite_the_word(self, name: Toponym, is_alone: bool) -> tuple[Reading, ...]:
        """The state of Pará is told from "para" by its accent, or by its capital after "no"."""
        if name.key in words.DESCRIPTORS or name.key in words.CALENDAR:
            return ()
        written = self.text[name.start : name.end]
        is_named = written.istitle() and (is_alone or self._key_before(name) in words.AT | words.OF)
        return tuple(
            one
            for one in name.readings
            if one.role == Role.NAME
            and one.population > 50_000
            and (is_named or (not written.isascii() and written.lower() == one.name.lower()))
        )

    def _key_before(self, name: Toponym) -> str:
        return word_key(next(words_before(self.text, name.start), ""))

    def read_neighbours(self, name: Toponym) -> None:
        """Note a longer name around it, and words such as "state" that give its kind."""
        leading = words_before(self.text, name.start, self.start)
        before = next(leading, "")
        following = NEXT_WORD.match(self.text, name.end, self.end)
        after = following[1] if following else ""
        head = word_key(before)
        if head in ("la", "los", "las"):
            head = word_key(next(leading, ""))
        if has_of := head in words.OF:
            head = word_key(next(leading, ""))
        name.is_embedded = (
            word_key(after) in words.STREET_AFTER
            or head in words.STREET_BEFORE
            or word_key(before) in words.TITLES
            or (not self.is_caseless and (_is_proper(before) or _is_proper(after)))
        )
        kinds = {word_key(after), head if has_of else ""}
        if kinds & words.PROVINCE_WORDS:
            kept = [one for one in name.readings if one.precision == "admin1"]
        elif kinds & {"city", "town", "ciudad", "cidade", "municipio"}:
            kept = [one for one in name.readings if one.precision == "town"]
        else:
            # "São Paulo" is the city, unless the text says that it is the state.
            kept = [one for one in name.readings if not _has_seat(one, name)]
        if 0 < len(kept) < len(name.readings):
            name.readings = tuple(kept)


def _has_seat(province: Reading, name: Toponym) -> bool:
    """Whether this is a province that is named after one of its chief towns."""
    if province.precision != "admin1":
        return False
    first_word = name_key(province.name).split()[0]
    return any(
        town.precision == "town"
        and town.country == province.country
        and town.population > province.population * (0.03 if province.holds(town) else 0.15)
        and (town.role == Role.NAME or town.is_capital or first_word in name_key(town.name))
        for town in name.readings
    )


def _is_proper(word: str) -> bool:
    """Whether the word beside a name makes it part of a longer one."""
    return word[:1].isupper() and not word.isupper() and word_key(word) not in words.NEVER
