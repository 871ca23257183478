"""`sparta report`: a page of a run's curves, dev scores and dev errors."""

import math
from collections import Counter
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.formats.json_lines import Object, json_lines
from sparta.formats.lines import numbered_lines
from sparta.formats.table_writers import as_text
from sparta.highlighting import colour_of
from sparta.models.runs import RunRecord, read_run
from sparta.pages.charts import Chart
from sparta.pages.dev_analysis import DevAnalysis
from sparta.pages.rendering import render
from sparta.pages.span_errors import KINDS
from sparta.runtime.storage import atomic_path
from sparta.training.dev_scores import read_dev_predictions

_CURVES = {
    "loss": "Training loss",
    "dev_loss": "Dev loss",
    "dev_f1": "Dev F1",
    "learning_rate": "Learning rate",
}
_CLASS_KINDS = {
    "missed": "A protest in gold only.",
    "spurious": "A protest in the prediction only.",
}
_SIGNATURE = b'<meta name="generator" content="sparta run report">'


def report(run: str | Path, out: str | Path | None = None) -> dict[str, Any]:
    """Write the page, by default as `report.html` in the run's folder, and return its figures."""
    run = Path(run)
    record = read_run(run).record
    page = _page_path(run, out)
    metrics, documents = _metrics(run / "metrics.jsonl"), read_dev_predictions(run)
    dev = DevAnalysis(documents)
    kinds = KINDS if dev.labels else _CLASS_KINDS
    html = render(
        "run.html",
        name=run.resolve().name,
        description=_description(record),
        notes=_notes(record, dev),
        steps=max((row["step"] for row in metrics), default=0),
        documents=len(documents),
        charts=[Chart(title, s) for key, title in _CURVES.items() if (s := _series(metrics, key))],
        levels=dev.levels,
        settings={name: as_text(value) for name, value in record.settings.items()},
        data={
            "labels": {label: {"colour": colour_of(label)} for label in dev.labels},
            "kinds": kinds,
            "passages": dev.passages,
            "errors": dev.errors,
        },
    )
    with atomic_path(page) as draft:
        draft.write_bytes(html)
    counts = Counter(error["kind"] for error in dev.errors)
    return {
        "run": str(run),
        "page": str(page),
        "f1": {level["name"]: level["scores"]["f1"] for level in dev.levels},
        "errors": {kind: counts[kind] for kind in kinds} if dev.levels else {},
    }


def _page_path(run: Path, out: str | Path | None) -> Path:
    page = Path(out or run)
    if page.is_dir() or not page.suffix:
        page /= "report.html"
    if page.exists():
        with page.open("rb") as file:
            if _SIGNATURE not in file.read(1_000):
                raise InputError(f"{page} exists and is not a run's report. Choose another --out.")
    return page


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


def _series(metrics: list[Object], key: str) -> list[tuple[float, float]]:
    # A step that a resumed run repeated counts once, with its later value.
    values = {row["step"]: row[key] for row in metrics if row.get(key) is not None}
    return sorted((step, value) for step, value in values.items() if math.isfinite(value))


def _description(record: RunRecord) -> str:
    settings = record.settings
    named = [name for name in ("model", "loss", "epochs", "seed") if settings.get(name) is not None]
    return " · ".join(f"{name} {settings[name]}" for name in named)


def _notes(record: RunRecord, dev: DevAnalysis) -> list[str]:
    notes = []
    if record.status != "finished":
        notes.append("This run has not finished. The page shows it as far as it got.")
    if record.sample:
        notes.append("This run used the bundled fictional sample, so its scores say little.")
    if not dev.levels:
        notes.append("This run has no dev predictions, so there are no scores or errors to show.")
    return notes
