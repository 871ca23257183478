"""`evaluate`."""

from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import sparta
from sparta.cli import options
from sparta.cli.output import JsonOption, open_command, show

if TYPE_CHECKING:
    from sparta.experiments.evaluating import SubtaskResult


def evaluate(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Labelled files.")],
    model: Annotated[
        list[str] | None,
        Option(
            metavar="RUN",
            help="A run or an experiment's row. Several make an ensemble. Default: the newest run.",
        ),
    ] = None,
    against: Annotated[
        list[str] | None, Option(metavar="RUN", help="Another system, for a paired test.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="For the pages. Default: evaluations/RUN/.")
    ] = None,
    fast: options.Fast = False,
    encoding: options.Encoding = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Score a model on labelled files, by label and language, and write a page of its errors.

    Example: sparta evaluate en-dev.txt es-dev.txt --model runs/dice --against runs/paper
    """
    result = sparta.evaluate(
        files, model=model, against=against, out=out, fast=fast, encoding=encoding
    )
    text = "\n\n".join(map(_describe, result["results"]))
    show(result, text, as_json, open_command(Path(result["results"][0]["page"])))


def _describe(result: "SubtaskResult") -> str:
    from sparta.cli import score_report

    parts = [score_report.describe_score(result)]
    if len(result["languages"]) > 1:
        parts.append(score_report.scores_table("language", result["languages"]))
    if len(alone := list(result.get("alone", {}).values())) > 1:
        parts.append(
            f"That is the ensemble of {len(alone)} runs. Alone they score {fmean(alone):.2f} "
            f"± {stdev(alone):.2f}."
        )
    if "against" in result:
        parts.append(score_report.describe_comparison(result["against"]))
    return "\n\n".join([*parts, f"Wrote {result['page']}"])
