"""Finding the place names in a tagged span, or in a sentence in which nothing was tagged."""

import operator
import re
from collections.abc import Iterable
from itertools import islice

from sparta.errors import InputError
from sparta.events import place_words as words
from sparta.events.gazetteer import GazetteerChoice, Reading, open_gazetteer
from sparta.events.gazetteer_regions import Role, country_code
from sparta.events.place_scanning import LARGE_TOWN, NameScanner, Toponym, words_before
from sparta.events.place_words import WORD, word_key

_JOINT = r"(?:\s*[,;/]\s*(?:(?:and|y|e)\s+)?|\s+(?:and|y|e|&)\s+)"
_JOINS = re.compile(rf"(?i)\)?\.?{_JOINT}(?:(?:in|en|em|no|na)\s+)?(?:(?:the|o|a)\s+)?")
_SPLITS = re.compile(rf"(?i){_JOINT}")
_AND = re.compile(r"(?i)\s(?:and|y|e|&)\s")
_DATELINE_END = re.compile(r"\s*(?:\(|[-–—]+\s|[–—]|,\s+\w{3,9}\.? \d|,\s+\d)")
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
            is_place = not name.is_embedded or _is_joined(text, name)
        else:
            is_place = _is_likely(text, name, code, is_listed, any_case)
        if is_place:
            kept.append(name)
    found = _without_districts(text, kept, end)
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


def _is_joined(text: str, name: Toponym) -> bool:
    return name.qualifier is not None


def _is_likely(
    text: str, name: Toponym, country: str | None, is_listed: bool, any_case: bool
) -> bool:
    """Whether a name in running text is a place. The weaker its cue, the larger it must be."""
    if name.is_embedded or not name.readings:
        return False
    is_word = name.key in words.ordinary_words()
    fame = max(_fame(one, country) for one in name.readings)
    if name.qualifier:
        return not (any_case and is_word) or fame >= 20_000
    cue = 2 if is_listed else _cue(text, name)
    if any_case and is_word:
        return cue == 2 and fame >= 10 * LARGE_TOWN
    if any_case:
        return fame >= (10 * LARGE_TOWN, 3 * LARGE_TOWN, LARGE_TOWN // 2)[cue] and (
            cue > 0 or _is_home_town(name, country)
        )
    if cue == 0:
        return not is_word and fame >= 10 * LARGE_TOWN and _is_home_town(name, country)
    return fame >= (LARGE_TOWN if cue == 1 else 20_000 if is_word else 0)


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
    """2 after "in" or "the town of" and in a dateline, 1 after "to" or "of", and else 0."""
    before = [word_key(word) for word in islice(words_before(text, name.start), 6)]
    if not before:
        starts_line = not text[max(0, name.start - 2) : name.start].rpartition("\n")[2].strip()
        if starts_line and _DATELINE_END.match(text, name.end):
            return 2
        return 2 * bool(
            re.search(
                r"(?i)(capital|city|town)[^,.]{0,20}, ?$",
                text[max(0, name.start - 32) : name.start],
            )
        )
    for key in before:
        if key in words.AT or key in words.TOWN_WORDS or key in words.PROVINCE_WORDS:
            return 2
        if key in words.PARTS and before[0] in words.OF:
            return 2
        if key not in words.DESCRIPTORS:
            break
    return int(before[0] in words.TOWARDS or before[0] in words.PARTS)


def _without_districts(text: str, names: list[Toponym], end: int) -> list[tuple[int, int]]:
    """ "Soweto, Johannesburg" is one place, but "Leeds, Bradford and York" is three."""
    found: list[tuple[int, int]] = []
    for number, name in enumerate(names):
        last = names[number - 1]
        is_within = (
            number > 0
            and text[last.whole_end : name.start].strip().lower()
            in (",", "in", "en", "em", ", in", ", en", ", em")
            and not any(
                _JOINS.fullmatch(text, name.whole_end, n.start)
                for n in names[number + 1 : number + 2]
            )
            and any(
                a.is_near(b) and a.population < b.population
                for a in last.readings[:20]
                for b in name.readings[:3]
            )
        )
        found.append((found.pop()[0] if is_within else name.start, _end_within(text, name, end)))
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
    joints = [
        joint.span()
        for joint in _SPLITS.finditer(text, start, end)
        if not any(left <= joint.start() < right for left, right in known)
    ]
    if not known or not any(_AND.search(text, *joint) for joint in joints):
        return []
    edges = [start, *(edge for joint in joints for edge in joint), end]
    items = []
    for left, right in zip(edges[::2], edges[1::2], strict=True):
        proper = [w for w in WORD.finditer(text, left, right) if word_key(w[0]) not in _FILLERS]
        if proper and not any(left < last and first < right for first, last in known):
            items.append((proper[0].start(), proper[-1].end()))
    return items
