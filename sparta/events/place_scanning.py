"""Finding every name in a text, each with the region that follows it, as in "Recife (PE)"."""

import re
from collections.abc import Iterator

from sparta.events import place_words as words
from sparta.events.gazetteer import Reading
from sparta.events.gazetteer_regions import Role
from sparta.events.place_matching import NEXT_WORD, NameMatcher, Toponym
from sparta.events.place_words import WORD, name_key, word_key

_CAPITALISED = re.compile(rf"(?=[A-ZÀ-ÖØ-ÞĀ-ɏ])(?<![\w\u0300-\u036f])(?:{WORD.pattern})")
_BEFORE_REGION = re.compile(r"(?i),?\s{1,3}(?:in|en|em|no|na)\s{1,3}|\s?[,(/–-]\s{0,3}| ")
_LIST_GOES_ON = re.compile(r"(?i)\s?,\s{0,3}(?:(?:and|y|e)\s{1,3})?|\s{1,3}(?:and|y|e)\s{1,3}")
_AFTER_PLACE = (
    words.AT | words.TOWARDS | words.AND | words.DESCRIPTORS | words.CALENDAR | words.WHEN
)


class NameScanner(NameMatcher):
    def names(self) -> Iterator[Toponym]:
        position, starts = self.start, WORD if self.any_case else _CAPITALISED
        for word in starts.finditer(self.text, self.start, self.end):
            if word.start() < position or not (name := self.longest(word, self.end)):
                continue
            name.readings = self.plain_readings(name)
            if not name.readings:
                continue
            self.read_neighbours(name)
            found: Toponym | None = name
            while found and found.end <= self.end:
                self._qualify(found)
                yield found
                position, found = found.end, found.qualifier

    def whole(self) -> Toponym | None:
        """The range as one name, whatever its punctuation."""
        written = self.text[self.start : self.end]
        key = name_key(written)
        start = self.end - len(written.lstrip())
        name = Toponym(start, start + len(written.strip()), key, self.gazetteer.readings(key))
        name.readings = name.readings and self.plain_readings(name, is_alone=True)
        if not name.readings:
            return None
        self.read_neighbours(name)
        self._qualify(name)
        return name

    def _qualify(self, name: Toponym) -> None:
        """Keep the readings that lie in the region named next, unless the two are in a list."""
        if name.is_people or not (gap := _BEFORE_REGION.match(self.text, name.end)):
            return
        outer = self._name_at(gap.end(), skips_descriptors=gap[0] != " ")
        if not outer or ("," in gap[0] and self._is_list(name, outer)):
            return
        regions = self._as_regions(outer)
        if not self._ends_phrase(outer):
            # Neither "In Paris, U.S. officials said" nor "PARIS - Texas will" is set in Texas.
            is_dateline = gap[0].strip() in ("-", "–") and " " in gap[0]
            is_owner = self.text.startswith(("'", "’"), outer.end)
            if is_dateline or is_owner:
                return
            large = [one for one in name.readings if one.is_large and one.country != "US"]
            regions = tuple(r for r in regions if r.province or any(map(r.holds, large)))
        inside = tuple(one for one in name.readings if any(r.holds(one) for r in regions))
        are_countries = name.readings[0].precision == outer.readings[0].precision == "country"
        if inside and not (
            are_countries and inside[0].precision == "town" and not inside[0].is_large
        ):
            outer.readings = tuple(r for r in regions if any(r.holds(one) for one in inside))
            outer.is_qualifier = True
            name.readings, name.qualifier, name.is_embedded = inside, outer, False
        elif gap[0].strip() in (",", "(") and self._rules_out(name, outer, regions):
            name.readings = ()

    def _rules_out(self, name: Toponym, outer: Toponym, regions: tuple[Reading, ...]) -> bool:
        """A district that the gazetteer lacks, as in "Westlands, Nairobi", is no town abroad."""
        if any(one.is_large and one.role == Role.NAME for one in name.readings):
            return False
        if outer.key == "ap" or not self._ends_phrase(outer):
            return False
        if not outer.has_large_town:
            return bool(regions) and name.readings[0].population < 1_000_000
        countries = {one.country for one in outer.readings}
        is_listed = self._next_in_list(outer) is not None
        return not (is_listed or any(r.country in countries or r.is_large for r in name.readings))

    def _ends_phrase(self, name: Toponym) -> bool:
        is_initials = "." in self.text[name.start : name.end]
        end = name.end + (is_initials and self.text.startswith(".", name.end))
        following = NEXT_WORD.match(self.text, end)
        if not following or self.start < name.start < self.end <= end:
            return not self.text.startswith(("'", "’"), end)
        return word_key(following[1]) in _AFTER_PLACE

    def _name_at(self, position: int, skips_descriptors: bool = False) -> Toponym | None:
        word = WORD.match(self.text, position)
        for _ in range(5 if skips_descriptors else 1):
            if not word:
                break
            name = self.longest(word, len(self.text))
            is_descriptor = word_key(word[0]) in words.DESCRIPTORS
            is_code = word[0].isupper() or self.text.startswith(".", word.end())
            if name and (not is_descriptor or name.end > word.end() or is_code):
                return name
            following = is_descriptor and NEXT_WORD.match(self.text, word.end())
            word = WORD.match(self.text, following.start(1)) if following else None
        return None

    def _as_regions(self, name: Toponym) -> tuple[Reading, ...]:
        regions = [r for r in name.readings if r.precision != "town" and r.role != Role.PEOPLE]
        if not regions:
            return ()
        written = self.text[name.start : name.end]
        is_closed = self.text[name.end : name.end + 1] in ("", ".", ")", ",")
        if self.is_caseless:
            is_code = is_closed or not name.is_word
        else:
            is_code = written.isupper() or (written[0].isupper() and is_closed) or "." in written
        is_name = bool(self.plain_readings(name, is_alone=is_closed))
        return tuple(r for r in regions if (is_code if r.role == Role.ABBREVIATION else is_name))

    def _next_in_list(self, name: Toponym) -> Toponym | None:
        gap = _LIST_GOES_ON.match(self.text, name.end)
        following = self._name_at(gap.end()) if gap else None
        return following if following and self.plain_readings(following) else None

    def _is_list(self, first: Toponym, second: Toponym) -> bool:
        """Three states make a list, but "Paris, Texas and London, Ontario" is two towns."""
        third = self._next_in_list(second)
        if not third or not any(one.is_large for one in third.readings):
            return False
        if any(outer.holds(second.readings[0]) for outer in third.readings):
            return False
        if second.has_large_town:
            return first.has_large_town
        return first.readings[0].precision != "town" and not first.has_large_town
