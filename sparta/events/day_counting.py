"""From a day phrase and the article's date to a day of the calendar."""

from calendar import monthrange
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal, TypeVar

from sparta.events import day_phrases as grammar
from sparta.events.day_phrases import DayPhrase
from sparta.events.number_words import value_of
from sparta.events.tense import FUTURE, PAST, UNKNOWN, tense_around
from sparta.events.wording import Wording, compiled
from sparta.formats.days import MONTHS, parse_day

Day = date  # Inside the class below, `date` is its field.
Precision = Literal["day", "week", "month", "year"]
Meaning = TypeVar("Meaning")
_ORDINALS = {word: n for n, word in enumerate(grammar.ORDINALS.split(), 1)}
_ON = "on|since|el|em|nos?|los|desde(?: o)?"
_ORDINALS |= {"primero": 1, "primeiro": 1, "thirtieth": 30}


@dataclass(frozen=True)
class ResolvedDate:
    """`end_date` is the last day of a range or a period, and None for a single day."""

    date: Day
    end_date: Day | None = None
    precision: Precision = "day"


def day_named(
    wording: Wording, phrase: DayPhrase, today: date | None, named_last: date | None
) -> ResolvedDate | None:
    """None for a day that does not exist, or that needs a date which is not known."""
    parts, words = phrase.parts, wording.line[phrase.start : phrase.end]
    with suppress(ValueError, OverflowError):
        if phrase.kind == "numeric":
            day = parse_day(words.replace(" ", ""), None if wording.lang == "en" else True)
            return ResolvedDate(day) if day else None
        if phrase.kind == "linked":
            if "word" not in parts:
                way = PAST if parts["way"] in ("earlier", "before", "antes") else FUTURE
                origin = named_last or (today if way == PAST else None)
                return _moved(origin, parts, way) if origin else None
            days = _meaning(grammar.LINKED_DAYS, parts["word"])
            # A daily paper's "the day before" may be its yesterday, but "that day" may be any.
            is_recent = days < 0 or "the day" in words
            origin = named_last or (today if is_recent and days <= 0 else None)
            return ResolvedDate(origin + timedelta(days)) if origin else None
        if "year" in parts:
            year = int(parts["year"])
            if "day" in parts:
                return ResolvedDate(_day_in(year, _month(parts), parts))
            if today:
                first = date(year, _month(parts) if "month" in parts else 1, 1)
                return _period(first, "month" if "month" in parts else "year", today)
        elif today:
            return _counted_from(today, wording, phrase)
    return None


def _counted_from(today: date, wording: Wording, phrase: DayPhrase) -> ResolvedDate:
    parts = phrase.parts
    if phrase.kind == "ago":
        day_before = _moved(today, parts, PAST)
        return replace(day_before, end_date=today) if "running" in parts else day_before
    if phrase.kind == "near":
        day = today + timedelta(_meaning(grammar.NEAR_DAYS, parts["word"]))
        # A story that goes online the night before it is printed has its "yesterday" wrong.
        near = (day + timedelta(n) for n in (0, 1, -1))
        return ResolvedDate(next((other for other in near if _fits(other, parts)), day))
    stated = _way(f"{parts.get('before', '')} {parts.get('after', '')}")
    if phrase.kind == "period" and "end" not in (unit := _unit(parts.get("unit", "week"))):
        return _period(_shifted(today, unit, stated), unit, today)
    way = stated or _way_of_sentence(wording, phrase)
    if phrase.kind == "period":
        saturday = today + timedelta(5 - today.weekday())
        has_begun = today.weekday() >= 5
        if way != FUTURE and (not has_begun or stated == PAST):
            saturday -= timedelta(7)
        elif has_begun and stated == FUTURE:
            saturday += timedelta(7)
        return ResolvedDate(saturday, _last_day(saturday, saturday + timedelta(1), today), "week")
    if phrase.kind == "weekday":
        return ResolvedDate(_weekday(today, wording, phrase, way, stated))
    if phrase.kind == "holiday":
        month, number = _meaning(grammar.HOLIDAYS, wording.line[phrase.start : phrase.end])
        parts = {"month": str(month), "day": str(number)}
    if "month" in parts:
        shifts = [_way(parts["years"])] if "years" in parts else [-1, 0, 1]
        months = [(today.year + shift, _month(parts)) for shift in shifts]
    else:
        shifts = [_way(parts["months"])] if "months" in parts else [-2, -1, 0, 1]
        months = [_shifted(today, "month", shift).timetuple()[:2] for shift in shifts]
    days = []
    for year, month in months:
        with suppress(ValueError):
            days.append(_day_in(year, month, parts))
    if phrase.kind == "month":
        days = [day for day in days if not stated or day != today.replace(day=1)] or days
        return _period(_choose(days, today, way, 365), "month", today)
    fitting = [day for day in days if _fits(day, parts) and abs((day - today).days) < 32]
    is_count = "(" not in wording.line[phrase.start : phrase.end] and "month" not in parts
    if "weekday" in parts and is_count and not fitting:  # "El lunes 20 de ellos marcharon".
        return ResolvedDate(_weekday(today, wording, phrase, way, stated))
    days = fitting or days
    # "The vote of 7 March" or "put off to 6 November" may lie ahead of a verb in the past.
    is_firm = stated or "month" not in parts or wording.follows(_ON, phrase.start, 16)
    doubt = 365 if is_firm and "weekday" not in parts else 3
    return ResolvedDate(_choose(days, today, way, doubt))


def _way(words: str) -> int:
    if compiled(rf"\b{grammar.LAST}\b").search(words):
        return PAST
    return FUTURE if compiled(rf"\b{grammar.NEXT}\b").search(words) else UNKNOWN


def _way_of_sentence(wording: Wording, phrase: DayPhrase) -> int:
    if wording.follows("(?:since|desde|ended|as of)(?: el| o| a)?", phrase.start, 16):
        return PAST
    if wording.follows("para(?: el| o| a)?|effective", phrase.start, 16):
        return FUTURE
    return tense_around(wording, phrase.start, phrase.end)


def _weekday(today: date, wording: Wording, phrase: DayPhrase, way: int, stated: int) -> date:
    number = grammar.WEEKDAYS[phrase.parts["weekday"].split()[0]]
    if "weeks" in phrase.parts:
        return today + timedelta(number - today.weekday() + 7 * _way(phrase.parts["weeks"]))
    back = (today.weekday() - number) % 7
    if not back:
        return today + timedelta(7 * stated)
    # "Will look into Monday's riot": the verb says little about a day that describes a noun.
    describes = wording.precedes("s", phrase.end) or wording.follows("del?|d[oa]", phrase.start, 6)
    if way == FUTURE and not stated and describes and back <= 2:
        way = UNKNOWN
    if way == UNKNOWN:
        way = PAST if back <= 3 or wording.lang == "en" else FUTURE
    return today - timedelta(back if way == PAST else back - 7)


def _choose(days: list[date], today: date, way: int, doubt: int) -> date:
    """The nearest, where one on the wrong side of today counts as `doubt` times as far."""

    def distance(day: date) -> int:
        ahead = (day - today).days
        return abs(ahead) * (doubt if ahead * way < 0 and abs(ahead) > 1 else 1)

    return min(days, key=distance)


def _fits(day: date, parts: dict[str, str]) -> bool:
    if "weekday" in parts and grammar.WEEKDAYS[parts["weekday"].split()[0]] != day.weekday():
        return False
    return "day" not in parts or _day_number(parts["day"]) == day.day


def _day_number(words: str) -> int:
    if digits := compiled(r"\d+").match(words):
        return int(digits[0])
    return (value_of(words) or 0) + _ORDINALS.get(words.split()[-1], 0)


def _month(parts: dict[str, str]) -> int:
    name = parts["month"].split()[0]
    return MONTHS.get(name) or int(name)


def _day_in(year: int, month: int, parts: dict[str, str]) -> date:
    number = _day_number(parts.get("day", "1"))
    first = date(year, month, 1)
    if "first" in parts and number > _day_number(parts.get("until", "31")):  # "30 to 2 May".
        first = _shifted(first, "month", -1)
    return first.replace(day=number)


def _meaning(table: dict[str, Meaning], words: str) -> Meaning:
    return next(value for pattern, value in table.items() if compiled(pattern).fullmatch(words))


def _unit(words: str) -> str:
    return _meaning({pattern: unit for unit, pattern in grammar.UNITS.items()}, words)


def _shifted(day: date, unit: str, count: int) -> date:
    if unit not in ("month", "year"):
        return day + timedelta(count * {"day": 1, "fortnight": 14}.get(unit, 7))
    year, month = divmod(day.year * 12 + day.month - 1 + count * (12 if unit == "year" else 1), 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _precision(unit: str) -> Precision:
    precisions: dict[str, Precision] = {"day": "day", "month": "month", "year": "year"}
    return precisions.get(unit, "week")


def _moved(day: date, parts: dict[str, str], way: int) -> ResolvedDate:
    unit = _unit(parts["unit"])
    count = value_of(parts["count"]) or 1
    return ResolvedDate(_shifted(day, unit, way * count), None, _precision(unit))


def _period(day: date, unit: str, today: date) -> ResolvedDate:
    if unit == "week":
        first = day - timedelta(day.weekday())
    else:
        first = day.replace(day=1, month=1 if unit == "year" else day.month)
    last = _shifted(first, unit, 1) - timedelta(1)
    return ResolvedDate(first, _last_day(first, last, today), _precision(unit))


def _last_day(first: date, last: date, today: date) -> date:
    """A report cannot speak for the rest of the period in which it appears."""
    return today if first <= today < last else last
