"""`sparta.json`: what a model folder holds beyond transformers' own files. No torch here."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any, ClassVar, TypedDict

from sparta.runtime.records import read_record, write_record
from sparta.subtasks import DOCUMENTS, EVENTS, SENTENCES, SPANS, Subtask


class ModelSummary(TypedDict):
    subtasks: list[int]
    labels: list[str]
    sample: bool
    predicts_only_o: bool


@dataclass(frozen=True)
class Description:
    VERSION: ClassVar[int] = 2
    tags: tuple[str, ...]
    """In the order of the tagger's outputs. Empty if the model does not tag."""
    sentences: bool = False
    documents: bool = False
    architecture: str = "windows"
    single_sentences: bool = False
    max_length: int | None = None
    gru_size: int = 512
    gru_layers: int = 2
    gated: bool = False
    """Whether a document that the model finds negative gets no spans."""
    document_threshold: float = 0.5
    sentence_threshold: float = 0.5
    split_odds: dict[str, float] | None = None
    """By label, the odds that a span is followed by another rather than going on. With these,
    decoding keeps the likely spans; without, the best path."""
    events: bool = False
    event_threshold: float = 0.5
    restores_case: bool = True
    calibration: dict[str, tuple[float, float]] | None = None
    """For spans and for documents, the slope and shift of the log odds that fitted the dev set."""
    trained_on_sample: bool = False
    predicts_only_o: bool = False

    @staticmethod
    def migrated(stored: dict[str, Any], version: int) -> dict[str, Any]:
        """What version 1 lacks has a default."""
        return stored

    @property
    def subtasks(self) -> set[Subtask]:
        heads = {DOCUMENTS: self.documents, SENTENCES: self.sentences, SPANS: bool(self.tags)}
        heads[EVENTS] = self.events
        return {subtask for subtask, present in heads.items() if present}

    @property
    def labels(self) -> list[str]:
        return sorted({tag[2:] for tag in self.tags if tag != "O"})

    def summary(self) -> ModelSummary:
        """Its part of a run's result."""
        return {
            "subtasks": sorted(subtask.number for subtask in self.subtasks),
            "labels": self.labels,
            "sample": self.trained_on_sample,
            "predicts_only_o": self.predicts_only_o,
        }

    def save(self, folder: Path) -> None:
        write_record(folder / "sparta.json", self)


def mean_split_odds(descriptions: Sequence[Description]) -> dict[str, float] | None:
    """Over those of these models that have any. Their labels are the same."""
    odds = [description.split_odds for description in descriptions if description.split_odds]
    if not odds:
        return None
    return {label: geometric_mean(own[label] for own in odds) for label in odds[0]}


def mean_calibration(descriptions: Sequence[Description]) -> dict[str, tuple[float, float]]:
    fits = [description.calibration or {} for description in descriptions]
    levels = {level: [fit[level] for fit in fits if level in fit] for fit in fits for level in fit}
    return {k: (fmean(s[0] for s in own), fmean(s[1] for s in own)) for k, own in levels.items()}


def read_description(folder: Path) -> Description | None:
    return read_record(folder / "sparta.json", Description)
