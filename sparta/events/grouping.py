"""Which clauses of a story report the same protest, and that protest's day and places."""

import re
from dataclasses import dataclass, field, replace

from sparta.events.clauses import Clause, clauses_of
from sparta.events.event_days import NamedDay, day_in
from sparta.events.event_places import NamedPlace, StoryPlaces
from sparta.events.story import StoryPassage, TaggedStory
from sparta.highlighting import TRIGGER

# A clause is compared with this many earlier events, so that a very long text takes linear time.
_MOST_RECENT = 20
_HERE = re.compile(r"(?i)\b(?:here|aqu[ií]|this (?:city|town)|n?esta (?:ciudad|cidade|capital))\b")
# A march may turn into these without becoming another protest.
_TURNS = ("riot", "other")


@dataclass
class ClauseGroup:
    """The clauses that report one protest, perhaps in several towns."""

    clauses: list[Clause] = field(default_factory=list)
    day: NamedDay | None = None
    places: list[NamedPlace] = field(default_factory=list)
    background: list[StoryPassage] = field(default_factory=list)
    """Sentences without a trigger that follow its own."""

    def admits(self, clause: Clause) -> bool:
        if self.day and clause.day and self.day.differs_from(clause.day):
            return False
        # "Protests began last month" is background to a report that has not yet given its day.
        if not self.day and clause.day and clause.day.is_long_period:
            return False
        ours, theirs = ([p for p in named.places if not p.is_weak] for named in (self, clause))
        if ours and any(all(map(place.differs_from, ours)) for place in theirs):
            return False
        first = self.clauses[0]
        if first.actors.agreement(clause.actors) >= 0:
            return True
        # Other people may be allies. They are another protest if something else differs too.
        towns = [{p.place for p in named if not p.breadth} for named in (ours, theirs)]
        if all(towns) and towns[0].isdisjoint(towns[1]):
            return False
        if None not in (first.passage.cluster, clause.passage.cluster):
            return first.passage.cluster == clause.passage.cluster
        return clause.form in (first.form, "demonstration", *_TURNS) or first.form in _TURNS

    def add(self, clause: Clause) -> None:
        self.clauses.append(clause)
        if clause.day and (not self.day or clause.day.vagueness < self.day.vagueness):
            self.day = clause.day
        self.narrow_to(clause.places)

    def narrow_to(self, places: list[NamedPlace]) -> None:
        """A town replaces its province or country, and a sure place a doubtful one."""
        if not self.places:
            self.places = places
        elif places and len(self.places) == 1 and self.places[0].place:
            (ours,) = self.places
            is_inside = all(p.breadth < ours.breadth and not p.differs_from(ours) for p in places)
            is_surer = ours.is_weak and all(not p.is_weak and not p.breadth for p in places)
            if is_inside or is_surer:
                self.places = places


def groups_of(story: TaggedStory, places: StoryPlaces) -> list[ClauseGroup]:
    groups: list[ClauseGroup] = []
    latest: list[ClauseGroup] = []
    for clause in clauses_of(story, places):
        cluster = clause.passage.cluster
        own = (g for g in reversed(latest) if cluster in (None, g.clauses[0].passage.cluster))
        group = next((group for group in own if group.admits(clause)), None)
        if clause.starts_anew or not group:
            groups.append(group := ClauseGroup())
        group.add(clause)
        latest = [*(other for other in latest[-_MOST_RECENT:] if other is not group), group]
    _share_background(story, groups)
    for group in groups:
        _complete(group, story, places)
    return _without_repeats(groups)


def _share_background(story: TaggedStory, groups: list[ClauseGroup]) -> None:
    owner = {c.passage.sentence: group for group in groups for c in group.clauses}
    current = groups[0] if groups else None
    for passage in story.body:
        if passage.labelled(TRIGGER):
            current = owner.get(passage.sentence)
        elif current:
            current.background.append(passage)


def _complete(group: ClauseGroup, story: TaggedStory, places: StoryPlaces) -> None:
    """What its own sentences leave open comes from the lead, and last from the dateline."""
    own = [clause.passage for clause in group.clauses]
    taken = {passage.sentence for passage in own}
    if any(_HERE.search(story.text, passage.start, passage.end) for passage in own):
        group.narrow_to(places.dateline)
    # The lead tells of another protest than one that is brought in with "separately".
    for passage in () if group.clauses[0].starts_anew else story.lead:
        if passage.sentence in taken:
            continue
        if not group.day and (day := day_in(story, passage)) and not day.is_long_period:
            group.day = day
        if passage.spans or passage.start < own[0].start or passage in story.headline:
            group.narrow_to(places.of(passage))
    for passage in group.background:
        if passage.spans and len(named := places.of(passage)) == 1:
            group.narrow_to(named)
    if not group.places and not places.are_in_body:
        group.places = places.dateline


def _without_repeats(groups: list[ClauseGroup]) -> list[ClauseGroup]:
    """Groups that the model parted are one if nothing in them would tell their rows apart."""
    kept: list[ClauseGroup] = []
    for group in groups:
        opening = replace(group.clauses[0], day=group.day, places=group.places)
        first = next((other for other in kept[-_MOST_RECENT:] if other.admits(opening)), None)
        if opening.starts_anew or not first:
            kept.append(group)
            continue
        first.clauses += group.clauses
        first.background += group.background
        first.day = first.day or group.day
        first.narrow_to(group.places)
    return kept
