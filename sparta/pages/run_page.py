"""`sparta report`: a page of a run's curves, dev scores and dev errors."""

import json
import math
from collections import Counter
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.extraction.tables import as_text
from sparta.pages.charts import Chart
from sparta.pages.dev_analysis import DevAnalysis
from sparta.pages.highlighting import colour_of
from sparta.pages.rendering import render
from sparta.pages.span_errors import KINDS
from sparta.storage import atomic_path
from sparta.training.runs import read_run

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
    metrics, documents = _rows(run / "metrics.jsonl"), _rows(run / "dev-predictions.jsonl")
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
        settings={name: as_text(value) for name, value in record["settings"].items()},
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


def _rows(path: Path) -> list[dict[str, Any]]:
    rows = []
    for number, line in enumerate(path.read_bytes().splitlines(True) if path.exists() else (), 1):
        try:
            rows.append(json.loads(line))
        except ValueError:
            # A run that is still going, or was killed, can end in half a line.
            if line.strip() and line.endswith(b"\n"):
                raise InputError(f"{path}, line {number} is damaged. Copy the run again.") from None
    return rows


def _series(metrics: list[dict[str, Any]], key: str) -> list[tuple[float, float]]:
    # A step that a resumed run repeated counts once, with its later value.
    values = {row["step"]: row[key] for row in metrics if row.get(key) is not None}
    return sorted((step, value) for step, value in values.items() if math.isfinite(value))


def _description(record: dict[str, Any]) -> str:
    settings = record["settings"]
    named = [name for name in ("model", "loss", "epochs", "seed") if settings.get(name) is not None]
    return " · ".join(f"{name} {settings[name]}" for name in named)


def _notes(record: dict[str, Any], dev: DevAnalysis) -> list[str]:
    notes = []
    if record["status"] != "finished":
        notes.append("This run has not finished. The page shows it as far as it got.")
    if record.get("sample"):
        notes.append("This run used the bundled fictional sample, so its scores say little.")
    if not dev.levels:
        notes.append("This run has no dev predictions, so there are no scores or errors to show.")
    return notes
