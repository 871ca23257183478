"""Matching a text against the gazetteer, and what a name's own neighbours say about it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sparta.events import place_words as words
from sparta.events.gazetteer import Gazetteer, Reading
from sparta.events.gazetteer_regions import Role
from sparta.events.place_words import WORD, name_key, word_key

LARGE_TOWN = 100_000
_CAPITALISED = re.compile(rf"(?<![\w\u0300-\u036f])(?=[A-ZÀ-ÖØ-ÞĀ-ɏ])(?:{WORD.pattern})")
_NEXT = re.compile(rf"(\s{{1,3}}|[-‐‑–'’‘`]|\.\s?| - )({WORD.pattern})")
_AFTER = re.compile(rf"[^\S\n]{{1,3}}({WORD.pattern})")
_BEFORE = re.compile(rf"({WORD.pattern})\.?\s{{1,3}}$")
_QUALIFIER = re.compile(r"(?i),?\s{1,3}(?:in|en|em|no|na)\s+|\s?[,(/–-]\s{0,3}| ")
_LIST_GOES_ON = re.compile(r"(?i)\s?,\s{0,3}(?:(?:and|y|e)\s+)?|\s+(?:and|y|e)\s+")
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
    def whole_end(self) -> int:
        return self.qualifier.whole_end if self.qualifier else self.end


def is_caseless(text: str) -> bool:
    return text.islower() or text.isupper()


def words_before(text: str, position: int, start: int = 0) -> Iterator[str]:
    """The words that lead up to a position, nearest first, as far as any punctuation."""
    while True:
        # Searching a short window keeps this cheap.
        left = max(start, text.rfind(" ", max(0, position - 40), max(0, position - 3)) + 1)
        if not (match := _BEFORE.search(text, max(left, position - 40), position)):
            return
        if "." in match[0] and word_key(match[1]) not in words.TITLES | {"av", "avda"}:
            return
        yield match[1]
        position = match.start()


class NameScanner:
    """Finds names in `text[start:end]`. With `any_case`, a name needs no capital."""

    def __init__(self, gazetteer: Gazetteer, text: str, start: int, end: int, any_case: bool):
        self.gazetteer, self.text, self.start, self.end = gazetteer, text, start, end
        self.any_case = any_case
        self.is_caseless = is_caseless(text[max(0, start - 80) : end + 80])

    def names(self) -> Iterator[Toponym]:
        position = self.start
        for word in (WORD if self.any_case else _CAPITALISED).finditer(
            self.text, self.start, self.end
        ):
            if word.start() < position or not (name := self._longest(word, self.end)):
                continue
            name.readings = self._plain_readings(name)
            if not name.readings:
                continue
            self._read_neighbours(name)
            found: Toponym | None = name
            while found and found.end <= self.end:
                self._qualify(found)
                yield found
                position, found = found.end, found.qualifier

    def whole(self) -> Toponym | None:
        """The range as one name, whatever its punctuation."""
        key = name_key(self.text[self.start : self.end])
        name = Toponym(self.start, self.end, key, self.gazetteer.readings(key))
        name.readings = self._plain_readings(name, is_alone=True)
        if not name.readings:
            return None
        self._read_neighbours(name)
        self._qualify(name)
        return name

    def _longest(self, word: re.Match[str], limit: int) -> Toponym | None:
        key, end, last, best = word_key(word[0]), word.end(), word[0], None
        while True:
            if (self.any_case or not last.islower()) and (found := self.gazetteer.readings(key)):
                best = Toponym(word.start(), end, key, found)
            following = self.gazetteer.continues(key) and _NEXT.match(self.text, end, limit)
            if not following or (following[1][0] == "." and len(last) > 3):
                return best
            last, end = following[2], following.end()
            key += " " + word_key(last)

    def _plain_readings(self, name: Toponym, is_alone: bool = False) -> tuple[Reading, ...]:
        """What the name may mean when it does not follow a town."""
        written = self.text[name.start : name.end]
        if name.key in ("us", "usa", "eua") and written.isalpha():
            after_the = next(words_before(self.text, name.start), "").lower() in ("the", "nos")
            if not (is_alone or after_the or (written.isupper() and not self.is_caseless)):
                return ()
        has_dot = "." in self.text[name.start : name.end + 1]
        is_code = written.isupper() or (has_dot and not written.islower())
        if is_alone and is_code and (codes := _with_role(name.readings, Role.ABBREVIATION)):
            return tuple(one for one in name.readings if one.role != Role.PEOPLE or one in codes)
        if name.key in words.NEVER or (len(name.key) < 3 and name.key not in ("us", "uk", "ho")):
            return ()
        if all(word in words.DESCRIPTORS for word in name.key.split()) and not is_alone:
            return tuple(one for one in name.readings if one.role == Role.NAME and _is_large(one))
        places = tuple(one for one in name.readings if one.role not in _PEOPLE_OR_CODE)
        people = _with_role(name.readings, Role.PEOPLE)
        if people and not any(one.role == Role.NAME and _is_large(one) for one in places):
            return people
        return places

    def _read_neighbours(self, name: Toponym) -> None:
        """Note a longer name around it, and words such as "state" that give its kind."""
        leading = words_before(self.text, name.start, self.start)
        before = next(leading, "")
        following = _AFTER.match(self.text, name.end, self.end)
        after = following[1] if following else ""
        head = word_key(before)
        for _ in range(2):
            if head in words.OF or head in ("la", "los", "las"):
                head = word_key(next(leading, ""))
        has_of = head != word_key(before)
        name.is_embedded = (
            word_key(after) in words.STREET_AFTER
            or head in words.STREET_BEFORE
            or word_key(before) in words.TITLES
            or (not self.is_caseless and (_is_proper(before) or _is_proper(after)))
        )
        kinds = {word_key(after), head if has_of else ""}
        if kinds & words.PROVINCE_WORDS:
            wanted = "admin1"
        elif kinds & {"city", "town", "ciudad", "cidade", "municipio"}:
            wanted = "town"
        else:
            provinces = (one for one in name.readings if one.precision == "admin1")
            # "São Paulo" is the city, unless the text says that it is the state.
            seated = [one for one in provinces if any(_is_seat(one, r) for r in name.readings)]
            if seated:
                name.readings = tuple(one for one in name.readings if one not in seated)
            return
        name.readings = tuple(r for r in name.readings if r.precision == wanted) or name.readings

    def _qualify(self, name: Toponym) -> None:
        """Keep the readings that lie in the region named next, unless the two are in a list."""
        if name.is_people or not (gap := _QUALIFIER.match(self.text, name.end)):
            return
        region = self._name_at(gap.end(), skips_descriptors=gap[0] != " ")
        if not region or region.key == name.key and "(" not in gap[0] and "," not in gap[0]:
            return
        regions = self._as_regions(region)
        if not regions or ("," in gap[0] and self._is_list(name, region)):
            return
        inside = tuple(one for one in name.readings if any(r.holds(one) for r in regions))
        if inside and not any(
            one.precision == "country"
            and region.key != name.key
            and _is_large(one)
            and one.role == Role.NAME
            and regions[0].precision == "country"
            for one in name.readings
        ):
            region.readings = tuple(r for r in regions if any(r.holds(one) for one in inside))
            region.is_qualifier = True
            name.readings, name.qualifier, name.is_embedded = inside, region, False
        elif gap[0].strip() in (",", "(") and self._rules_out(name, region, regions):
            name.readings = ()

    def _rules_out(self, name: Toponym, region: Toponym, regions: tuple[Reading, ...]) -> bool:
        """ "Kibera, Kenya" is no namesake elsewhere, even if the gazetteer lacks it."""
        ends_phrase = not self.text[region.end : region.end + 2].strip(" ")[:1].isalpha()
        is_clear = region.key != "ap" and not self.text.startswith(("'", "’"), region.end)
        is_small = not any(map(_is_large, name.readings))
        return ends_phrase and is_clear and is_small and not _has_large_town(region.readings)

    def _name_at(self, position: int, skips_descriptors: bool = False) -> Toponym | None:
        word = WORD.match(self.text, position)
        for _ in range(5 if skips_descriptors else 1):
            if not word:
                break
            name = self._longest(word, len(self.text))
            is_descriptor = word_key(word[0]) in words.DESCRIPTORS
            is_code = word[0].isupper() or self.text.startswith(".", word.end())
            if name and (not is_descriptor or name.end > word.end() or is_code):
                return name
            following = is_descriptor and _AFTER.match(self.text, word.end())
            word = WORD.match(self.text, following.start(1)) if following else None
        return None

    def _as_regions(self, name: Toponym) -> tuple[Reading, ...]:
        written, following = self.text[name.start : name.end], self.text[name.end : name.end + 1]
        is_closed = following in ("", ".", ")", ",")
        if self.is_caseless:
            is_word = name.key in words.NEVER or name.key in words.ordinary_words()
            is_code = is_closed or not is_word
        else:
            is_code = written.isupper() or (written[0].isupper() and is_closed) or "." in written
        return tuple(
            one
            for one in name.readings
            if one.precision != "town"
            and one.role != Role.PEOPLE
            and (is_code if one.role == Role.ABBREVIATION else name.key not in words.NEVER)
        )

    def _is_list(self, first: Toponym, second: Toponym) -> bool:
        """ "Nevada, Texas and Utah" is a list, and "Paris, Texas and London, Ontario" is not."""
        gap = _LIST_GOES_ON.match(self.text, second.end)
        third = self._name_at(gap.end()) if gap else None
        if not third or not any(_is_large(one) for one in self._plain_readings(third)):
            return False
        if any(outer.holds(inner) for outer in third.readings for inner in second.readings[:1]):
            return False
        if _has_large_town(second.readings):
            return _has_large_town(first.readings)
        return first.readings[0].precision != "town" and not _has_large_town(first.readings)


def _with_role(readings: tuple[Reading, ...], role: Role) -> tuple[Reading, ...]:
    return tuple(one for one in readings if one.role == role)


def _is_large(reading: Reading) -> bool:
    return reading.precision != "town" or reading.population >= LARGE_TOWN


def _has_large_town(readings: tuple[Reading, ...]) -> bool:
    return any(one.precision == "town" and one.population >= LARGE_TOWN for one in readings)


def _is_seat(province: Reading, town: Reading) -> bool:
    """Whether the town is the one that the province is named after."""
    if town.precision != "town" or town.country != province.country:
        return False
    share = town.population / (province.population or 1)
    return share > 0.03 if town.province == province.province else share > 0.15


def _is_proper(word: str) -> bool:
    """Whether the word beside a name makes it part of a longer one."""
    key = word_key(word)
    return word[:1].isupper() and not word.isupper() and key not in words.NEVER
