"""Which of the days in a passage is the protest's."""

import re
from dataclasses import dataclass
from datetime import timedelta

from sparta.events.dates import ResolvedDate, find_date_phrases, resolve_dates
from sparta.events.story import StoryPassage, TaggedStory, cause_start
from sparta.highlighting import TRIGGER

_NEWS = timedelta(days=7)
_PRECISIONS = ("day", "week", "month", "year", None)
_SAID = r"""(?:said|says?|told(?:\ \w+){1,3}|reported|announced|confirmed|heard
    |dijo|dijeron|disse|disseram|inform(?:[oó]|ou|aron|aram)|afirm(?:[oó]|ou)|anunci(?:[oó]|ou)
    |confirmou)"""
_ON = r"(?:(?:on|here|late|early|el|este|nest[ae]|n[ao])\ ){0,2}"
_AFTER_SAYING = re.compile(rf"(?ix)\b{_SAID}\ {_ON}$")
_BEFORE_SAYING = re.compile(r"(?ix)\ (?:said|reported|announced|confirmed|told)\b")
_AFTERMATH = re.compile(
    r"(?i)(?<!\bday )(?<!\bdays )"
    r"\b(?:after|following|tras|ap[oó]s|(?:despu[eé]s|depois) d[aeo]s?)\b"
)
_OWNS = re.compile(r"(?i)(?:['’]| )s\b")


@dataclass(frozen=True, slots=True)
class NamedDay:
    start: int
    end: int
    day: ResolvedDate | None
    """None where the article has no date to count from."""
    is_weak: bool = False
    """It may be the day of the protest's cause, or of its aftermath."""

    @property
    def vagueness(self) -> tuple[bool, bool, int]:
        precision = _PRECISIONS.index(self.day and self.day.precision)
        return not self.day, self.is_weak, precision

    @property
    def is_long_period(self) -> bool:
        return bool(self.day and self.day.precision in ("month", "year"))

    def differs_from(self, other: "NamedDay") -> bool:
        """Periods that overlap are not different, and a doubtful day parts nothing."""
        if not self.day or not other.day or self.is_weak or other.is_weak:
            return False
        ours, theirs = self.day, other.day
        return ours.date > (theirs.end_date or theirs.date) or theirs.date > (
            ours.end_date or ours.date
        )


def day_in(story: TaggedStory, passage: StoryPassage) -> NamedDay | None:
    """Never the day on which someone spoke, and never one that is still to come."""
    text, lang = story.text, story.lang
    tagged = passage.labelled("etime")
    spans = find_date_phrases(text, passage.start, passage.end, lang)
    spans += [span for span in tagged if not _touches(span, spans)]
    if not spans:
        return None
    triggers, cause = passage.labelled(TRIGGER), cause_start(text, passage)
    ranked = []
    for span, day in zip(spans, resolve_dates(text, spans, story.today, lang), strict=True):
        start, end = span
        age = story.today - day.date if day and story.today else None
        is_tagged, is_day = _touches(span, tagged), bool(day and day.precision == "day")
        is_news = is_day and (age is None or age <= _NEWS)
        if (age and age.days < 0) or (not day and story.today):
            continue
        if _AFTER_SAYING.search(text, max(start - 50, 0), start) or (
            _BEFORE_SAYING.match(text, end) and all(end < first for first, _ in triggers)
        ):
            continue
        # In "a march against Sunday's election", the day is the election's.
        is_aside = start >= cause
        if triggers and _OWNS.match(text, end) and not _touches((end, end + 30), triggers):
            continue
        if not is_news and (is_aside or not is_tagged):
            continue
        # In "Calm returned on Friday after riots", the riots may have been earlier.
        if triggers and _AFTERMATH.search(text, end, max(end, triggers[0][0])):
            is_aside = True
        distance = min((abs(first - start) for first, _ in triggers), default=start)
        ranked.append(((not day, is_aside, not is_news, not is_tagged, distance), span, day))
    if not ranked:
        return None
    (_, is_aside, *_), (start, end), day = min(ranked, key=lambda found: found[0])
    return NamedDay(start, end, day, is_aside)


def _touches(span: tuple[int, int], others: list[tuple[int, int]]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)
