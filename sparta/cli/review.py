"""`review` and `validate`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import sparta
from sparta.cli.output import JsonOption, show
from sparta.runtime.text_tables import text_table

if TYPE_CHECKING:
    from sparta.coding.validating import Validation


def review(
    extraction: Annotated[Path, Argument(help="The --out folder of `sparta extract`.")],
    out: Annotated[Path, Option(metavar="FILE", help="A new file.")] = Path("review.xlsx"),
    sample: Annotated[int, Option(help="How many articles to draw.")] = 200,
    seed: Annotated[int, Option(help="The same seed draws the same sample.")] = 0,
    pick: Annotated[
        str,
        Option(
            metavar="random|doubt",
            help="random measures accuracy. doubt takes what the model is least sure of, to train.",
        ),
    ] = "random",
    to: Annotated[
        str | None,
        Option(
            metavar="xlsx|label-studio|doccano",
            help="A workbook, or tasks for marking spans. Default: by the ending of --out, which "
            "is .xlsx, .json or .jsonl.",
        ),
    ] = None,
    blind: Annotated[bool, Option("--blind", help="Hide the model's answers.")] = False,
    coders: Annotated[int, Option(help="Write a file for each of this many coders.")] = 1,
    overlap: Annotated[
        float | None, Option(help="The share of articles that every coder gets. Default: 0.3.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Draw a sample of an extraction for people to code.

    Example: sparta review protests --sample 200 --out review.xlsx
    """
    result = sparta.review(
        extraction,
        out=out,
        sample=sample,
        seed=seed,
        pick=pick,
        to=to,
        blind=blind,
        coders=coders,
        overlap=overlap,
    )
    counts = [[s["stratum"], f"{s['articles']:,}", f"{s['drawn']:,}"] for s in result["strata"]]
    lines = [text_table([["stratum", "articles", "drawn"], *counts])]
    if not result["measures_accuracy"]:
        lines.append("This sample is for training, and will give no accuracy figures.")
    lines += ["Wrote:", *(f"  {file}" for file in result["files"])]
    if result["to"] == "xlsx":
        then = shlex.join(["sparta", "validate", *result["files"], "--out", "validated"])
        then = f"fill in the yellow cells, then run: {then}"
    else:
        then = shlex.join(["sparta", "finetune", "--model", result["models"][0], "--train"])
        then = f"correct the spans in {result['to']}, export them, then run: {then} EXPORT"
    show(result, "\n".join(lines), as_json, then)


def validate(
    workbooks: Annotated[
        list[Path], Argument(metavar="FILE.xlsx...", help="The filled workbooks of one sample.")
    ],
    out: Annotated[
        Path, Option(metavar="DIR", help="A new folder, or that of an earlier `validate`.")
    ] = Path("validated"),
    extraction: Annotated[
        Path | None, Option(metavar="DIR", help="The extraction's folder, if it has moved.")
    ] = None,
    final: Annotated[
        Path | None,
        Option(metavar="FILE.xlsx", help="A workbook whose answers overrule the coders'."),
    ] = None,
    gazetteer: Annotated[
        Path | None,
        Option(metavar="FILE", help="For typed places. Default: the one that `extract` used."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Turn coded workbooks into accuracy figures, corrected tables and training data.

    Example: sparta validate review-1.xlsx review-2.xlsx --out validated
    """
    result = sparta.validate(
        workbooks, out=out, extraction=extraction, final=final, gazetteer=gazetteer
    )
    show(result, _summary(result), as_json, result["finetune"])


def _summary(result: "Validation") -> str:
    from sparta.coding.methods import agreement_table, figures_table

    coded, drawn = map(sum, zip(*((s["coded"], s["drawn"]) for s in result["strata"]), strict=True))
    parts = [f"{', '.join(result['coders'])} answered {coded:,} of {drawn:,} articles."]
    if result["figures"] is None:
        parts.append("This sample was chosen for training, so it gives no accuracy figures.")
    else:
        parts.append(figures_table(result["figures"]))
    parts += [agreement_table(result["agreement"])] if result["agreement"] else []
    counts = {
        "Changes to the tables": result["changes"],
        "Open disagreements": result["open_disagreements"],
        "Problems": result["problems"],
        "Articles to train on": result["training_articles"],
    }
    lines = [" ".join(f"{name}: {n:,}." for name, n in counts.items() if n is not None)]
    lines += [
        f"No article of the stratum {stratum['stratum']!r} has an answer yet."
        for stratum in result["strata"]
        if not stratum["coded"]
    ]
    if not result["finetune"]:
        lines.append("Training needs an article with a kept event, and one without a protest.")
    lines += [f"  {Path(result['out'], name)}" for name in result["files"]]
    return "\n\n".join([*parts, "\n".join(lines)])
