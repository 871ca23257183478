"""Commands that read data files and need no model."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from sparta.cli.options import Data, Encoding
from sparta.cli.output import JsonOption, open_command, show

Gold = Annotated[Path, typer.Argument(metavar="GOLD", help="The labelled file.")]
Resamples = Annotated[int, typer.Option(help="How many bootstrap samples to draw.")]
Seed = Annotated[int, typer.Option(help="The bootstrap's seed.")]


def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH", help="Data files, folders or submissions. Default: the task's data."
        ),
    ] = None,
    against: Annotated[
        Path | None,
        typer.Option(metavar="TEST", help="Check the paths as submissions for this test file."),
    ] = None,
    data: Data = None,
    encoding: Encoding = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Check data files and print their statistics, or check a submission.

    \b
    Examples:
      sparta check en-train.txt en-dev.txt
      sparta check submissions/demo
      sparta check subtask4-es.zip --against es-test.txt
    """
    from sparta.cli import check_report
    from sparta.shared_task import checking

    result = checking.check(paths or (), against, encoding, data)
    then = check_report.next_command(result, encoding)
    show(
        result,
        check_report.describe(result),
        as_json,
        then if paths or not then else "sparta finetune",
    )
    if not result["ok"]:
        raise typer.Exit(1)


def convert(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Labelled data, a submission, or raw articles.")
    ],
    to: Annotated[
        str,
        typer.Option(metavar="FORM", help="case, conll, jsonl, label-studio, doccano or words."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a file that holds something else.")
    ] = False,
    encoding: Encoding = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Write labelled data in another form, with its ids and other columns.

    Example: sparta convert label-studio.json --to case --out en-train.txt
    """
    from sparta.formats import converting

    result = converting.convert(file, to=to, out=out, encoding=encoding, overwrite=overwrite)
    text = f"Wrote {result['documents']:,} documents with {result['spans']:,} spans to {out}."
    if records := result["files"][1:]:
        text += (
            f"\nTheir ids, texts and other columns are in {records[0]}. Keep it beside the file."
        )
    show(result, text, as_json, shlex.join(["sparta", "check", str(out)]))


def score(
    gold: Gold,
    prediction: Annotated[
        Path, typer.Argument(metavar="PREDICTION", help="A submission, as a file or a zip.")
    ],
    page: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page of the errors.")
    ] = None,
    resamples: Resamples = 1000,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Print the official score, by label, with a 95% bootstrap interval.

    Example: sparta score gold.txt submissions/demo/subtask4-es.zip
    """
    from sparta.cli import score_report
    from sparta.shared_task import scoring

    result = scoring.score(gold, prediction, encoding=encoding, resamples=resamples, seed=seed)
    if page:
        from sparta.experiments.evaluating import write_score_page

        write_score_page(gold, prediction, page, encoding)
        text = f"{score_report.describe_score(result)}\nWrote {page}"
        return show({**result, "page": str(page)}, text, as_json, open_command(page))
    then = shlex.join(["sparta", "compare", str(gold), str(prediction), "OTHER_PREDICTION"])
    show(result, score_report.describe_score(result), as_json, then)


def compare(
    gold: Gold,
    a: Annotated[Path, typer.Argument(metavar="A", help="One system's submission.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="The other system's submission.")],
    resamples: Resamples = 10_000,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Test whether two systems differ, with a paired bootstrap over documents.

    Example: sparta compare gold.txt paper/subtask4-en.zip dice/subtask4-en.zip
    """
    from sparta.cli import score_report
    from sparta.shared_task import scoring

    result = scoring.compare(gold, a, b, encoding=encoding, resamples=resamples, seed=seed)
    better = b if result["difference"] > 0 else a
    then = shlex.join(["sparta", "score", str(gold), str(better)])
    show(result, score_report.describe_comparison(result), as_json, then)
