"""`runs`: which runs there are, which is best, and how they differ. No torch here."""

import math
from collections import defaultdict
from pathlib import Path
from typing import Any, Literal, TypedDict

from sparta.errors import InputError
from sparta.evaluation.counts import Scores
from sparta.experiments.differences import Differences, differences_of, settings_of
from sparta.experiments.folders import PLACE, RunPlace
from sparta.experiments.outcomes import OUTCOME, RunSummary, dev_set_of, read_outcome, summary_of
from sparta.experiments.rescoring import Rescorer
from sparta.models.runs import LABELLING_RUNS, RUNS, Run, read_run
from sparta.runtime.liveness import is_claimed
from sparta.runtime.paths import Paths, existing, files_under
from sparta.runtime.progress import say
from sparta.runtime.records import read_record
from sparta.training.recipes import MACHINE_SETTINGS

# With the files, these decide which pieces a pre-training run's dev loss is taken on.
_MASKING = ("model", "dev_share", "split_seed", "mask_share", "max_length")
_WITHIN_A_ROW = {"seed", "split_seed", "fold", *MACHINE_SETTINGS}


class ListedRun(TypedDict):
    run: str
    command: str
    status: Literal["finished", "running", "stopped", "killed"]
    has_model: bool
    train: list[str]
    sample: bool
    members: list[str]
    encoder: str
    subtask: int | None
    """The one that `dev_f1` scores."""
    dev_f1: float | None
    dev_loss: float | None
    group: int | None
    """Runs of one group were scored on the same documents. None without a score."""
    started: str
    seconds: float | None


class UnreadableRun(TypedDict):
    run: str
    problem: str


class HoldoutScore(TypedDict):
    subtask: int
    lang: str
    scores: Scores


class Listing(TypedDict):
    runs: list[ListedRun]
    unreadable: list[UnreadableRun]
    differences: Differences | None
    """Where two or more runs were asked for."""
    settings: dict[str, Any] | None
    """Where one was."""
    holdout: list[HoldoutScore]
    """Where that one belongs to an experiment."""


def runs(folders: Paths = None, *more: str | Path) -> Listing:
    """The named runs, the runs inside the named folders, or all under runs/.

    They come in groups that share a dev set, each with its best run first.
    """
    named = existing([*existing(folders), *more])
    found = {run.resolve(): run for folder in named or [RUNS] for run in _runs_in(folder, named)}
    listing = Listing(runs=[], unreadable=[], differences=None, settings=None, holdout=[])
    groups: dict[str | None, list[ListedRun]] = defaultdict(list)
    records: dict[str, Run] = {}
    for folder in found.values():
        try:
            run, is_live = _read(folder)
            summary = summary_of(run.record.result, folder)
        except (InputError, OSError) as problem:
            listing["unreadable"].append({"run": str(folder), "problem": str(problem)})
        else:
            records[str(folder)], listed = run, _listed(run, summary, is_live)
            groups[None if _score(listed) is None else _dev_set(run, summary)].append(listed)

    unscored = sorted(groups.pop(None, []), key=lambda run: run["started"], reverse=True)
    for number, group in enumerate(sorted(groups.values(), key=_precedence, reverse=True), 1):
        for listed in sorted(group, key=lambda run: _score(run) or 0, reverse=True):
            listed["group"] = number
            listing["runs"].append(listed)
    listing["runs"] += unscored
    if named and len(records) > 1:
        listing["differences"] = differences_of([records[one["run"]] for one in listing["runs"]])
    elif named and records:
        (run,) = records.values()
        listing["settings"], listing["holdout"] = settings_of(run), _holdout(run.folder)
    return listing


def models_of(path: str | Path) -> list[Path]:
    """The finished runs that have a model in an experiment's row, a run of folds or a plain run.

    What holds no run, such as a model's own folder or a name on the hub, comes back as it is.
    """
    path = Path(path).expanduser()
    found = list(map(read_run, _runs_in(path, named=[])))
    if not found:
        return [path]
    if not _is_one_row(found):
        example = found[0].folder.parent if found[0].folder.parent != path else found[0].folder
        raise InputError(
            f"{path} holds runs with different settings. Name one row or run, such as {example}."
        )
    members = [one for run in found for one in map(read_run, _folds(run))] or found
    models = [run.folder for run in members if run.is_finished and _has_model(run)]
    causes = [
        f"{run.folder} {'no longer has its weights' if run.is_finished else 'has not finished'}"
        for run in members
        if run.folder not in models
    ]
    if not models:
        raise InputError(f"There is no model to use: {causes[0]}. Train it, or name another run.")
    for cause in causes:
        say(f"Passing over a run: {cause}.")
    return models


def _holdout(run: Path) -> list[HoldoutScore]:
    if not (run / OUTCOME).is_file():
        return []
    return [
        HoldoutScore(subtask=subtask.number, lang=lang, scores=counts.scores())
        for subtask, by_language in Rescorer().counts({run: read_outcome(run)}).items()
        for lang, counts in by_language.items()
    ]


def _runs_in(folder: Path, named: list[Path]) -> list[Path]:
    found = [path for path in files_under(folder, sealed_by=["run.json"]) if path.is_dir()]
    if named and not found:
        raise InputError(f"{folder} is not a run and holds none. `sparta runs` lists them all.")
    return found


def _is_one_row(found: list[Run]) -> bool:
    places = (read_record(run.folder / PLACE, RunPlace) for run in found)
    if rows := {place and place.row for place in places} - {None}:
        return len(rows) == 1 and all((run.folder / PLACE).is_file() for run in found)
    return differences_of(found).keys() <= _WITHIN_A_ROW


def _folds(run: Run) -> list[Path]:
    has_folds = run.record.settings.get("folds") and not run.record.settings.get("fold")
    records = run.folder.glob("fold-*/run.json") if has_folds else ()
    return sorted((path.parent for path in records), key=lambda fold: (len(fold.name), fold.name))


def _has_model(run: Run) -> bool:
    return (run.folder / "model").is_dir()


def _read(folder: Path) -> tuple[Run, bool]:
    """The run, and whether a process is at work on it."""
    run = read_run(folder)
    if run.is_finished or is_claimed(folder):
        return run, not run.is_finished
    # It may have ended since it was read.
    return read_run(folder), False


def _listed(run: Run, summary: RunSummary, is_live: bool) -> ListedRun:
    record, is_stopped = run.record, run.record.status == "stopped"
    ended: Literal["stopped", "killed"] = "stopped" if is_stopped else "killed"
    return ListedRun(
        run=str(run.folder),
        command=record.kind,
        status="finished" if run.is_finished else "running" if is_live else ended,
        has_model=_has_model(run) or any((fold / "model").is_dir() for fold in _folds(run)),
        train=list(map(str, run.files("train"))),
        sample=record.sample,
        members=summary.members,
        encoder=str(record.settings.get("model", "")),
        subtask=summary.main.number if summary.main else None,
        dev_f1=_finite(summary.dev_f1),
        dev_loss=_finite(summary.dev_loss),
        group=None,
        started=record.started,
        seconds=_finite(summary.seconds),
    )


def _finite(number: float | None) -> float | None:
    return number if number is not None and math.isfinite(number) else None


def _score(run: ListedRun) -> float | None:
    """Higher is better."""
    return run["dev_loss"] and -run["dev_loss"] if run["command"] == "pretrain" else run["dev_f1"]


def _dev_set(run: Run, summary: RunSummary) -> str:
    if run.record.kind != "pretrain":
        return f"{summary.main} {dev_set_of(run.folder, summary) or run.folder}"
    files = run.record.data.get("dev") or run.record.data.get("train", [])
    return repr([[file.sha256 for file in files], *map(settings_of(run).get, _MASKING)])


def _precedence(group: list[ListedRun]) -> tuple[bool, bool, int, str]:
    """Real data before the sample, fine-tuning before what prepares it, then the most runs."""
    is_final = any(run["command"] in LABELLING_RUNS for run in group)
    is_real = not all(run["sample"] for run in group)
    return is_real, is_final, len(group), max(run["started"] for run in group)
