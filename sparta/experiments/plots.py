"""F1 against the amount of training data."""

from collections import defaultdict
from itertools import cycle
from pathlib import Path
from typing import Any

from sparta.experiments.differences import shown
from sparta.experiments.outcomes import NO_LANGUAGE
from sparta.experiments.rows import DEV, ResultRow, columns_of
from sparta.languages import NAMES
from sparta.runtime.storage import atomic_path
from sparta.subtasks import SPANS

_AMOUNTS = {
    "span_share": "Training documents with span labels (%)",
    "span_count": "Training documents with span labels",
}
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#000000", "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9")
_HEADINGS = {DEV: "Dev F1", NO_LANGUAGE: "Holdout F1"}


def write_plots(rows: list[ResultRow], title: str, out: Path) -> list[Path]:
    """A PNG and a PDF for each measure of the amount that the grid varies."""
    written = []
    rows = [row for row in rows if row["subtask"] == SPANS.number and row["chosen"]]
    for amount in _AMOUNTS:
        own = [row for row in rows if row["scores"] and amount in row["variant"]]
        targets = [out / f"f1-by-{amount.replace('_', '-')}.{kind}" for kind in ("png", "pdf")]
        for target in targets:
            target.unlink(missing_ok=True)
        if own:
            _draw(own, amount, title, targets)
            written += targets
    return written


def _draw(rows: list[ResultRow], amount: str, title: str, targets: list[Path]) -> None:
    from matplotlib.figure import Figure

    scale = 100 if amount == "span_share" else 1
    series = defaultdict(list)
    for row in rows:
        rest = [
            f"{name} {shown(value)}" for name, value in row["variant"].items() if name != amount
        ]
        series[", ".join([row["stage"], *rest])].append(row)
    columns = [name for name in columns_of(rows) if name != DEV] or [DEV]
    figure = Figure(figsize=(2.5 + 4.5 * len(columns), 4.2), layout="constrained")
    panels = figure.subplots(1, len(columns), sharey=True, squeeze=False)[0]
    ticks = sorted({row["variant"][amount] * scale for row in rows})
    for panel, column in zip(panels, columns, strict=True):
        lines: list[Any] = []
        for own, colour, marker in zip(series.values(), cycle(_COLOURS), cycle("os^Dv")):
            # Each series stands a little aside, so that no error bar hides another.
            aside = (len(lines) - (len(series) - 1) / 2) * 0.03 / len(series)
            own = sorted(
                (r for r in own if column in r["scores"]), key=lambda r: r["variant"][amount]
            )
            scores = [row["scores"][column] for row in own]
            places = [row["variant"][amount] * scale for row in own]
            if amount == "span_count":
                places = [place * (ticks[-1] / ticks[0]) ** aside for place in places]
            else:
                places = [place + (ticks[-1] - ticks[0]) * aside for place in places]
            means, spreads = [s["mean"] for s in scores], [s["std"] or 0 for s in scores]
            lines.append(
                panel.errorbar(places, means, spreads, color=colour, marker=marker, capsize=3)
            )
        if amount == "span_count":
            panel.set_xscale("log")
            panel.minorticks_off()
        panel.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        panel.set_xlabel(_AMOUNTS[amount])
        panel.set_ylabel(_HEADINGS.get(column) or f"{NAMES.get(column, column).title()} holdout F1")
        panel.grid(axis="y", alpha=0.3)
        panel.spines[["top", "right"]].set_visible(False)
    names = [name.replace("$", r"\$") for name in series]
    figure.legend(lines, names, loc="outside right center", frameon=False, title="Mean ± s.d.")
    figure.suptitle(title, parse_math=False, wrap=True)
    for target in targets:
        with atomic_path(target) as draft:
            figure.savefig(draft, format=target.suffix[1:], dpi=150)
