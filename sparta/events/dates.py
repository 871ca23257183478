"""The days that a text names, resolved against the article's date."""

import operator
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from sparta.errors import InputError
from sparta.events.day_counting import ResolvedDate, day_named
from sparta.events.day_phrases import UNTIL, DayPhrase, day_phrases
from sparta.events.wording import REACH, Offsets, Wording, compiled, wording_of
from sparta.formats.days import is_ambiguous, parse_day
from sparta.languages import known_or_as_typed, language_code

__all__ = ["ResolvedDate", "find_date_phrases", "resolve_dates"]

# A full stop ends no sentence after "Oct", "a.m" or an initial, or before a number.
_SENTENCE_END = (
    r"(?<!\b\w)(?<!\b(?i:jan|feb|apr|aug|sep|oct|nov|dec|mrs|gen|gov|sra))(?<!\b(?i:mr|dr|st|sr|av))"
    r"(?<!\b(?i:sept))[.!?][\"”’»]?\s(?!\s*\d\d?\b)|\n\s*\n|</(?i:p|h\d|li|div)>"
)
_TIME_OF_DAY = (
    r"morning|afternoon|evening|night|noon|midday|dawn|dusk|the day(?! after| before)"
    r"|manana|tarde|noche"
    r"|madrugada|mediodia|manha|noite|entonces|\d+(?:[:.]\d\d)? ?(?:[ap] ?\.? ?m|h\d*|horas)"
)
_PRECISIONS = ("day", "week", "month", "year")


def resolve_dates(
    text: str,
    spans: Iterable[Offsets],
    published: date | str | None = None,
    lang: str | None = None,
) -> list[ResolvedDate | None]:
    """The day that each span of characters names, or None.

    "On Monday" is counted from `published`, back or ahead as the sentence's tense says. Without
    `published`, only full dates resolve. Without `lang`, each sentence's language is guessed.
    """
    if not isinstance(text, str):
        raise InputError(f"The text must be a string, not {type(text).__name__}.")
    if lang is not None:
        lang = language_code(known_or_as_typed(str(lang)))
    today = _article_date(published)
    return [_resolve(text, span, today, lang) for span in _checked(spans, len(text))]


def find_date_phrases(text: str, start: int, end: int, lang: str | None = None) -> list[Offsets]:
    """The phrases of one sentence that name a day or a period. A range is one phrase."""
    wording = wording_of(text, start, end, lang)
    found: list[Offsets] = []
    previous = None
    for phrase in _clear_phrases(wording):
        first, last = wording.in_text(phrase.start, phrase.end)
        if previous and _form_a_range(wording, previous, phrase):
            first = found.pop()[0]
        found.append((first, last))
        previous = phrase
    return found


def _clear_phrases(wording: Wording) -> list[DayPhrase]:
    return [phrase for phrase in day_phrases(wording) if not phrase.is_doubtful]


def _article_date(published: object) -> date | None:
    # pandas marks a missing date with NaN or NaT, which differ from themselves.
    if published is None or published != published or published == "":
        return None
    if isinstance(published, date):
        return published.date() if isinstance(published, datetime) else published
    if day := parse_day(str(published)):
        return day
    fault = "may have its day or its month first" if is_ambiguous(str(published)) else "is no day"
    raise InputError(f"The article's date {published!r} {fault}. Write it as 2024-05-07.")


def _checked(spans: Iterable[Offsets], length: int) -> list[Offsets]:
    try:
        pairs = [(operator.index(start), operator.index(end)) for start, end in spans]
    except (TypeError, ValueError):
        raise InputError(
            "The spans must be a list of (start, end) pairs of whole numbers, such as [(3, 9)]."
        ) from None
    for start, end in pairs:
        if not 0 <= start < end <= length:
            raise InputError(
                f"The span {(start, end)} marks nothing in a text of {length} characters. "
                "Give character offsets, with the start before the end."
            )
    return pairs


def _sentence_around(text: str, start: int, end: int) -> Offsets:
    stops = compiled(_SENTENCE_END)
    first, last = max(start - REACH, 0), min(end + REACH, len(text))
    for stop in stops.finditer(text, first, min(start + 3, last)):
        first = stop.end() if stop.end() <= start else first
    following = stops.search(text, end - 1, last)
    return first, max(following.start() + 1, end) if following else last


def _resolve(text: str, span: Offsets, today: date | None, lang: str | None) -> ResolvedDate | None:
    first, last = _sentence_around(text, *span)
    wording = wording_of(text, first, last, lang)
    start, end = wording.in_line(*span)
    phrases = [one for one in day_phrases(wording) if one.start < end and start < one.end]
    phrases = [one for one in phrases if not one.is_doubtful] or phrases
    if not phrases:
        return _day_of_an_hour(text, span, wording, today)
    is_linked = any(one.kind == "linked" for one in phrases)
    named_last = _named_last(text, span[0], today, wording.lang) if is_linked else None
    days = [(one, day) for one in phrases if (day := day_named(wording, one, today, named_last))]
    if not days:
        return None
    (head, begins), (tail, ends) = days[0], days[-1]
    if len(days) > 1 and _form_a_range(wording, days[-2][0], tail):
        return _range(begins, ends, head, tail)
    return min((day for _, day in days), key=lambda day: _PRECISIONS.index(day.precision))


def _day_of_an_hour(
    text: str, span: Offsets, wording: Wording, today: date | None
) -> ResolvedDate | None:
    """That of its own sentence, or a recent one from the sentences before it."""
    start, end = wording.in_line(*span)
    if not compiled(f" (?:{_TIME_OF_DAY}) ").search(wording.line, start - 1, end + 1):
        return None
    for phrase in sorted(_clear_phrases(wording), key=lambda one: abs(one.start - start)):
        if (day := day_named(wording, phrase, today, None)) and day.precision == "day":
            return day
    last = _named_last(text, span[0], today, wording.lang)
    return ResolvedDate(last) if last and today and abs((today - last).days) <= 7 else None


def _named_last(text: str, end: int, today: date | None, lang: str) -> date | None:
    """The single day that the text named last before this offset."""
    wording = wording_of(text, max(end - REACH, 0), end, lang)
    last = None
    for phrase in _clear_phrases(wording):
        is_cut_off = phrase.end >= len(wording.line) - 1
        day = None if is_cut_off else day_named(wording, phrase, today, last)
        last = day.date if day and day.precision == "day" else last
    return last


def _form_a_range(wording: Wording, first: DayPhrase, second: DayPhrase) -> bool:
    between = wording.line[first.end : second.start]
    return "until" in first.parts or bool(compiled(f" {UNTIL} ").fullmatch(between))


def _range(
    begins: ResolvedDate, ends: ResolvedDate, head: DayPhrase, tail: DayPhrase
) -> ResolvedDate:
    first, last = begins.date, ends.end_date or ends.date
    if head.kind == "weekday" and first > last:  # "From Tuesday to Friday", read on a Thursday.
        first = date.fromordinal(max(first.toordinal() - 7, 1))
    if head.kind == tail.kind == "weekday" and (last - first).days > 7:
        last -= timedelta(7)
    if "month" in head.parts and "year" not in head.parts and "year" in tail.parts:
        shift = (first.month, first.day) > (last.month, last.day)
        first = parse_day(f"{last.year - shift}-{first.month}-{first.day}") or first
    first, last = min(first, last), max(first, last)
    precision = max(begins.precision, ends.precision, key=_PRECISIONS.index)
    return ResolvedDate(first, last if last > first else None, precision)
