"""How many took part in an event, and what kind of people, from all of its sentences."""

import re
from collections.abc import Iterable, Iterator

from sparta.events.actors import has_content
from sparta.events.sizes import CrowdSize, crowd_size
from sparta.events.story import StoryPassage, TaggedStory
from sparta.highlighting import TRIGGER

# A figure further than this from "hundreds" or "thousands" counts some other people.
_SMALLEST_SHARE, _LARGEST_MULTIPLE = 0.25, 100
_ESTIMATES = re.compile(
    r"""(?ix)\b(?:estimat\w+|according\ to|turnout|in\ all|put\ the|organi[sz]ers
    |(?:police|officials|authorities|unions?)\ (?:counted|claimed|said(?=.*(?:took\ part|attend)))
    |según|segundo|organizadores|convocantes|cifr\w+|estim[oóa]\w*|calcul\w+)\b"""
)
_WORD_BEFORE = re.compile(r"[^\W\d][\w-]*(?<!ed)(?<!ing) $")
_WORDS_AFTER = re.compile(r"(?i) (?:(?:of|del?|d[oa]s?) (?:the |l[ao]s? )?\w+|\w+[aá]ri[oa]s)\b")
_NEEDS_A_KIND = re.compile(
    r"(?i)workers|employees|staff|supporters|members|trabajador\w+|trabalhador\w+|empleados"
    r"|funcion[aá]rios|simpatizantes|apoiadores"
)


def size_in(story: TaggedStory, passages: Iterable[StoryPassage]) -> CrowdSize | None:
    """The first size is the crowd's. A later one counts only as another estimate of it."""
    size = None
    for passage in sorted(passages, key=lambda passage: passage.start):
        text, start, end = story.text, passage.start, passage.end
        is_estimate = size and _ESTIMATES.search(text, start, end)
        if size and size.is_number and not is_estimate:
            continue
        found = crowd_size(text, start, end, story.lang, passage.labelled("participant"))
        if not size or not found:
            size = size or found
        elif not found.is_number:
            continue
        elif not size.is_number:
            is_near = _SMALLEST_SHARE * size.low <= found.high < _LARGEST_MULTIPLE * size.low
            if is_estimate or (is_near and passage.labelled(TRIGGER, "participant")):
                size = found
        elif size.low < _LARGEST_MULTIPLE * found.high:
            low, high = min(size.low, found.low), max(size.high, found.high)
            size = CrowdSize(low, high, True, size.offsets + found.offsets)
    return size


def crowd_in(story: TaggedStory, passages: list[StoryPassage]) -> Iterator[str]:
    """The first people named. Later sentences add allies, who would join it to other events."""
    spans = next(filter(None, (passage.labelled("participant") for passage in passages)), [])
    return (_with_its_kind(story.text, *span) for span in spans)


def _with_its_kind(text: str, start: int, end: int) -> str:
    """Taggers mark only "workers" in "dock workers" and in "trabajadores del puerto"."""
    if _NEEDS_A_KIND.fullmatch(text, start, end):
        before = _WORD_BEFORE.search(text, max(start - 30, 0), start)
        if before and has_content(before[0].lower()):
            start = before.start()
        elif after := _WORDS_AFTER.match(text, end):
            end = after.end()
    return text[start:end]
