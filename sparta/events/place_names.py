"""Finding the place names in a tagged span, or in a sentence in which nothing was tagged."""

import operator
import re
from collections.abc import Iterable
from itertools import islice, product

from sparta.errors import InputError
from sparta.events import place_words as words
from sparta.events.gazetteer import LARGE_TOWN, GazetteerChoice, Reading, open_gazetteer
from sparta.events.gazetteer_regions import Role, country_code
from sparta.events.place_matching import NEXT_WORD, Toponym, words_before
from sparta.events.place_scanning import NameScanner
from sparta.events.place_words import WORD, word_key

_JOINT = r"(?:\s?[,;/]\s*(?:(?:and|y|e)\s+)?|\s{1,3}(?:and|y|e|&)\s+)"
_JOINS = re.compile(rf"(?i)\)?\.?{_JOINT}(?:(?:in|en|em|no|na)\s+)?(?:(?:the|o|a)\s+)?")
_SPLITS = re.compile(rf"(?i){_JOINT}")
_AND = re.compile(r"(?i)\s(?:and|y|e|&)\s")
_DATELINE_END = re.compile(r"\s*(?:\(|[-–—]+\s|[–—]|,\s+\w{3,9}\.? \d|,\s+\d)")
_WITHIN = re.compile(r"(?i)\s?,\s*|,?\s+(?:in|en|em)\s+")
_APPOSITION = re.compile(r"(?i)(?:capital|city|town)[^,.]{0,20}, ?$")
_INTRODUCERS = words.AT | words.TOWN_WORDS | words.PROVINCE_WORDS
_NONE, _WEAK, _STRONG = range(3)
_FILLERS = words.DESCRIPTORS | words.AT | words.TOWARDS | words.AND | words.INSTITUTIONS


def find_place_names(
    text: str, start: int, end: int, country: str | None = None, gazetteer: GazetteerChoice = None
) -> list[tuple[int, int]]:
    """The offsets in `text` of each place that `text[start:end]` names.

    A phrase such as "in Recife and Natal" is cut into its names. In a longer stretch, a name
    counts only where the words around it, or the gazetteer, leave little doubt that it is a place.
    """
    ((start, end),) = checked_spans(text, [(start, end)])
    code, index = country_code(country), open_gazetteer(gazetteer)
    any_case = text[start:end].islower() or text[start:end].isupper()
    scanner = NameScanner(index, text, start, end, any_case)
    names = [name for name in scanner.names() if not name.is_people and not name.is_qualifier]
    is_phrase = _is_phrase(text, start, end, names)
    kept: list[Toponym] = []
    for name in names:
        is_listed = bool(kept and _JOINS.fullmatch(text, kept[-1].whole_end, name.start))
        if is_phrase:
            is_place = not name.is_embedded
        else:
            is_place = _is_likely(text, name, code, is_listed, any_case)
        if is_place:
            kept.append(name)
    found = _with_districts(text, kept, end)
    return sorted(found + _unknown_items(text, start, end, found)) if is_phrase else found


def checked_spans(text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    if not isinstance(text, str):
        raise InputError(f"The text must be a string, not {type(text).__name__}.")
    try:
        pairs = [(operator.index(start), operator.index(end)) for start, end in spans]
    except (TypeError, ValueError):
        raise InputError(
            "Spans must be a list of (start, end) character offsets, such as [(0, 5)]."
        ) from None
    for start, end in pairs:
        if not 0 <= start <= end <= len(text):
            raise InputError(
                f"The span ({start}, {end}) does not lie in the text, which has {len(text)} "
                "characters. Give character offsets, the start first."
            )
    return pairs


def _is_phrase(text: str, start: int, end: int, names: list[Toponym]) -> bool:
    """Whether the range holds only names, the words that introduce them and unknown names."""
    edges = [start, *(edge for name in names for edge in (name.start, name.whole_end)), end]
    between = zip(edges[::2], edges[1::2], strict=True)
    others = [word for left, right in between for word in WORD.findall(text, left, right)]
    others = [word for word in others if word_key(word) not in _FILLERS]
    if text[start:end].rstrip().endswith(("!", "?")) or (end - start > 12 and text[end - 1] == "."):
        return not others
    return len(others) <= 4 and all(word.istitle() for word in others)


def _is_likely(
    text: str, name: Toponym, country: str | None, is_listed: bool, any_case: bool
) -> bool:
    """Whether a name in running text is a place. The weaker its cue, the larger it must be."""
    if name.is_embedded or not name.readings:
        return False
    fame = max(_fame(one, country) for one in name.readings)
    if name.qualifier:
        return not (any_case and name.is_word) or fame >= 20_000
    cue = _STRONG if is_listed else _cue(text, name)
    if any_case and name.is_word:
        return cue == _STRONG and fame >= 1_000_000 and name.has_large_town
    if cue == _NONE:
        is_known = fame >= 1_000_000 and (any_case or name.has_large_town)
        return is_known and not name.is_word and _is_home_town(name, country)
    if any_case:
        return fame >= (20_000 if cue == _STRONG else 300_000)
    # English gives hardly any town an article, so "at the Stade" names something else.
    if cue == _WEAK or next(words_before(text, name.start), "") == "the":
        return fame >= LARGE_TOWN
    is_doubtful = name.is_word or all(one.role == Role.ALTERNATE for one in name.readings)
    return fame >= (10_000 if is_doubtful else 0)


def _is_home_town(name: Toponym, country: str | None) -> bool:
    """Without a cue, "Washington said" and "Kenya's president" name actors, not places."""
    largest = next((one for one in name.readings if one.role == Role.NAME), name.readings[0])
    return largest.precision == "town" and largest.country == country


def _fame(reading: Reading, country: str | None) -> float:
    """The population, adjusted for how likely the article is to mean this place by this name."""
    fame = float(max(reading.population, 500))
    if reading.precision == "country":
        return max(fame, 10 * LARGE_TOWN)
    if reading.role == Role.ALTERNATE:
        fame /= 10
    if country:
        fame *= 50 if reading.country == country else 0.1
    return fame


def _cue(text: str, name: Toponym) -> int:
    """Strong after "in" or "the town of" and in a dateline, and weak after "to" or "of"."""
    before = [word_key(word) for word in islice(words_before(text, name.start), 6)]
    if not before:
        starts_line = not text[max(0, name.start - 2) : name.start].rpartition("\n")[2].strip()
        is_dateline = starts_line and _DATELINE_END.match(text, name.end)
        if is_dateline or _APPOSITION.search(text, max(0, name.start - 32), name.start):
            return _STRONG
    for key in before:
        if key in _INTRODUCERS or (key in words.PARTS and before[0] in words.OF):
            return _STRONG
        if key not in words.DESCRIPTORS:
            break
    following = NEXT_WORD.match(text, name.end)
    after = word_key(following[1]) if following else ""
    if after in words.SETTLEMENTS and name.readings[0].precision != "country":
        return _STRONG
    if before and (before[0] in words.TOWARDS or before[0] in words.PARTS):
        return _WEAK
    return _WEAK if after in words.LOCALS and name.has_large_town else _NONE


def _with_districts(text: str, names: list[Toponym], end: int) -> list[tuple[int, int]]:
    """A district and its city are one place, but "Leeds, Bradford and York" is three."""
    found: list[tuple[int, int]] = []
    for last, name, following in zip([None, *names], names, [*names[1:], None], strict=False):
        is_city = (
            last
            and _WITHIN.fullmatch(text, last.whole_end, name.start)
            and not (following and _JOINS.fullmatch(text, name.whole_end, following.start))
            and any(
                district.is_near(city) and district.population < city.population
                for district, city in product(last.readings, name.readings[:3])
            )
        )
        found.append((found.pop()[0] if is_city else name.start, _end_within(text, name, end)))
    return found


def _end_within(text: str, name: Toponym, end: int) -> int:
    last = name.end
    while name.qualifier and name.qualifier.end <= end:
        is_bracketed = "(" in text[name.end : name.qualifier.start]
        name = name.qualifier
        last = name.end + (is_bracketed and text.startswith(")", name.end, end))
    return last


def _unknown_items(
    text: str, start: int, end: int, known: list[tuple[int, int]]
) -> list[tuple[int, int]]:
    """The members of a list that the gazetteer lacks, so that their events are not lost."""
    taken = {position for first, last in known for position in range(first, last)}
    joints = [one.span() for one in _SPLITS.finditer(text, start, end) if one.start() not in taken]
    if not known or not any(_AND.search(text, *joint) for joint in joints):
        return []
    edges = [start, *(edge for joint in joints for edge in joint), end]
    items = []
    for left, right in zip(edges[::2], edges[1::2], strict=True):
        proper = [word for word in WORD.finditer(text, left, right) if not word[0].islower()]
        is_name = any(word_key(word[0]) not in _FILLERS for word in proper)
        if is_name and taken.isdisjoint(range(left, right)):
            items.append((proper[0].start(), proper[-1].end()))
    return items
