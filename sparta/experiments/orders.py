"""What a worker is told about one run of an experiment. No torch here."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from sparta.experiments.outcomes import OUTCOME
from sparta.subtasks import Subtask
from sparta.training.files import RunFiles
from sparta.training.settings import FinetuneSettings, PretrainSettings


class Holdout(NamedTuple):
    """Labelled files, and how documents are drawn from them. With no share, all are held out."""

    files: list[Path]
    encoding: str
    share: float | None
    folds: int | None
    fold: int | None
    seed: int


@dataclass(frozen=True)
class Finetuning:
    settings: FinetuneSettings
    stated: set[str]
    files: RunFiles
    translations: list[Path]
    holdout: Holdout
    heads: list[Subtask]
    """The first chooses the epoch."""
    scored: list[Subtask]
    """Those of them that the holdout scores."""
    zips: dict[str, Path]
    """The test files to predict, by the names of their zips."""


@dataclass(frozen=True)
class Pretraining:
    settings: PretrainSettings
    files: RunFiles
    holdout: Holdout


@dataclass(frozen=True)
class Projecting:
    english: Path
    options: dict[str, Any]

    def output(self, folder: Path) -> Path:
        return folder / f"{self.options['lang']}-pseudo.txt"


@dataclass(eq=False)
class PlannedRun:
    stage: str
    command: str
    variant: dict[str, Any] = field(default_factory=dict)
    """Its place in the stage's grid."""
    seed: int | None = None
    fold: int | None = None
    needs: list["PlannedRun"] = field(default_factory=list)
    order: Finetuning | Pretraining | Projecting | None = None
    """None for a finished run from outside, which the experiment only reads."""
    folder: Path = Path()
    key: str = ""
    """A digest of all that decides its result."""
    row_key: str = ""
    """The same without its seed and fold."""
    stamps: dict[Path, str] = field(default_factory=dict)
    """Of the files that it reads, as they were when the experiment began."""

    @property
    def is_done(self) -> bool:
        return self.order is None or (self.folder / OUTCOME).is_file()

    @property
    def has_parent(self) -> bool:
        """Whether it starts from the model of an earlier stage."""
        return any(need.command != "project" for need in self.needs)

    @property
    def product(self) -> Path:
        """What later runs build on."""
        if isinstance(self.order, Projecting):
            return self.order.output(self.folder)
        return self.folder / "model"
