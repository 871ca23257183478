"""The stretches of a story that each report one protest which took place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sparta.events.actors import Actors, actors_of
from sparta.events.event_crowds import crowd_in
from sparta.events.event_days import NamedDay, day_in
from sparta.events.event_places import NamedPlace, StoryPlaces
from sparta.events.factuality import has_happened
from sparta.events.forms import form_of
from sparta.events.story import StoryPassage, TaggedStory, cause_start
from sparta.highlighting import TRIGGER

_JOINT = re.compile(r"(?i);|,? (?:and|while|whereas|but|y|mientras|pero|e|enquanto|mas)\s|, ")
_MOST_JOINTS = 20
_NOUN = re.compile(
    r"(?i)\b(?:the|this|that|such|any|an?|its|their|la|el|l[ao]s|est[ae]|su|o|essa|d[ao])\s+"
    r"(?:[\w-]+(?<!s)\s+)?$"
)
_ELSEWHERE = re.compile(
    r"(?i)\W*(?:separately|elsewhere|in an? (?:separate|unrelated)|por otr[oa] (?:lado|parte)"
    r"|en otr[oa] (?:protesta|manifestación|hecho)|em outr[oa] (?:protesto|ato|manifestação))\b"
)
_AT_A_PLACE = re.compile(r"(?i)\b(?:in|en|em|n[ao])\s+$")


@dataclass(frozen=True, slots=True)
class Clause:
    passage: StoryPassage
    day: NamedDay | None
    places: list[NamedPlace]
    actors: Actors
    form: str
    confidence: float
    starts_anew: bool = False
    """It opens with a word such as "separately"."""


def clauses_of(story: TaggedStory, places: StoryPlaces) -> Iterator[Clause]:
    """Those of the body, and then those of the headline."""
    is_about_a_plan = has_events = False
    for passage in story.body + story.headline:
        triggers = passage.labelled(TRIGGER)
        real = [t for t in triggers if has_happened(story.text, *passage.sentence, t, story.lang)]
        if len(real) < len(triggers):
            is_about_a_plan = is_about_a_plan or not has_events
            real = [trigger for trigger in real if not _only_names_it(story, trigger, triggers)]
        if not real:
            continue
        spans = (s for s in passage.spans if s.label != TRIGGER or (s.start, s.end) in real)
        whole = _clause(story, places, replace(passage, spans=tuple(spans)))
        # After "Nurses will strike", "the strike" is still only a plan, and so is the headline's.
        is_echo = passage in story.headline or all(_is_noun(story, t) for t in real)
        if is_about_a_plan and not has_events and is_echo and not whole.day:
            continue
        has_events = True
        yield from _parts(story, places, whole)


def _is_noun(story: TaggedStory, trigger: tuple[int, int]) -> bool:
    return bool(_NOUN.search(story.text, max(trigger[0] - 40, 0), trigger[0]))


def _only_names_it(
    story: TaggedStory, trigger: tuple[int, int], triggers: list[tuple[int, int]]
) -> bool:
    """In "will march to protest", the second trigger is the purpose of the first."""
    before = story.text[max(trigger[0] - 12, 0) : trigger[0]].lower()
    return trigger != triggers[0] and before.endswith((" to ", " in ", " para ", " en ", " em "))


def _clause(
    story: TaggedStory, places: StoryPlaces, passage: StoryPassage, whole: Clause | None = None
) -> Clause:
    own = [span.confidence or 0 for span in passage.spans if span.label == TRIGGER]
    if whole and not own:
        form, confidence = whole.form, whole.confidence
    else:
        triggers = passage.labelled(TRIGGER)
        form = form_of(story.text, passage.start, passage.end, triggers, story.lang)
        confidence = max(own)
    starts_anew = bool(_ELSEWHERE.match(story.text, passage.start))
    day, actors = day_in(story, passage), actors_of(crowd_in(story, [passage]), ())
    return Clause(passage, day, places.of(passage), actors, form, confidence, starts_anew)


def _parts(story: TaggedStory, places: StoryPlaces, whole: Clause) -> Iterator[Clause]:
    """There are two in "Nurses marched in Leeds on Monday and in York on Tuesday"."""
    passage, text, day = whole.passage, story.text, whole.day
    joints = list(_JOINT.finditer(text, passage.start, passage.end))[:_MOST_JOINTS]
    for joint in joints if places.count_in(passage) > 1 else ():
        passage = whole.passage
        left, right = (
            passage.part(passage.start, joint.start()),
            passage.part(joint.end(), passage.end),
        )
        ours, theirs = places.of(left), places.of(right)
        if not (ours and theirs and _are_two_places(story, ours[-1], theirs[0], left, right)):
            continue
        if not left.labelled(TRIGGER) and whole.passage.start == passage.sentence[0]:
            continue
        first, second = _clause(story, places, left, whole), _clause(story, places, right, whole)
        if not right.labelled(TRIGGER):
            people = (span for span in left.spans if span.label in ("participant", TRIGGER))
            second = replace(second, passage=replace(right, spans=(*people, *right.spans)))
        day = first.day or day
        yield replace(first, day=day)
        whole = replace(second, day=second.day or day, starts_anew=True)
    yield whole


def _are_two_places(
    story: TaggedStory,
    ours: NamedPlace,
    theirs: NamedPlace,
    left: StoryPassage,
    right: StoryPassage,
) -> bool:
    if not ours.differs_from(theirs) or theirs.start >= cause_start(story.text, right):
        return False
    opening = story.text[right.start : theirs.start]
    if triggers := right.labelled(TRIGGER):
        # In "marched in Leeds and York, blocking roads", York only ends the list.
        is_subject = right.labelled("participant")[:1] < triggers and right.labelled("participant")
        return len(opening.split()) > 1 or bool(is_subject)
    # With no verb of its own, it needs a day or a figure of its own. Else it ends a plain list.
    if len(opening.split()) > 6 or cause_start(story.text, left) < left.end:
        return False
    has_figure = any(map(str.isdigit, opening)) and _AT_A_PLACE.search(opening)
    return bool(has_figure or (left.labelled("etime") and right.labelled("etime")))
