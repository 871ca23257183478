"""What an experiment's tables say: their cells and captions. No torch here."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from sparta.experiments.differences import shown
from sparta.experiments.outcomes import NO_LANGUAGE
from sparta.experiments.rows import DEV, Figures, ResultRow, columns_of
from sparta.experiments.significance import FEWEST_DOCUMENTS, LEVEL, RESAMPLES
from sparta.experiments.stages import Experiment
from sparta.subtasks import numbered

_Measure = Literal["precision", "recall", "mean"]
_MEASURES: dict[_Measure, str] = {"precision": "P", "recall": "R", "mean": "F1"}
_Columns = list[tuple[str, _Measure]]


class Cell(NamedTuple):
    text: str
    is_best: bool = False
    mark: str = ""


class PrintedTable(NamedTuple):
    title: str
    header: list[tuple[str, str]]
    """Each column's group, such as a language, and its own name."""
    names: int
    """How many columns come before the figures."""
    blocks: list[list[list[Cell]]]
    """The lines, in blocks within which the best is bold."""
    caption: str


def tables_of(grid: Experiment, rows: list[ResultRow], is_sample: bool) -> Iterator[PrintedTable]:
    """One for each subtask, and on request a second with its labels."""
    title = grid.values.get("title", grid.name).rstrip(".")
    for _, group in groupby((row for row in rows if row["chosen"]), lambda row: row["subtask"]):
        own = list(group)
        for by_label in (False, True) if grid.values.get("by_label") else (False,):
            caption = " ".join(_caption(grid, own, by_label, is_sample))
            yield _table(title, own, by_label, caption)


def axes_of(rows: Sequence[ResultRow]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row["variant"]))


def labels_of(rows: Sequence[ResultRow], columns: Sequence[str]) -> list[str]:
    found = (row["scores"][name] for row in rows for name in columns if name in row["scores"])
    return sorted({label for figures in found for label in figures["labels"]})


def scores_of(row: ResultRow, label: str | None) -> Mapping[str, Figures]:
    if label is None:
        return row["scores"]
    return {k: own["labels"][label] for k, own in row["scores"].items() if label in own["labels"]}


def _table(title: str, rows: list[ResultRow], by_label: bool, caption: str) -> PrintedTable:
    axes, present = axes_of(rows), columns_of(rows)
    shown_whole = [name for name in present if name != DEV] or present
    columns: _Columns = [(DEV, "mean")] * (present != shown_whole and not by_label)
    columns += [(name, measure) for name in shown_whole for measure in _MEASURES]
    blocks = []
    for label in labels_of(rows, shown_whole) if by_label else [None]:
        scores = [scores_of(row, label) for row in rows]
        figures = [_column(scores, *column, _are_alike(rows, column[0])) for column in columns]
        block = []
        for row, *cells in zip(rows, *figures, strict=True):
            place = [row["stage"], *(shown(row["variant"].get(axis, "")) for axis in axes)]
            names = place if label is None else [label, *place]
            block.append([*map(Cell, names), *cells, Cell(_seeds(row))])
        blocks.append(block)
    names = [*["Label"] * by_label, "Stage", *axes]
    header = [("" if k == NO_LANGUAGE else k, _MEASURES[measure]) for k, measure in columns]
    header = [*(("", name) for name in names), *header, ("", "Seeds")]
    return PrintedTable(title, header, len(names), blocks, caption)


def _are_alike(rows: Sequence[ResultRow], name: str) -> bool:
    """Whether a column's scores are all of the same documents."""
    return name != DEV or len({tuple(row["dev_sets"]) for row in rows if DEV in row["scores"]}) < 2


def _column(
    scores: list[Mapping[str, Figures]], name: str, measure: _Measure, is_ranked: bool
) -> list[Cell]:
    # As printed, so that two equal figures are both bold.
    values = [round(own[name][measure], 2) for own in scores if name in own]
    best = max(values) if is_ranked and len(set(values)) > 1 else None
    cells = []
    for own in scores:
        if not (figures := own.get(name)):
            cells.append(Cell(""))
            continue
        text, mark = f"{figures[measure]:.2f}", ""
        if measure == "mean":
            text += "" if figures["std"] is None else f" ± {figures['std']:.2f}"
            if figures.get("p_value", 1) < LEVEL:
                mark = "↑" if figures["mean"] > scores[0][name]["mean"] else "↓"
        cells.append(Cell(text, round(figures[measure], 2) == best, mark))
    return cells


def _seeds(row: ResultRow) -> str:
    text = str(row["seeds"]) + f" of {row['planned_seeds']}" * (row["seeds"] < row["planned_seeds"])
    return text + f" ({row['only_o_seeds']} only O †)" * bool(row["only_o_seeds"])


def _caption(
    grid: Experiment, rows: list[ResultRow], by_label: bool, is_sample: bool
) -> Iterator[str]:
    subtask, columns = numbered(rows[0]["subtask"]), columns_of(rows)
    languages, has_seeds = set(columns) - {DEV}, any(row["seeds"] > 1 for row in rows)
    if not columns:
        yield f"No row has a score for {subtask}, which needs a dev set or a holdout."
        return
    metric = "F1 by label" if by_label else subtask.metric
    place = "held-out data that neither trained nor chose a model" if languages else "the dev set"
    yield f"Precision (P), recall (R) and {metric} for {subtask}, on {place}."
    if has_seeds:
        yield "Figures are means over seeds, and ± gives the sample standard deviation."
    if folds := grid.values.get("holdout_folds"):
        yield f"Each seed's counts are pooled over {folds} folds."
    has_dev = DEV in columns and not (by_label and languages)
    if has_dev:
        yield "The dev set chose each run's epoch, so its score flatters a little."
    if has_dev and not _are_alike(rows, DEV):
        yield "The rows have different dev sets, so their dev scores cannot be compared."
    if len(rows) > 1 and (languages or _are_alike(rows, DEV)):
        yield f"The best of each column{' for each label' * by_label} is bold."
    if len(rows) > 1 and languages and not by_label:
        yield from _about_the_test(rows, languages)
    stages = (stage for stage in grid.stages if stage.name in {row["stage"] for row in rows})
    if chosen := {name for stage in stages for name in stage.values.get("choose", ())}:
        yield f"Of {' and '.join(sorted(chosen))}, the value with the best mean dev F1 is shown."
    if any(row["only_o_seeds"] for row in rows):
        yield "† The mean includes seeds whose model predicted only O on the dev set."
    if is_sample:
        yield "Trained and scored on the bundled sample, which is fictional and model-labelled."


def _about_the_test(rows: list[ResultRow], languages: set[str]) -> Iterator[str]:
    tested = {name for row in rows for name, own in row["scores"].items() if "p_value" in own}
    if tested:
        seeds = "that over seeds" if any(row["seeds"] > 1 for row in rows) else ""
        yield (
            f"↑ and ↓ mark an F1 significantly above or below the first row's (p < {LEVEL}, with "
            f"Holm's correction in each column), by a t-test on the variance over {RESAMPLES:,} "
            f"paired bootstrap samples of the holdout{seeds and ' plus '}{seeds}."
        )
        if any(row["seeds"] == 1 for row in rows):
            yield "For a row with one seed, the test cannot allow for the luck of that seed."
    if untested := sorted(languages - tested):
        which = f" for {', '.join(untested)}" * bool(tested)
        yield (
            f"Differences{which} were not tested, which takes two rows, one of them the first, "
            f"and {FEWEST_DOCUMENTS} held-out documents."
        )
