"""Scoring the predictions that runs stored for their holdout. No torch here."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.evaluation.counts import Counts
from sparta.experiments.outcomes import Outcome
from sparta.formats.reading import read
from sparta.models.runs import read_run
from sparta.runtime.stamps import stamp
from sparta.subtasks import Subtask, numbered

HoldoutCounts = dict[Subtask, dict[str, Counts]]
"""By subtask and language."""


class Rescorer:
    def __init__(self) -> None:
        self._gold: dict[str, list[Document]] = {}  # By stamp, since all runs have the same.

    def counts(self, folds: Mapping[Path, Outcome]) -> HoldoutCounts:
        """Of one run, or pooled over the folds of one seed."""
        parts = defaultdict(list)
        for run, outcome in folds.items():
            for file in outcome.holdout:
                parts[file.subtask, file.lang].append(self._read(run, file.name))
        found: HoldoutCounts = defaultdict(dict)
        for (number, lang), own in parts.items():
            gold = [document for key, _ in own for document in self._gold[key]]
            counts = numbered(number).counts(gold, [d for _, given in own for d in given])
            if len({key for key, _ in own}) == 1:
                # Every fold predicts the same English documents. They stay one line of counts
                # each, or a test would take them for more evidence than they are.
                by_fold = counts.table.reshape(
                    len(own), len(gold) // len(own), *counts.table.shape[1:]
                )
                counts = replace(counts, table=by_fold.sum(0))
            found[numbered(number)][lang] = counts
        return dict(found)

    def _read(self, run: Path, name: str) -> tuple[str, list[Document]]:
        gold, given = run / "data" / name, run / "predictions" / name
        try:
            encoding = read_run(run).record.encoding
            if (key := stamp(gold)) not in self._gold:
                self._gold[key] = read(gold, encoding)
            predicted = read(given, encoding)
            if [d.words for d in predicted] != [d.words for d in self._gold[key]]:
                raise InputError(f"{given} does not have the documents of {gold}.")
        except (InputError, OSError) as problem:
            raise InputError(
                f"The holdout of {run} cannot be scored ({problem}). Restore the file, or delete "
                "that folder to train the run again."
            ) from None
        return key, predicted
