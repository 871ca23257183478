"""Run folders and their record, `run.json`. No torch here."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar, TypedDict, TypeVar

from msgspec import Struct

from sparta.errors import InputError
from sparta.runtime.progress import say
from sparta.runtime.records import read_record, write_record
from sparta.runtime.storage import remove, tidy

RUNS = Path("runs")
LABELLING_RUNS = ("finetune", "average", "distil")
"""The kinds whose models are made for predicting."""
Result = TypeVar("Result", bound=Mapping[str, Any])


class InputFile(Struct):
    path: str
    sha256: str


class KernelUse(TypedDict):
    used: bool
    why: str


class Machine(TypedDict, total=False):
    device: str
    precision: str
    precision_reason: str
    kernels: dict[str, KernelUse]
    piece_budget: int


class RunRecord(Struct, omit_defaults=True):
    VERSION: ClassVar[int] = 2
    kind: str
    """The command that made it."""
    status: str
    """running, stopped or finished. A run that was killed stays "running"."""
    started: str
    settings: dict[str, Any]
    """As they train."""
    data: dict[str, list[InputFile]]
    """By role: train, dev and test."""
    versions: dict[str, str | None]
    sample: bool
    encoding: str
    requested: dict[str, Any] = {}
    """What the settings were before they were adapted to the starting model."""
    model_stamp: str | None = None
    """Of the starting model."""
    machine: Machine | None = None
    articles: int = 0
    dev_loss_before: float | None = None
    """These two are for pre-training."""
    seeds: list[int] = []
    """Those of an average's members."""
    teachers: list[str] = []
    """Those of a student."""
    finished: str | None = None
    result: dict[str, Any] = {}

    @staticmethod
    def migrated(stored: dict[str, Any], version: int) -> dict[str, Any]:
        """In version 1 the seed also chose the dev set, heads were fresh and case was kept."""
        stored["settings"] |= {"split_seed": stored["settings"]["seed"], "keep_heads": False}
        stored["settings"] |= {"restore_case": False, "recase": 0.0}
        requested: dict[str, Any] = {"split_seed": 1, "keep_heads": True, "restore_case": True}
        if stored["settings"].get("decoding") == "spans":  # It followed the default recipe.
            requested |= {"recase": 0.3, "native_context": True}
        if stored["settings"]["subtasks"] == [4]:  # The default was written out.
            requested["subtasks"] = []
        return stored | {"requested": requested}


@dataclass
class Run:
    folder: Path
    record: RunRecord

    @property
    def is_finished(self) -> bool:
        return self.record.status == "finished"

    @property
    def result(self) -> dict[str, Any]:
        return {"run": str(self.folder), **self.record.result}

    def files(self, role: str) -> list[Path]:
        return [Path(file.path) for file in self.record.data.get(role, [])]

    def save(self) -> None:
        write_record(self.folder / "run.json", self.record)

    def finish(self, result: Result) -> Result:
        self.record.status, self.record.finished = "finished", now()
        # A run may be moved, so its own folder is not stored.
        self.record.result = {name: value for name, value in result.items() if name != "run"}
        self.save()
        remove(self.folder / "state.safetensors")
        tidy(self.folder)
        return result


def find_run(folder: Path) -> Run | None:
    record = read_record(folder / "run.json", RunRecord)
    return Run(folder, record) if record else None


def read_run(folder: str | Path) -> Run:
    if not (run := find_run(Path(folder))):
        raise InputError(f"{folder} is not a run: it has no run.json.")
    return run


def run_of(model: str | Path) -> Run | None:
    """The run that a local model belongs to: RUN, RUN/model or RUN/epochs/N."""
    path = Path(model).expanduser()
    path = path.parent if path.parent.name == "epochs" else path
    return find_run(path) or (find_run(path.parent) if path.name in ("model", "epochs") else None)


def all_runs(*kinds: str) -> list[Run]:
    """The runs of these kinds directly under runs/, newest first."""
    runs = []
    for path in RUNS.glob("*/run.json"):
        try:
            runs.append(read_run(path.parent))
        except InputError as problem:
            say(f"Skipping a run: {problem}")
    runs = [run for run in runs if run.record.kind in kinds]
    return sorted(runs, key=lambda run: run.record.finished or run.record.started, reverse=True)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
