"""Tagged articles as a job stores them between its parts and its tables."""

from itertools import groupby

from sparta.document import Document, Sentence
from sparta.formats.json_lines import Object


def stored_form(article: Document) -> Object:
    return {
        **{name: getattr(article, name) for name in ("id", "text", "meta", "problem")},
        "spans": [
            (s.label, s.text, s.sentence, s.words.start, s.words.stop, s.start, s.end, s.confidence)
            for s in article.spans
        ],
        "sentences": [sentence.extent for sentence in article.sentences],
        "is_protest": article.is_protest,
        "probability": article.probability,
    }


def from_stored(row: Object) -> Document:
    """The words are not stored. Each span comes back as one word, between two empty ones."""
    spans = {index: list(found) for index, found in groupby(row["spans"], lambda span: span[2])}
    sentences = []
    for index, (start, end) in enumerate(row["sentences"]):
        own = [(s[1], f"B-{s[0]}", (s[5], s[6]), s[7]) for s in spans.get(index, ())]
        edges = [("", "O", (at, at), 1.0) for at in (start, end)]
        words, tags, offsets, confidences = zip(edges[0], *own, edges[1], strict=True)
        sentences.append(Sentence(words, tags, None, offsets, confidences))
    label = None if row["is_protest"] is None else int(row["is_protest"])
    known = {name: row[name] for name in ("id", "text", "meta", "problem", "probability")}
    return Document(tuple(sentences), label, **known)
