"""Which of the places in a passage is the protest's, or which are, if it lists several."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from sparta.events.gazetteer import Gazetteer
from sparta.events.place_names import find_place_names
from sparta.events.places import Place, resolve_places
from sparta.events.story import StoryPassage, TaggedStory, cause_start

_PRECISIONS = ("town", "admin1", None, "country")
_SAME_TOWN_KM = 20
_AND = r"(?:and|y|e|&|as\ well\ as|y\ también|e\ também)"
_AT = r"(?:in|at|en|em|n[ao]s?)"
_BETWEEN_NAMES = re.compile(rf"(?ix)\s*(?:,?\s+{_AND}\s|[,;])\s*(?:{_AT}\s+)?")
_CONJUNCTION = re.compile(rf"(?ix)(?<!\w){_AND}(?!\w)")
_LOCATIVE = re.compile(
    rf"""(?ix)\b(?:{_AT}|through|across|near|outside|throughout|around|into|capital,?|central
    |downtown|(?:streets?|city|town|cities|towns|centre|center|outskirts|parts?|suburbs?|district
    |village|township|area|heart|capital)\ of|(?:calles|ruas|centro|ciudad|cidade|localidad
    |munic[ií]pio|afueras)\ d[eoa]l?)\s+(?:(?:the|north\w*|south\w*|east\w*|west\w*)\s+){{0,2}}$"""
)
_CAPITAL = re.compile(
    r"(?i)\b(?:in|through|across|of|en|por|n[ao]|pela|de|da) "
    r"((?:the |la )?(?:\w+(?:['’ ]s)? )?capital)\b"
    r"(?! (?:of|del?|d[oa]|gains|markets?|punishment))"
)
_AT_INSIDE = re.compile(rf"(?i)\w(?:,| (?:{_AT}|of|de)) ")
# What people protest about from afar, as in "against the war in Gaza".
_TROUBLE = re.compile(
    r"""(?ix)\b(?:wars?|invasion|offensive|conflict|genocide|bombing|(?:air\ ?)strikes|coup|people
    |guerra|invasi[oó]n|invasão|ofensiva|confli[c]?to|genoc[ií]dio|bombarde\w+|golpe|pueblo|povo)
    \ (?:in|on|of|en|de|em|n[ao]|d[ao])\ $"""
)
_ORIGIN = re.compile(
    r"(?i)\b(?:from|desde|procedentes de|vindos de|(?:west|east|north|south) of) $"
)
_ARTICLE_OR_PREPOSITION = re.compile(rf"(?i)(?:(?:{_AT}|the|across|near)\s+)*")


@dataclass(frozen=True, slots=True)
class NamedPlace:
    start: int
    end: int
    text: str
    place: Place | None
    is_tagged: bool = False
    is_weak: bool = False
    """Nothing but the gazetteer says that the protest was there, as in "the Leeds mayor"."""

    @property
    def breadth(self) -> int:
        """A name that the gazetteer lacks says more than a country does."""
        return _PRECISIONS.index(self.place and self.place.precision)

    def differs_from(self, other: "NamedPlace") -> bool:
        """A town is not different from its suburb, its province or its country."""
        ours, theirs = self.place, other.place
        if not ours or not theirs:
            first, second = (set(name.text.casefold().split()) for name in (self, other))
            return not (ours or theirs or first <= second or second <= first)
        if "country" in (ours.precision, theirs.precision):
            return ours.country != theirs.country
        if "admin1" in (ours.precision, theirs.precision):
            return (ours.country, ours.admin1) != (theirs.country, theirs.admin1)
        return kilometres_between(ours, theirs) > _SAME_TOWN_KM


def kilometres_between(first: Place, second: Place) -> float:
    north, east, north2, east2 = (
        math.radians(degrees or 0) for p in (first, second) for degrees in (p.latitude, p.longitude)
    )
    level = math.cos(north) * math.cos(north2) * math.cos(east - east2)
    return 6371 * math.acos(min(1, math.sin(north) * math.sin(north2) + level))


class StoryPlaces:
    """The names in a story, resolved together, since each helps to tell what the others mean."""

    def __init__(
        self, story: TaggedStory, country: str | None, gazetteer: Gazetteer | None
    ) -> None:
        self._text, self._country, self._gazetteer = story.text, country, gazetteer
        self._body = story.body
        self._scanned: set[tuple[int, int]] = set()
        found = [
            (passage.sentence, *name)
            for passage in story.body + story.headline
            if passage.spans or passage in story.lead
            for name in self._names(passage)
        ]
        if story.dateline:
            found.append((story.dateline, story.dateline, True))
        spans = [span for _, span, _ in found]
        places: list[Place | None] = [None] * len(spans)
        if gazetteer and spans:
            places = resolve_places(story.text, spans, country=country, gazetteer=gazetteer)
        self._by_sentence = defaultdict(list)
        for (sentence, (start, end), is_tagged), place in zip(found, places, strict=True):
            text = story.text[start:end]
            # A tagger also marks "the city" and "downtown", which name nothing.
            if place and text.islower() and (country or place.country) != place.country:
                # Such a word is a name abroad only if the words around it say so.
                place = place if (start, end) in self._scanned else None
            if place or (is_tagged and not text.islower()):
                self._by_sentence[sentence].append(NamedPlace(start, end, text, place, is_tagged))
        self.dateline = self._by_sentence.pop(story.dateline, []) if story.dateline else []

    @cached_property
    def are_in_body(self) -> bool:
        return any(map(self.of, self._body))

    def count_in(self, passage: StoryPassage) -> int:
        return len(self._by_sentence[passage.sentence])

    def of(self, passage: StoryPassage) -> list[NamedPlace]:
        """Its most exact place, with the others of its list where it stands in one."""
        names = [
            n for n in self._by_sentence[passage.sentence] if passage.start <= n.start < passage.end
        ]
        ranked = sorted(self._ranked(passage, names)) if names else []
        if not ranked:
            return []
        index = ranked[0][-1]
        for *_, other in ranked:  # "Kenyans marched against graft in Nairobi" is in Nairobi.
            is_inside = names[other].place and not names[other].differs_from(names[index])
            if is_inside and names[other].breadth < names[index].breadth and names[index].place:
                index = other
        is_weak = next(any(rank[:2]) for rank in ranked if rank[-1] == index)
        return [replace(name, is_weak=is_weak) for name in self._list_around(names, index)]

    def _names(self, passage: StoryPassage) -> list[tuple[tuple[int, int], bool]]:
        """Each name, and whether the model marked it as a place."""
        tagged = passage.labelled("place")
        scanned = self._known(passage.start, passage.end)
        self._scanned.update(scanned)
        if self._gazetteer and not scanned:
            scanned = [m.span(1) for m in _CAPITAL.finditer(self._text, passage.start, passage.end)]
        names = [((a, b), any(a < end and start < b for start, end in tagged)) for a, b in scanned]
        for start, end in tagged:
            for first, last in self._known(start, end) or self._items(start, end):
                if not any(a < last and first < b for a, b in scanned):
                    names.append(((first, last), True))
        return sorted(names)

    def _known(self, start: int, end: int) -> list[tuple[int, int]]:
        if not self._gazetteer:
            return []
        return find_place_names(self._text, start, end, self._country, self._gazetteer)

    def _items(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The names in a span of which the gazetteer knows none."""
        cuts = (at for cut in _BETWEEN_NAMES.finditer(self._text, start, end) for at in cut.span())
        edges = [start, *cuts, end]
        for first, last in zip(edges[::2], edges[1::2], strict=True):
            opening = _ARTICLE_OR_PREPOSITION.match(self._text, first, last)
            if (first := opening.end() if opening else first) < last:
                yield first, last

    def _ranked(self, passage: StoryPassage, names: list[NamedPlace]) -> Iterator[tuple[int, ...]]:
        text, cause = self._text, cause_start(self._text, passage)
        bodies = passage.labelled("target", "organizer")
        buildings = [
            (a, b) for a, b in passage.labelled("fname") if not _AT_INSIDE.search(text, a, b)
        ]
        for index, name in enumerate(names):
            before = text[max(passage.start, name.start - 50) : name.start]
            is_locative, is_aside = bool(_LOCATIVE.search(before)), name.start >= cause
            if is_aside and (name.start <= cause + 1 or _TROUBLE.search(before)):
                continue
            if not name.is_tagged:
                is_at_home = name.place and name.place.country == self._country
                is_in_a_name = any(start <= name.start < end for start, end in bodies)
                # The White House is also a name of Casablanca.
                if not is_at_home and any(a <= name.start and name.end == b for a, b in buildings):
                    continue
                if (is_aside and not is_at_home) or (
                    not is_locative and (name.breadth or (is_in_a_name and not is_at_home))
                ):
                    continue
            is_marked = name.is_tagged or (is_locative and not name.breadth)
            is_weak = bool(_ORIGIN.search(before)) or not is_marked
            yield is_weak, is_aside, name.breadth, not name.is_tagged, index

    def _list_around(self, names: list[NamedPlace], index: int) -> list[NamedPlace]:
        """A list has an "and" before its last name, so "Soweto, Johannesburg" is one place."""

        def gap(left: int) -> str | None:
            found = _BETWEEN_NAMES.fullmatch(self._text, names[left].end, names[left + 1].start)
            return found and found[0]

        first = last = index
        while first > 0 and gap(first - 1):
            first -= 1
        while last + 1 < len(names) and gap(last):
            last += 1
        while last > first and not _CONJUNCTION.search(gap(last - 1) or ""):
            last -= 1
        if not first <= index <= last or first == last:
            return [names[index]]
        listed = {n.place.geonameid if n.place else n.text: n for n in names[first : last + 1]}
        return [
            name
            for name in listed.values()
            if not any(_holds(name, other) for other in listed.values())
        ]


def _holds(region: NamedPlace, name: NamedPlace) -> bool:
    is_known = region.place and name.place
    return bool(is_known and region.breadth > name.breadth and not region.differs_from(name))
