"""One object for each subtask. Nothing else knows their numbers."""

from pathlib import Path

from sparta.errors import InputError
from sparta.formats.kinds import FileKind, data_kind_of
from sparta.subtasks.base import Subtask
from sparta.subtasks.classes import Classifying
from sparta.subtasks.coreference import Clustering
from sparta.subtasks.spans import Tagging

SPANS = Tagging(4, "span", "words", "span-labelled documents", "default")
DOCUMENTS = Classifying(1, "document", "documents", "documents", "classifier", FileKind.DOCUMENTS)
SENTENCES = Classifying(2, "sentence", "sentences", "sentences", "sentences", FileKind.SENTENCES)
EVENTS = Clustering(3, "event", "events", "clustered documents", "coreference")
SUBTASKS: tuple[Subtask, ...] = (SPANS, DOCUMENTS, SENTENCES, EVENTS)
"""Where files of several train together, the first of these chooses the epoch."""

BY_NUMBER = {subtask.number: subtask for subtask in SUBTASKS}
NUMBERS = ", ".join(map(str, sorted(BY_NUMBER)))


def numbered(number: int) -> Subtask:
    if number not in BY_NUMBER:
        raise InputError(f"There is no subtask {number} here. The subtasks are {NUMBERS}.")
    return BY_NUMBER[number]


def subtask_of(path: str | Path, encoding: str = "utf-8") -> Subtask:
    """By the content of a training, gold or test file."""
    kind = data_kind_of(Path(path), encoding)
    return next(subtask for subtask in SUBTASKS if subtask.reads(kind))
