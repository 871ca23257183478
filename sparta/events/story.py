"""A tagged article as events are read from it: one text, its passages, its dateline and lead."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from sparta.document import Document, Span
from sparta.events.actors import has_content
from sparta.events.dates import resolve_dates
from sparta.events.event import Excerpt
from sparta.formats.splitting import dateline_length
from sparta.highlighting import TRIGGER
from sparta.languages import NAMES

_LEAD_SENTENCES = 2
_DATELINE_WITHIN = 4
_LONGEST_DELAY = 7
_DATELINE_PLACE = re.compile(r"[^\d(/:—–_]+?(?=\s*(?:[\d(/:—–_]|\.?\s-|\.-|--|$))")
_RUN_ON_DATELINE = re.compile(
    r"\b[A-ZÀ-Ý]{2,30}(?: [A-ZÀ-Ý]{2,30}){0,3}(?:, [\w .]{2,30}?){0,2} \([\w/]{2,20}\) ?\.?[-–—]+ ?"
)
_PLAIN_TRIGGER = re.compile(
    r"""(?ix)\b(?:protest(?:s|ed|ing|[eo]rs|as?|os?|aron|aram)?|demonstrat(?:ions?|ors|ed)
    |(?:on|hunger|general)\ strike|marched|rallied|picketed|riot(?:ed|ing|ers)|sit-in|walked\ out
    |(?:took|taken?)\ to\ the\ streets|manifesta(?:ntes|ci[oó]n|ção|ções|ron|ram)
    |huelgas?|greves?|marcha(?:ron|ram)|paralisação)\b"""
)
_CAUSE = re.compile(
    r"""(?ix)\b(?:against|over(?!\ \d)|about(?!\ \d)|after|following|because|demand\w*
    |call\w*\ (?:for|on)|denounc\w+|condemn\w*|oppos(?:e|ing)
    |who\ (?:was|were|ha[sd]|have)(?!\ \w+ing)
    |to\ (?:protest|press|mark|support|urge|commemorate)
    |protest(?:ing|ed)?(?=\ (?:the|an?|his|her|their)\b)
    |(?:support|solidarity|protest)\ (?:of|with|for)
    |contra|tras|ap[oó]s|(?:despu[eé]s|depois|luego)\ d[aeo]s?|exig\w+|reclam\w+|pedir|pidi\w+
    |reivindic\w+|denunci\w+
    |(?:apoyo|apoio|rechazo|rep[uú]dio|solidari[e]?dade?)\ (?:a[lo]?|con|com)
    |(?:protest|manifest|march|huelg|grev)\w*\ (?:por|pel[ao]s?)
        (?!\ (?:\w+\ )?(?:calles|ruas|centro)))\b"""
)


@dataclass(frozen=True, slots=True)
class StoryPassage:
    """A sentence, or one of its clauses. Offsets point into the story's text."""

    start: int
    end: int
    spans: tuple[Span, ...]
    sentence: tuple[int, int]
    cluster: int | None
    """The event that the model puts the sentence in, if it has such a head."""
    chance: float | None
    """The model's probability, where its sentence head says that this reports a protest."""

    def labelled(self, *labels: str) -> list[tuple[int, int]]:
        return [(s.start or 0, s.end or 0) for s in self.spans if s.label in labels]

    def part(self, start: int, end: int) -> "StoryPassage":
        spans = tuple(span for span in self.spans if start <= (span.start or 0) < end)
        return replace(self, start=start, end=end, spans=spans)


class TaggedStory:
    """The headline column follows the body in `text`, so that the body keeps its offsets."""

    def __init__(self, article: Document) -> None:
        self.lang = article.lang if article.lang in NAMES else None
        self.published: date | None = article.published
        self.today = article.published
        """What "yesterday" is counted from. A wire story may be printed a day or two late."""
        self.text = article.text or ""
        self._headline_start = len(self.text) + 2
        self.body = list(_passages(article, 0))
        self.headline: list[StoryPassage] = []
        if article.headline:
            self.text += f"\n\n{article.headline.text}"
            self.headline = list(_passages(article.headline, self._headline_start))
        if not any(passage.labelled(TRIGGER) for passage in self.body + self.headline):
            self.body = list(map(self._with_plain_trigger, self.body))
        self.dateline: tuple[int, int] | None = None
        """The place in it."""
        above = self._take_dateline()
        if not above and len(self.body) > 1 and self._is_title(self.body[0]):
            above = 1
        self.headline += self.body[:above]
        del self.body[:above]
        self.lead = self.body[:_LEAD_SENTENCES] + self.headline

    def excerpt(self, start: int, end: int) -> Excerpt:
        shift = self._headline_start * (start >= self._headline_start)
        return Excerpt(start - shift, end - shift, bool(shift))

    def _with_plain_trigger(self, passage: StoryPassage) -> StoryPassage:
        """The model may be sure of a sentence and still not know which of its words to mark."""
        found = passage.chance and _PLAIN_TRIGGER.search(self.text, passage.start, passage.end)
        if not found:
            return passage
        trigger = Span(TRIGGER, found[0], 0, range(0), *found.span(), passage.chance)
        return replace(passage, spans=(*passage.spans, trigger))

    def _take_dateline(self) -> int:
        """Gives the number of sentences above it."""
        self._cut_run_on_dateline()
        for index, passage in enumerate(self.body[: min(_DATELINE_WITHIN, len(self.body) - 1)]):
            length = dateline_length(self.text[passage.start : passage.start + 160])
            if passage.end <= passage.start + length and not passage.labelled(TRIGGER):
                if place := _DATELINE_PLACE.match(self.text, passage.start, passage.end):
                    self.dateline = place.start(), place.start() + len(place[0].rstrip(", "))
                self._read_day_in(passage)
                del self.body[index]
                return index
        return 0

    def _cut_run_on_dateline(self) -> None:
        """Scrapers join the headline, the byline, the dateline and the lead into one sentence."""
        for index, passage in enumerate(self.body[:_LEAD_SENTENCES]):
            found = _RUN_ON_DATELINE.search(self.text, passage.start, passage.end)
            if found and passage.start < found.start() and found.end() < passage.end:
                edges = passage.start, *found.span(), passage.end
                self.body[index : index + 1] = (passage.part(*pair) for pair in pairwise(edges))
                return

    def _read_day_in(self, dateline: StoryPassage) -> None:
        line = self.text[dateline.start : dateline.end].partition("(")[0].strip(" .-–—:")
        if any(map(str.isdigit, line)):
            (day,) = resolve_dates(line, [(0, len(line))], self.published, self.lang)
            delay = day and ((self.published or day.date) - day.date).days
            if day and day.precision == "day" and delay in range(_LONGEST_DELAY + 1):
                self.today = day.date

    def _is_title(self, passage: StoryPassage) -> bool:
        ending = self.text[passage.end - 1 : self.body[1].start]
        return ending[0].isalnum() and "\n" in ending


def _passages(document: Document, shift: int) -> Iterator[StoryPassage]:
    spans = defaultdict(list)
    for span in document.spans:
        if has_content(span.text):
            start, end = (span.start or 0) + shift, (span.end or 0) + shift
            spans[span.sentence].append(replace(span, start=start, end=end) if shift else span)
    for index, sentence in enumerate(document.sentences):
        start, end = (at + shift for at in sentence.extent)
        own, chance = tuple(spans[index]), sentence.probability if sentence.label else None
        yield StoryPassage(start, end, own, (start, end), sentence.event, chance)


def cause_start(text: str, passage: StoryPassage) -> int:
    """Where the passage turns from the protest to what it is about, or else the passage's end."""
    triggers = passage.labelled(TRIGGER)
    found = triggers and _CAUSE.search(text, triggers[0][0], passage.end)
    return found.end() if found else passage.end
