"""New training documents from old ones."""

import math
from collections import Counter
from dataclasses import replace
from random import Random

from sparta.document import Document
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


def in_lower_case(document: Document) -> Document:
    lower = (replace(s, words=tuple(map(str.lower, s.words))) for s in document.sentences)
    return replace(document, sentences=tuple(lower))
