"""Labelled documents to training examples."""

from dataclasses import dataclass
from random import Random

import numpy as np

from sparta.document import Document, runs_of, tags_of
from sparta.inputs.reordering import new_orders, shuffled
from sparta.inputs.windows import Passage
from sparta.models.network import Network
from sparta.training.settings import Settings

UNKNOWN = -1


@dataclass(frozen=True, slots=True)
class Example:
    """A passage, and a target for each of its words, its sentences and itself, or `UNKNOWN`."""

    passage: Passage
    words: np.ndarray
    sentences: np.ndarray
    documents: np.ndarray


def tag_ids(document: Document, tags: tuple[str, ...]) -> np.ndarray:
    """A stray `I-x` counts as `B-x`, as it does in scoring. A tag outside `tags` is unknown."""
    index = {tag: number for number, tag in enumerate(tags)}
    ids: list[int] = []
    for sentence in document.sentences:
        if sentence.tags is None:
            ids += [UNKNOWN] * len(sentence.words)
        else:
            ids += [
                index.get(t, UNKNOWN) for t in tags_of(runs_of(sentence.tags), len(sentence.words))
            ]
    return np.array(ids, dtype=np.int64)


def examples_of(document: Document, network: Network) -> list[Example]:
    """A tagger learns from each window on its own. Other heads need the whole document."""
    description, words = network.description, tag_ids(document, network.description.tags)
    if description.subtasks == {4} and description.architecture == "windows":
        nothing = np.array([UNKNOWN])
        return [
            Example(
                Passage([window.ids], window.firsts, [len(window.words)]),
                words[window.words.start : window.words.stop],
                nothing,
                nothing,
            )
            for window in network.windower.windows(document)
            if window.words
        ]
    sentences = _known([sentence.label for sentence in document.sentences])
    return [Example(network.windower.passage(document), words, sentences, _known([document.label]))]


def _known(labels: list[int | None]) -> np.ndarray:
    return np.array([UNKNOWN if label is None else label for label in labels])


class Epochs:
    """Each epoch's examples. Only span-labelled documents are reordered."""

    def __init__(self, documents: list[Document], network: Network, settings: Settings) -> None:
        self._network, self._seed = network, settings.seed
        movable = [d for d in documents if len(d.sentences) > 1 and d.is_tagged and d.spans]
        if network.description.subtasks == {4} and network.description.architecture == "windows":
            # Read one at a time, sentences look the same in any order.
            movable = [] if network.description.single_sentences else movable
        random = Random(f"{settings.seed} orders")
        copies = [c for d in movable for c in new_orders(d, settings.reorder, random)]
        self._moving = movable if settings.fresh_order else []
        moving = set(map(id, self._moving))
        fixed = [document for document in documents + copies if id(document) not in moving]
        self._fixed = [example for d in fixed for example in examples_of(d, network)]

    def __call__(self, epoch: int) -> list[Example]:
        random = Random(f"{self._seed} epoch {epoch}")
        moved = [shuffled(document, random) for document in self._moving]
        examples = self._fixed + [e for d in moved for e in examples_of(d, self._network)]
        random.shuffle(examples)
        return examples
