"""What a finished run came to. No torch here."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import msgspec
from msgspec import Struct

from sparta.errors import InputError
from sparta.evaluation.counts import Scores
from sparta.evaluation.identity import gold_stamp
from sparta.runtime.records import parse_record, typed
from sparta.subtasks import SPANS, SUBTASKS, Subtask
from sparta.training.dev_scores import read_dev_predictions

OUTCOME = "outcome.json"
NO_LANGUAGE = "holdout"
"""Stands for the language of held-out documents that name none."""


class RunSummary(Struct, omit_defaults=True):
    """The part of any command's result that lists and tables show."""

    dev_f1: float | None = None
    dev_loss: float | None = None
    dev_scores: dict[str, Scores] = {}
    dev_stamp: str | None = None
    seconds: float | None = None
    subtasks: list[int] = []
    predicts_only_o: bool = False
    members: list[str] = []
    """The runs that an average was made of."""

    def dev_of(self, subtask: Subtask) -> Scores | None:
        return self.dev_scores.get(f"{subtask.name}s")

    @property
    def main(self) -> Subtask | None:
        """The subtask that `dev_f1` scores, or else the first that the model answers."""
        answered = (subtask for subtask in SUBTASKS if subtask.number in self.subtasks)
        return next(filter(self.dev_of, SUBTASKS), None) or next(answered, None)


class HoldoutFile(Struct):
    """A run has the gold under `data/` and its predictions under `predictions/`."""

    subtask: int
    lang: str
    name: str


class Outcome(Struct):
    VERSION: ClassVar[int] = 2
    summary: RunSummary = msgspec.field(default_factory=RunSummary)
    holdout: list[HoldoutFile] = []
    zips: list[str] = []

    @staticmethod
    def migrated(stored: dict[str, Any], version: int) -> dict[str, Any]:
        """Version 1 was the command's result, with counts of spans for each language."""
        names = {lang: f"{lang}-holdout.txt" for lang in stored.get("holdout", ())}
        holdout = [
            {"subtask": SPANS.number, "lang": lang, "name": name.removeprefix(f"{NO_LANGUAGE}-")}
            for lang, name in names.items()
        ]
        return {"summary": stored, "holdout": holdout, "zips": stored.get("zips", [])}


def read_outcome(run: Path) -> Outcome:
    try:
        stored = {"version": 1} | json.loads((run / OUTCOME).read_bytes())
    except (ValueError, TypeError):
        raise InputError(f"{run / OUTCOME} is damaged. Delete its folder.") from None
    return parse_record(json.dumps(stored), Outcome, run / OUTCOME)


def summary_of(result: Mapping[str, Any], run: Path) -> RunSummary:
    return typed(result, RunSummary, run / "run.json")


def dev_set_of(run: Path, summary: RunSummary) -> str | None:
    """Equal for runs whose `dev_f1` is of the same documents. None if that cannot be told."""
    if summary.dev_stamp or not summary.main:
        return summary.dev_stamp
    try:
        gold = [gold for gold, _ in read_dev_predictions(run) if summary.main.is_labelled(gold)]
    except (InputError, OSError, LookupError, TypeError):
        return None
    return gold_stamp(gold) if gold else None
