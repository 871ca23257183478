"""New training documents from old ones."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from random import Random

from sparta.document import Document, runs_of, tags_of
from sparta.inputs.pieces import MASKED


def shuffled(document: Document, random: Random) -> Document:
    sentences = random.sample(document.sentences, len(document.sentences))
    return replace(document, sentences=tuple(sentences))


def new_orders(document: Document, most: int, random: Random) -> list[Document]:
    """Up to `most` copies, each in an order that differs from the original and the others."""

    def wording(copy: Document) -> tuple[tuple[str, ...], ...]:
        return tuple(sentence.words for sentence in copy.sentences)

    # Swapping two equal sentences gives no new order.
    orders = math.factorial(len(document.sentences))
    for repeats in Counter(wording(document)).values():
        orders //= math.factorial(repeats)
    copies = {wording(document): document}
    while len(copies) < min(most + 1, orders):
        copy = shuffled(document, random)
        copies.setdefault(wording(copy), copy)
    return list(copies.values())[1:]


def masked(document: Document, share: float, random: Random) -> Document:
    """Hide some words and keep their tags, so that a tag is learnt from its context too."""
    sentences = tuple(
        replace(s, words=tuple(MASKED if random.random() < share else word for word in s.words))
        for s in document.sentences
    )
    return replace(document, sentences=sentences)


class SpanSwapper:
    """Replaces spans with others of their label and language."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._wordings = defaultdict(list)
        for document in documents:
            for sentence in document.sentences:
                for label, run in runs_of(sentence.tags or ()):
                    wording = sentence.words[run.start : run.stop]
                    self._wordings[document.lang, label].append(wording)

    def __call__(self, document: Document, share: float, random: Random) -> Document:
        sentences = []
        for sentence in document.sentences:
            words: list[str] = []
            runs, done = [], 0
            for label, run in runs_of(sentence.tags or ()):
                words += sentence.words[done : run.start]
                wording = sentence.words[run.start : run.stop]
                if random.random() < share:
                    wording = random.choice(self._wordings[document.lang, label])
                runs.append((label, range(len(words), len(words) + len(wording))))
                words += wording
                done = run.stop
            words += sentence.words[done:]
            tags = tuple(tags_of(runs, len(words)))
            sentences.append(replace(sentence, words=tuple(words), tags=tags, offsets=None))
        return replace(document, sentences=tuple(sentences))
