"""Means and standard deviations over seeds, as Markdown, LaTeX and CSV. No torch here."""

import csv
import io
import re
from collections import Counter, defaultdict
from statistics import fmean, stdev
from typing import Any

from sparta.experiments.differences import shown
from sparta.experiments.orders import PlannedRun
from sparta.experiments.stages import Experiment
from sparta.formats.table_writers import csv_cell
from sparta.languages import NAMES
from sparta.runtime.text_tables import text_table

Row = dict[str, Any]
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
_LATEX |= {"†": r"\dag{}"}


def rows_of(
    experiment: Experiment, runs: list[PlannedRun], outcomes: dict[PlannedRun, Row]
) -> list[Row]:
    """One row for each point of each fine-tuning stage's grid."""
    rows = []
    for stage in experiment.stages:
        points: dict[str, list[PlannedRun]] = defaultdict(list)
        for run in runs:
            if run.stage == stage.name and stage.command == "finetune":
                points[repr(run.variant)].append(run)
        rivals: dict[str, list[Row]] = defaultdict(list)
        for group in points.values():
            rows.append(row := _row(group, outcomes))
            chosen = stage.values.get("choose", ())
            rivals[repr([v for k, v in row["variant"].items() if k not in chosen])].append(row)
        for same in rivals.values():
            # By dev F1 alone: choosing by the holdout would flatter the holdout score.
            best = max(same, key=lambda r: (r["seeds"], r["scores"].get("dev", {}).get("mean", 0)))
            best["chosen"] = True
    return rows


def _row(runs: list[PlannedRun], outcomes: dict[PlannedRun, Row]) -> Row:
    by_seed = defaultdict(list)
    for run in runs:
        by_seed[run.seed].append(outcomes.get(run))
    # With a fold missing, a seed would be scored on other documents than the rest.
    whole: list[list[Any]] = [folds for folds in by_seed.values() if None not in folds]
    values = defaultdict(list)
    for folds in whole:
        values["dev"].append(fmean(fold["dev_f1"] for fold in folds))
        pooled: dict[str, Counter[str]] = defaultdict(Counter)
        for fold in folds:
            for lang, counts in fold.get("holdout", {}).items():
                pooled[lang].update(counts)
        for lang, n in pooled.items():
            values[lang].append(200 * n["right"] / max(1, n["gold"] + n["predicted"]))
    return {
        "stage": runs[0].stage,
        "variant": runs[0].variant,
        "chosen": False,
        "seeds": len(whole),
        "only_o_seeds": sum(any(fold.get("predicts_only_o") for fold in folds) for folds in whole),
        "planned_seeds": len(by_seed),
        "scores": {
            name: {"mean": fmean(f1), "std": stdev(f1) if len(f1) > 1 else None, "by_seed": f1}
            for name, f1 in values.items()
        },
    }


def columns_of(rows: list[Row]) -> list[str]:
    present = {name for row in rows for name in row["scores"]}
    return [name for name in ("dev", *NAMES, "holdout") if name in present]


def _axes(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row["variant"]))


def _cells(rows: list[Row]) -> tuple[list[list[str]], int]:
    """The header and the chosen rows, and how many columns are text."""
    rows = [row for row in rows if row["chosen"]]
    axes, columns = _axes(rows), columns_of(rows)
    lines = [["Stage", *axes, *columns, "Seeds"]]
    for row in rows:
        seeds = str(row["seeds"])
        seeds += f" of {row['planned_seeds']}" * (row["seeds"] < row["planned_seeds"])
        seeds += f" ({row['only_o_seeds']} only O †)" * bool(row["only_o_seeds"])
        lines.append(
            [row["stage"]]
            + [shown(row["variant"].get(axis, "")) for axis in axes]
            + [_spread(row["scores"].get(column)) for column in columns]
            + [seeds]
        )
    return lines, 1 + len(axes)


def _spread(score: Row | None) -> str:
    if score is None:
        return ""
    return f"{score['mean']:.2f}" + ("" if score["std"] is None else f" ± {score['std']:.2f}")


def markdown(rows: list[Row], title: str, note: str) -> str:
    return f"# {title}\n\n{text_table(*_cells(rows), markdown=True)}\n\n{note}\n"


def latex(rows: list[Row], title: str, note: str) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\~^<>|±†&%$#_{}]", lambda m: _LATEX.get(m[0], f"\\{m[0]}"), text)

    cells, texts = _cells(rows)
    header, *body = (" & ".join(map(escaped, line)) + r" \\" for line in cells)
    shape = "l" * texts + "r" * (len(cells[0]) - texts)
    lines = [r"% Needs \usepackage{booktabs}.", r"\begin{table}", r"\centering"]
    lines += [rf"\begin{{tabular}}{{{shape}}}", r"\toprule", header, r"\midrule", *body]
    lines += [r"\bottomrule", r"\end{tabular}", rf"\caption{{{escaped(f'{title}. {note}')}}}"]
    return "\n".join([*lines, r"\end{table}", ""])


def spreadsheet(rows: list[Row]) -> str:
    """Every row, chosen or not, with unrounded figures."""
    axes, text = _axes(rows), io.StringIO()
    figures = [(column, part) for column in columns_of(rows) for part in ("mean", "std")]
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["stage", *axes, *map("_".join, figures), "seeds", "chosen", "only_o_seeds"])
    for row in rows:
        place = [shown(row["variant"].get(axis, "")) for axis in axes]
        writer.writerow(
            [row["stage"], *map(csv_cell, place)]
            + [row["scores"].get(column, {}).get(part) for column, part in figures]
            + [row["seeds"], shown(row["chosen"]), row["only_o_seeds"]]
        )
    return text.getvalue()
