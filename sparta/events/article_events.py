"""The events that one tagged article reports."""

import hashlib
from typing import Any

from sparta.document import Document
from sparta.events.event import SPAN_FIELDS, Account, Event, distinct
from sparta.events.event_crowds import crowd_in, size_in
from sparta.events.event_places import NamedPlace, StoryPlaces
from sparta.events.forms import main_form
from sparta.events.gazetteer import Gazetteer
from sparta.events.grouping import ClauseGroup, groups_of
from sparta.events.story import TaggedStory
from sparta.formats.table_writers import as_text

_PLACE_FIELDS = ("admin1", "country", "geonameid", "latitude", "longitude")


def events_of(
    article: Document, country: str | None = None, gazetteer: Gazetteer | None = None
) -> tuple[Event, ...]:
    """In the order of the text. With no gazetteer, places are only `place_text`."""
    parts = filter(None, (article, article.headline))
    if article.is_protest is False or not any(
        s.label or "B-trigger" in (s.tags or ()) for part in parts for s in part.sentences
    ):
        return ()
    story = TaggedStory(article)
    events: list[Event] = []
    for group in groups_of(story, StoryPlaces(story, country, gazetteer)):
        for place in group.places or (None,):
            events.append(_event(article, len(events), story, group, place))
    return tuple(events)


def _event(
    article: Document, number: int, story: TaggedStory, group: ClauseGroup, place: NamedPlace | None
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
