"""What `experiment` returns, and the files that show it. No torch here."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict

from sparta.experiments.orders import Finetuning, PlannedRun
from sparta.experiments.plots import write_plots
from sparta.experiments.printing import latex, markdown, spreadsheet
from sparta.experiments.rows import Outcomes, ResultRow, rows_of
from sparta.experiments.stages import Experiment
from sparta.experiments.tables import tables_of
from sparta.runtime.storage import write_text

Progress = Literal["new", "started", "finished", "failed"]
_BY_LABEL = "results-by-label.csv"


class ExperimentRun(TypedDict):
    run: str
    status: Progress
    command: str
    stage: str
    variant: dict[str, Any]
    seed: int | None
    fold: int | None
    dev_f1: float | None
    holdout: list[str]
    """Its files of predictions."""
    zips: list[str]
    error: str | None
    has_model: bool


class ExperimentResult(TypedDict):
    """A dry run has only the first three."""

    experiment: str
    out: str
    runs: list[ExperimentRun]
    failed: NotRequired[list[ExperimentRun]]
    sample: NotRequired[bool]
    rows: NotRequired[list[ResultRow]]
    table: NotRequired[str]
    files: NotRequired[list[str]]


def listed(
    run: PlannedRun, status: Progress, outcomes: Outcomes, error: str | None = None
) -> ExperimentRun:
    outcome = outcomes.get(run)
    return ExperimentRun(
        run=str(run.folder),
        status=status,
        command=run.command,
        stage=run.stage,
        variant=run.variant,
        seed=run.seed,
        fold=run.fold,
        dev_f1=outcome.summary.dev_f1 if outcome else None,
        holdout=[str(run.folder / "predictions" / f.name) for f in outcome.holdout]
        if outcome
        else [],
        zips=outcome.zips if outcome else [],
        error=error,
        has_model=(run.folder / "model").is_dir(),
    )


def add_tables(
    result: ExperimentResult,
    grid: Experiment,
    runs: list[PlannedRun],
    outcomes: Outcomes,
    overrides: Mapping[str, Any],
) -> None:
    """Write the tables and plots, and put them into the result."""
    rows, folder = rows_of(grid.stages, runs, outcomes), Path(result["out"])
    is_sample = any(isinstance(run.order, Finetuning) and run.order.files.is_sample for run in runs)
    title, tables = grid.values.get("title", grid.name), list(tables_of(grid, rows, is_sample))
    changed = [
        f"{k} = {json.dumps(v, default=str)}" for k, v in overrides.items() if k != "by_label"
    ]
    note = f"Run with {', '.join(changed)}." if changed else ""
    texts = {
        "results.md": markdown(tables, title, note),
        "results.tex": latex(tables, note),
        "results.csv": spreadsheet(rows),
    }
    # Once it is there it is kept up to date, or it would show the figures of an earlier grid.
    if grid.values.get("by_label") or (folder / _BY_LABEL).exists():
        texts[_BY_LABEL] = spreadsheet(rows, by_label=True)
    for name, text in texts.items():
        write_text(folder / name, text)
    plots = write_plots(rows, f"{title} (fictional sample)" if is_sample else title, folder)
    result["sample"], result["rows"], result["table"] = is_sample, rows, texts["results.md"]
    result["files"] = [str(path) for path in (*(folder / name for name in texts), *plots)]
