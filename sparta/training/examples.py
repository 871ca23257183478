"""Labelled documents to training examples."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from random import Random
from typing import Any

import numpy as np

from sparta.document import Document, runs_of, tags_of
from sparta.inference.decoding import Probabilities
from sparta.inputs.augmentation import in_lower_case, masked, new_orders, shuffled
from sparta.inputs.pairs import sentence_pairs
from sparta.inputs.windows import Passage
from sparta.models.network import Network
from sparta.subtasks import SPANS
from sparta.training.settings import FinetuneSettings
from sparta.training.splits import class_of

UNKNOWN = -1
TEACHER = "teacher"
"""In a document's `meta`, the probabilities that a student learns in place of its labels."""


@dataclass(frozen=True, slots=True)
class Example:
    """A passage, and a target for each of its words, its sentences and itself, or `UNKNOWN`.

    Each pair of its sentences has one too, if the model has a head for events.
    """

    passage: Passage
    words: np.ndarray
    sentences: np.ndarray
    documents: np.ndarray
    events: np.ndarray
    soft: Mapping[str, np.ndarray] | None = None
    """By level, a teacher's probabilities."""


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
    words = tag_ids(document, network.description.tags)
    given = document.meta.get(TEACHER)
    teacher: Any = given if isinstance(given, Probabilities) else None
    if _learns_by_window(network):
        nothing = np.array([UNKNOWN])
        return [
            Example(
                Passage([window.ids], window.firsts, [len(window.words)]),
                words[window.words.start : window.words.stop],
                nothing,
                nothing,
                nothing,
                teacher and {"words": teacher.words[window.words.start : window.words.stop]},
            )
            for window in network.windower.windows(document)
            if window.words
        ]
    sentences = _known([sentence.label for sentence in document.sentences])
    pairs = pair_targets(document) if network.description.events else _known([None])
    passage = network.windower.passage(document)
    soft = teacher and asdict(teacher) | {"documents": np.atleast_1d(teacher.document or 0.0)}
    return [Example(passage, words, sentences, _known([document.label]), pairs, soft)]


def pair_targets(document: Document) -> np.ndarray:
    """1 for each pair of sentences that report the same event."""
    events = _known([sentence.event for sentence in document.sentences])
    earlier, later = (events[side] for side in sentence_pairs(len(events)))
    return np.where((earlier == UNKNOWN) | (later == UNKNOWN), UNKNOWN, earlier == later)


def _known(labels: list[int | None]) -> np.ndarray:
    return np.array([UNKNOWN if label is None else label for label in labels], dtype=np.int64)


class Epochs:
    """Each epoch's examples."""

    def __init__(
        self, documents: list[Document], network: Network, settings: FinetuneSettings
    ) -> None:
        self._network, self._settings = network, settings
        random = Random(f"{settings.seed} orders")
        # Read one at a time by a plain tagger, sentences look the same in any order.
        if not (_learns_by_window(network) and network.description.single_sentences):
            movable = [document for document in documents if _has_spans(document)]
            documents = documents + [
                copy for d in movable for copy in new_orders(d, settings.reorder, random)
            ]
        if settings.balance_classes and not network.description.tags:
            documents = _with_rare_class_repeated(documents)
        # Only where a document is one example do all epochs keep the same number of steps.
        takes_turns = settings.negative_share < 1 and not _learns_by_window(network)
        self._negatives = [d for d in documents if takes_turns and class_of(d) == 0]
        random.shuffle(self._negatives)
        self._varied = list(filter(self._varies, documents))
        # Names come back in lower case, and the model learns to find them all the same.
        self.recased = network.as_read(map(in_lower_case, self._varied)) if settings.recase else []
        fixed = [d for d in documents if not self._varies(d)]
        self._fixed = [(d, example) for d in fixed for example in examples_of(d, network)]

    def __call__(self, epoch: int) -> list[Example]:
        random = Random(f"{self._settings.seed} epoch {epoch}")
        chosen = list(self._varied)
        for index, recased in enumerate(self.recased):
            if random.random() < self._settings.recase:
                chosen[index] = recased
        resting = self._resting(epoch)
        pairs = zip(self._varied, chosen, strict=True)
        varied = [self._vary(shown, random) for d, shown in pairs if id(d) not in resting]
        examples = [example for d, example in self._fixed if id(d) not in resting]
        examples += [e for d in varied for e in examples_of(d, self._network)]
        random.shuffle(examples)
        return examples

    def _resting(self, epoch: int) -> set[int]:
        """The ids of the negatives whose turn it is not."""
        count = len(self._negatives)
        read = math.ceil(self._settings.negative_share * count)
        return {id(self._negatives[(epoch * read + n) % count]) for n in range(read, count)}

    def _varies(self, document: Document) -> bool:
        # Beside a tagger only the documents that train it vary. In a classifier all of them do.
        settings = self._settings
        wanted = bool(settings.fresh_order or settings.mask_words or settings.recase)
        return wanted and (document.is_tagged or not self._network.description.tags)

    def _vary(self, document: Document, random: Random) -> Document:
        # Negatives that train the tagger vary too, or a masked word would mean a protest.
        settings = self._settings
        if settings.fresh_order:
            document = shuffled(document, random)
        return masked(document, settings.mask_words, random) if settings.mask_words else document


def _with_rare_class_repeated(documents: list[Document]) -> list[Document]:
    """Closes half of the gap between the classes, on a log scale; loss weights close the rest.

    Weights alone fail: gradient clipping undoes them in the few steps that hold a rare example.
    """
    classes = ([d for d in documents if class_of(d) == label] for label in (0, 1))
    rare, common = sorted(classes, key=len)
    return documents + rare * (round(math.sqrt(len(common) / max(1, len(rare)))) - 1)


def _has_spans(document: Document) -> bool:
    return document.is_tagged and bool(document.spans)


def _learns_by_window(network: Network) -> bool:
    return network.description.subtasks == {SPANS} and network.description.architecture == "windows"
