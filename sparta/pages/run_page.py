"""`sparta report`: a page of a run's curves, dev scores and dev errors."""

import math
from pathlib import Path
from typing import TypedDict

import numpy as np

from sparta.errors import InputError
from sparta.formats.json_lines import Object, json_lines
from sparta.formats.lines import numbered_lines
from sparta.formats.table_writers import as_text
from sparta.models.runs import Run, RunRecord, read_run
from sparta.pages.analysis import analyse
from sparta.pages.charts import Chart, calibration_curve, dev_curve, training_curve
from sparta.pages.errors_page import error_sections
from sparta.pages.rendering import render, write_page
from sparta.training.dev_scores import read_dev_predictions


class RunReport(TypedDict):
    run: str
    page: str
    f1: dict[str, float]
    errors: dict[str, int]
    """By kind, for the subtask that chose the epoch."""


def report(run: str | Path, out: str | Path | None = None) -> RunReport:
    """Write the page, by default as `report.html` in the run's folder, and return its figures."""
    found = read_run(run)
    page = Path(out or run)
    if page.is_dir() or not page.suffix:
        page /= "report.html"
    metrics, pairs = _metrics(found.folder / "metrics.jsonl"), read_dev_predictions(found.folder)
    epochs = {r["epoch"]: r for r in metrics if r.get("dev_loss") is not None and "epoch" in r}
    best, analyses = _best_epoch(found, epochs), analyse(pairs)
    calibration = found.result.get("calibration") or {}
    html = render(
        "run.html",
        description=_description(found.record),
        notes=_notes(found, has_scores=bool(analyses)),
        is_finished=found.is_finished,
        steps=max((row["step"] for row in metrics), default=0),
        epochs=epochs,
        best=best,
        charts=_charts(metrics, epochs, best, found.is_finished),
        calibration=[calibration_curve(name, own) for name, own in calibration.items()],
        settings={name: as_text(value) for name, value in found.record.settings.items()},
        **error_sections(analyses, [found.folder.resolve().name], len(pairs)),
    )
    write_page(page, html, "run", "a run's report")
    return RunReport(
        run=str(found.folder),
        page=str(page),
        f1={analysis.name: analysis.scores[0]["f1"] for analysis in analyses},
        errors=analyses[0].mistakes() if analyses else {},
    )


def _metrics(path: Path) -> list[Object]:
    # A run that is still going, or was killed, can end in half a line.
    lines = (
        [pair for pair in numbered_lines(path) if pair[1].endswith("\n")] if path.exists() else []
    )
    rows = list(json_lines(lines))
    for number, _, fault in rows:
        if fault:
            raise InputError(f"{path}, line {number} is damaged. Copy the run again.")
    return [row.fields for row in rows]


def _best_epoch(run: Run, epochs: dict[int, Object]) -> int | None:
    if not epochs:
        return None
    so_far = max(epochs, key=lambda e: (epochs[e].get("dev_f1") or 0, -epochs[e]["dev_loss"]))
    return run.result.get("best_epoch") or so_far


def _charts(
    metrics: list[Object], epochs: dict[int, Object], best: int | None, is_finished: bool
) -> list[Chart]:
    charts = []
    for key, title in (("dev_f1", "Dev F1"), ("dev_loss", "Dev loss")):
        if series := _series(list(epochs.values()), "epoch", key):
            charts.append(dev_curve(title, series, best, rises=key == "dev_f1"))
    ends = [0, *{row.get("epoch"): row["step"] for row in metrics}.values()]
    if len(ends) > 2 and not is_finished:
        # The last epoch is under way, and will be about as long as the one before it.
        ends[-1] = max(ends[-1], 2 * ends[-2] - ends[-3])
    for key, title in (("loss", "Training loss"), ("learning_rate", "Learning rate")):
        if not (series := _series(metrics, "step", key)):
            continue
        if len(ends) > 2:
            steps, values = zip(*series, strict=True)
            series = list(zip(np.interp(steps, ends, range(len(ends))), values, strict=True))
        charts.append(training_curve(title, series, "epoch" if len(ends) > 2 else "step"))
    return charts


def _series(metrics: list[Object], by: str, key: str) -> list[tuple[float, float]]:
    # A step that a resumed run repeated counts once, with its later value.
    values = {row[by]: row[key] for row in metrics if row.get(key) is not None}
    return sorted((place, value) for place, value in values.items() if math.isfinite(value))


def _description(record: RunRecord) -> str:
    settings = record.settings
    named = [name for name in ("model", "loss", "epochs", "seed") if settings.get(name) is not None]
    return " · ".join(f"{name} {settings[name]}" for name in named)


def _notes(run: Run, has_scores: bool) -> list[str]:
    notes = []
    if not run.is_finished:
        notes.append("This run has not finished. The page shows it as far as it got.")
    if run.record.sample:
        notes.append("This run used the bundled fictional sample, so its scores say little.")
    if has_scores:
        return notes
    if run.result.get("dev_f1", 0) is None:
        notes.append(
            "This run trained on all its data and kept its last epoch, so it has no dev scores. "
            "To score it on other labelled files, use sparta evaluate."
        )
    else:
        notes.append("This run has no dev predictions, so there are no scores or errors to show.")
    return notes
