"""Augmentation by sentence reordering."""

import math
from collections import Counter
from dataclasses import replace
from random import Random

from sparta.document import Document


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
