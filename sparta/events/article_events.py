"""The events that one tagged article reports."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from sparta.document import Document
from sparta.events.actors import Actors, actors_of
from sparta.events.clauses import Clause, clauses_of
from sparta.events.event import SPAN_FIELDS, Account, Event, distinct
from sparta.events.event_crowds import crowd_in, size_in
from sparta.events.event_days import NamedDay, day_in
from sparta.events.event_places import NamedPlace, StoryPlaces
from sparta.events.forms import main_form
from sparta.events.gazetteer import Gazetteer
from sparta.events.story import Passage, Story
from sparta.formats.table_writers import as_text

# A clause is compared with this many earlier events, so that a very long text takes linear time.
_MOST_RECENT = 20
_HERE = re.compile(r"(?i)\b(?:here|aqu[ií]|this (?:city|town)|n?esta (?:ciudad|cidade|capital))\b")
_PLACE_FIELDS = ("admin1", "country", "geonameid", "latitude", "longitude")


@dataclass
class _Group:
    """The clauses that report one protest, perhaps in several towns."""

    clauses: list[Clause] = field(default_factory=list)
    day: NamedDay | None = None
    places: list[NamedPlace] = field(default_factory=list)
    background: list[Passage] = field(default_factory=list)
    """Sentences without a trigger that follow its own."""

    def admits(self, clause: Clause) -> bool:
        if self.day and clause.day and self.day.differs_from(clause.day):
            return False
        # "Protests began last month" is background to a report that has not yet given its day.
        if not self.day and clause.day and clause.day.is_long_period:
            return False
        ours, theirs = ([p for p in named.places if not p.is_weak] for named in (self, clause))
        return not ours or all(not all(map(place.differs_from, ours)) for place in theirs)

    def add(self, clause: Clause) -> None:
        self.clauses.append(clause)
        if clause.day and (not self.day or clause.day.vagueness < self.day.vagueness):
            self.day = clause.day
        self.narrow_to(clause.places)

    def actors(self, story: Story) -> Actors:
        return actors_of(crowd_in(story, [clause.passage for clause in self.clauses]), ())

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


def events_of(
    article: Document, country: str | None = None, gazetteer: Gazetteer | None = None
) -> tuple[Event, ...]:
    """In the order of the text. With no gazetteer, places are only `place_text`."""
    parts = filter(None, (article, article.headline))
    if not any("B-trigger" in (s.tags or ()) for part in parts for s in part.sentences):
        return ()
    story = Story(article)
    places = StoryPlaces(story, country, gazetteer)
    groups = _grouped(clauses_of(story, places))
    _share_background(story, groups)
    for group in groups:
        _complete(group, story, places)
    events: list[Event] = []
    for group in _without_repeats(story, groups):
        for place in group.places or [None]:
            events.append(_event(article, len(events), story, group, place))
    return tuple(events)


def _grouped(clauses: Iterable[Clause]) -> list[_Group]:
    groups: list[_Group] = []
    latest: list[_Group] = []
    for clause in clauses:
        fitting = [group for group in reversed(latest) if group.admits(clause)]
        if (cluster := clause.passage.cluster) is not None:
            fitting = [g for g in fitting if g.clauses[0].passage.cluster == cluster]
        if clause.starts_anew or not fitting:
            groups.append(group := _Group())
        else:
            group = fitting[0]
        group.add(clause)
        latest = [*(other for other in latest[-_MOST_RECENT:] if other is not group), group]
    return groups


def _share_background(story: Story, groups: list[_Group]) -> None:
    owner = {c.passage.sentence: group for group in groups for c in group.clauses}
    current = groups[0] if groups else None
    for passage in story.body:
        if passage.labelled("trigger"):
            current = owner.get(passage.sentence)
        elif current:
            current.background.append(passage)


def _complete(group: _Group, story: Story, places: StoryPlaces) -> None:
    """What its own sentences leave open comes from the lead, and last from the dateline."""
    own = [clause.passage for clause in group.clauses]
    taken = {passage.sentence for passage in own}
    lead = [passage for passage in story.lead if passage.sentence not in taken]
    if any(_HERE.search(story.text, passage.start, passage.end) for passage in own):
        group.narrow_to(places.dateline)
    # The lead tells of another protest than one that is brought in with "separately".
    for passage in () if group.clauses[0].starts_anew else lead:
        if not group.day and (day := day_in(story, passage)) and not day.is_long_period:
            group.day = day
        group.narrow_to(places.of(passage))
    for passage in group.background:
        if passage.spans and len(named := places.of(passage)) == 1:
            group.narrow_to(named)
    if not group.places and not places.any_in(story.body):
        group.places = places.dateline


def _without_repeats(story: Story, groups: list[_Group]) -> Iterator[_Group]:
    """Groups that ended up with the same day and place are one, unless the text parts them."""
    found: dict[Any, _Group] = {}
    for index, group in enumerate(groups):
        where = frozenset(p.place.geonameid if p.place else p.text for p in group.places)
        opening = group.clauses[0]
        key = group.day and group.day.day, where, opening.starts_anew and index
        first = found.get(key)
        if first and opening.passage.cluster != first.clauses[0].passage.cluster:
            # The model may part two protests of one day and town, but only between two crowds.
            if first.actors(story).agreement(group.actors(story)) < 0:
                key = (*key, opening.passage.cluster)
        if (first := found.setdefault(key, group)) is not group:
            first.clauses += group.clauses
            first.background += group.background
    return iter(found.values())


def _event(
    article: Document, number: int, story: Story, group: _Group, place: NamedPlace | None
) -> Event:
    text = story.text
    clauses = [
        clause
        for clause in group.clauses
        if len(group.places) < 2
        or not (place and clause.places and all(map(place.differs_from, clause.places)))
    ]
    best = max(clauses, key=lambda c: (bool(c.day) + bool(c.places), c is clauses[0], c.confidence))
    words = {
        name: list(dict.fromkeys(s for c in clauses for s in c.passage.labelled(label)))
        for name, label in SPAN_FIELDS.items()
    }
    values: dict[str, Any] = {n: distinct(text[a:b] for a, b in words[n]) for n in SPAN_FIELDS}
    if day := group.day:
        words["date"] = [(day.start, day.end)]
        if day.day:
            values |= {"date": day.day.date, "end_date": day.day.end_date}
            values["date_precision"] = day.day.precision
    elif story.published:
        values |= {"date": story.published, "date_precision": "published"}
    if place:
        words["place"] = [(place.start, place.end)]
        if known := place.place:
            values |= {name: getattr(known, name) for name in _PLACE_FIELDS}
            values |= {"place": known.name, "place_precision": known.precision}
    passages = [clause.passage for clause in clauses]
    if len(group.places) > 1:  # A figure for several towns is no town's own.
        alone = [clause.passage for clause in clauses if len(clause.places) == 1]
        size = size_in(story, alone)
        total = size or size_in(story, passages)
    else:
        size = total = size_in(story, passages + group.background)
    if total:
        words["size"] = list(total.offsets)
    if size:
        values |= {"size": size.low, "size_high": size.high}
    for name in ("date", "place", "size"):
        values[f"{name}_text"] = (
            "; ".join(distinct(text[a:b] for a, b in words.get(name, ()))) or None
        )
    confidence = round(max(clause.confidence for clause in clauses), 4)
    sentences = dict.fromkeys(clause.passage.sentence for clause in (best, *clauses))
    account = Account(
        article.id,
        0,
        tuple(story.excerpt(*sentence) for sentence in sentences),
        {name: tuple(story.excerpt(*s) for s in spans) for name, spans in words.items() if spans},
        confidence,
        distinct(crowd_in(story, passages)),
        bool(size and size.is_number),
    )
    return Event(
        _id(article, number),
        form=main_form(clause.form for clause in clauses),
        articles=(article.id,),
        evidence=text[slice(*best.passage.sentence)],
        confidence=confidence,
        accounts=(account,),
        **values,
    )


def _id(article: Document, number: int) -> str:
    """It depends on this article alone, so it stays when later articles are added."""
    content = f"{as_text(article.id)}\n{number}\n{article.text}".encode(errors="replace")
    return f"ev{hashlib.blake2b(content, digest_size=5).hexdigest()}"
