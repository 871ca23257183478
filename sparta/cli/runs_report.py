"""A list of runs as text for a terminal."""

from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

from sparta.experiments.differences import Differences, shown
from sparta.experiments.listing import ListedRun, Listing
from sparta.models.runs import RUNS
from sparta.runtime.text_tables import text_table

_MOST_RUNS_SIDE_BY_SIDE = 4


def describe_listing(listing: Listing) -> str:
    groups = [list(group) for _, group in groupby(listing["runs"], lambda run: run["group"])]
    parts = list(map(_group, groups))
    if sum(group[0]["group"] is not None for group in groups) > 1:
        parts.append("Each group has its own dev set, so compare scores only within a group.")
    if listing["differences"]:
        table = _differences(listing["differences"], [run["run"] for run in listing["runs"]])
        parts.append(f"What differs:\n{table}")
    elif listing["differences"] is not None:
        parts.append("These runs have the same settings and data.")
    if listing["holdout"]:
        rows = [["holdout", "language", "precision", "recall", "F1"]]
        for one in listing["holdout"]:
            figures = (f"{one['scores'][k]:.2f}" for k in ("precision", "recall", "f1"))
            rows.append([f"subtask {one['subtask']}", one["lang"], *figures])
        parts.append(text_table(rows, names=2))
    if listing["settings"]:
        rows = [[name, _value(value)] for name, value in listing["settings"].items()]
        parts.append(text_table([["setting", "value"], *rows], names=2))
    if listing["unreadable"]:
        parts.append("\n".join(f"Unreadable: {run['problem']}" for run in listing["unreadable"]))
    return "\n\n".join(parts) or f"There is no run under {RUNS}/."


def _group(runs: list[ListedRun]) -> str:
    first = runs[0]
    scores: list[list[str]]
    if first["group"] is None:
        title, heading, scores = "Without a dev score", [], [[] for _ in runs]
    elif first["command"] == "pretrain":
        title, heading = f"Group {first['group']}: pre-training", ["dev loss"]
        scores = [[f"{run['dev_loss']:.4f}"] for run in runs]
    else:
        title, heading = f"Group {first['group']}: subtask {first['subtask']}", ["dev F1"]
        scores = [[f"{run['dev_f1']:.2f}"] for run in runs]
    rows = [["run", "status", "data", "encoder", *heading, "time", "started"]]
    for run, score in zip(runs, scores, strict=True):
        is_emptied = run["status"] == "finished" and not run["has_model"]
        status = run["status"] + ", no weights" * is_emptied
        times = [_duration(run["seconds"]), _local_time(run["started"])]
        rows.append([run["run"], status, _data(run), _encoder(run["encoder"]), *score, *times])
    return f"{title}\n{text_table(rows, names=4)}"


def _data(run: ListedRun) -> str:
    first, *others = run["train"] or [""]
    text = Path(first).name + f" +{len(others)}" * bool(others)
    text = f"mean of {len(run['members'])} runs" if run["members"] else text
    return text + " (sample)" * run["sample"]


def _encoder(name: str) -> str:
    """A hub model without its owner, and a local one by its path from here or by its folder."""
    path = Path(name).parent if Path(name).name == "model" else Path(name)
    is_near = path.absolute().is_relative_to(Path.cwd()) and path.exists()
    return str(path.absolute().relative_to(Path.cwd())) if is_near else path.name


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _local_time(stored: str) -> str:
    try:
        return f"{datetime.fromisoformat(stored).astimezone():%Y-%m-%d %H:%M}"
    except ValueError:
        return stored


def _differences(differences: Differences, runs: list[str]) -> str:
    rows = [["", *runs]]
    for name, values in differences.items():
        rows.append([name, *(_value(values[run]) if run in values else "" for run in runs)])
    if len(runs) > _MOST_RUNS_SIDE_BY_SIDE:
        rows = list(map(list, zip(*rows, strict=True)))
    return text_table(rows, names=len(rows[0]))


def _value(value: Any) -> str:
    if value is None or value == []:
        return "none"
    if isinstance(value, list):
        return ", ".join(map(shown, value))
    return f"{value:.6g}" if isinstance(value, float) else shown(value)
