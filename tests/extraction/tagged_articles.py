"""Articles with known spans, for testing what is written from them."""

from dataclasses import replace

from sparta.document import Document
from sparta.formats.splitting import split

LABELS = ["etime", "fname", "organizer", "participant", "place", "target", "trigger"]


def tagged(id, text, words, **meta):
    """`words` gives a word its tag and confidence."""
    sentences = []
    for sentence in split(text):
        tags, confidences = zip(*(words.get(w, ("O", 1.0)) for w in sentence.words), strict=True)
        sentences.append(replace(sentence, tags=tags, confidences=confidences))
    return Document(tuple(sentences), id=id, text=text, meta=meta)
