"""Tagged articles as a job stores them, in its parts and in its finished folder."""

from datetime import date
from itertools import groupby

import msgspec

from sparta.document import Document, Sentence
from sparta.events.event import Event
from sparta.formats.json_lines import Object

_AS_THEY_ARE = ("id", "text", "meta", "problem", "probability", "lang", "duplicate_of")


def stored_form(article: Document) -> Object:
    return {
        **{name: getattr(article, name) for name in _AS_THEY_ARE},
        "spans": [
            (s.label, s.text, s.sentence, s.words.start, s.words.stop, s.start, s.end, s.confidence)
            for s in article.spans
        ],
        "sentences": [sentence.extent for sentence in article.sentences],
        "verdicts": [(s.label, s.probability, s.event) for s in article.sentences],
        "is_protest": article.is_protest,
        "headline": article.headline and stored_form(article.headline),
        "published": article.published and article.published.isoformat(),
        "events": msgspec.to_builtins(article.events),
    }


def from_stored(row: Object) -> Document:
    """The words are not stored. Each span comes back as one word, between two empty ones.

    Version 0.1 stored no headline, date, language or events, and no verdicts on sentences.
    """
    spans = {index: list(found) for index, found in groupby(row["spans"], lambda span: span[2])}
    verdicts = row.get("verdicts") or [(None, None, None)] * len(row["sentences"])
    sentences = []
    for index, (start, end) in enumerate(row["sentences"]):
        own = [(s[1], f"B-{s[0]}", (s[5], s[6]), s[7]) for s in spans.get(index, ())]
        edges = [("", "O", (at, at), 1.0) for at in (start, end)]
        words, tags, offsets, confidences = zip(edges[0], *own, edges[1], strict=True)
        label, probability, event = verdicts[index]
        sentences.append(Sentence(words, tags, label, offsets, confidences, probability, event))
    return Document(
        tuple(sentences),
        None if row["is_protest"] is None else int(row["is_protest"]),
        headline=from_stored(row["headline"]) if row.get("headline") else None,
        published=date.fromisoformat(row["published"]) if row.get("published") else None,
        events=msgspec.convert(row.get("events", ()), tuple[Event, ...]),
        **{name: row[name] for name in _AS_THEY_ARE if name in row},
    )
