"""The commands that end in a table or a page."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import sparta
from sparta.cli import options
from sparta.cli.output import JsonOption, open_command, show

if TYPE_CHECKING:
    from sparta.extraction.summary import Extracted


def extract(
    articles: Annotated[
        list[str],
        typer.Argument(
            metavar="ARTICLES...",
            help="Tables, text, Word and web pages, Nexis and Factiva downloads, folders of them, "
            "or - for standard input.",
        ),
    ],
    out: Annotated[Path, typer.Option(help="A new or empty folder.")] = Path("extracted"),
    model: Annotated[
        list[str] | None,
        typer.Option(help="A run; several make an ensemble. Default: the newest that tags spans."),
    ] = None,
    format: Annotated[
        list[str] | None, typer.Option(help="csv (default), jsonl or xlsx. Can be repeated.")
    ] = None,
    evidence: Annotated[
        bool, typer.Option(help="Give each event and mention its sentence.")
    ] = True,
    text_column: Annotated[str | None, typer.Option(help="The column with the text.")] = None,
    id_column: Annotated[str | None, typer.Option(help="The column with the id.")] = None,
    input_format: Annotated[
        str | None, typer.Option(help="Such as text, jsonl or csv, where file names do not tell.")
    ] = None,
    encoding: options.Encoding = "utf-8",
    lang: Annotated[
        str | None, typer.Option(help="en, es, pr or hi. Default: a lang column, or detected.")
    ] = None,
    date_column: Annotated[
        str | None, typer.Option(help="The column with the day of publication.")
    ] = None,
    day_first: Annotated[
        bool | None,
        typer.Option(
            "--day-first/--month-first", help="How to read 03/04/2024, where no other date tells."
        ),
    ] = None,
    country: Annotated[
        str | None, typer.Option(help="Such as KE: where to look first for a place's name.")
    ] = None,
    gazetteer: Annotated[
        Path | None, typer.Option(help="A GeoNames file, in place of the packaged towns.")
    ] = None,
    fast: options.Fast = False,
    prefilter: Annotated[
        bool,
        typer.Option("--prefilter", help="Skip articles whose likeliest sentences are no protest."),
    ] = False,
    force: options.Force = False,
    # Resuming needs no option, but people who know `finetune --resume` will type it.
    resume: Annotated[bool, typer.Option("--resume", hidden=True)] = False,
    as_json: JsonOption = False,
) -> None:
    """Turn raw news into a table of protest events, and a page to read them in.

    Run the same command again to resume an interrupted job.

    Example: sparta extract news.csv --model runs/demo --out protests
    """
    result = sparta.extract(
        articles,
        out=out,
        model=model,
        format=format or "csv",
        evidence=evidence,
        text_column=text_column,
        id_column=id_column,
        input_format=input_format,
        encoding=encoding,
        lang=lang,
        date_column=date_column,
        day_first=day_first,
        country=country,
        gazetteer=gazetteer,
        fast=fast,
        prefilter=prefilter,
        force=force,
    )
    show(result, _summary(result), as_json, then=open_command(out / "report.html"))


def report(
    run: Annotated[Path, typer.Argument(help="A run folder, finished or not.")],
    out: Annotated[Path | None, typer.Option(help="Default: RUN/report.html.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Write a page of a run's training curves, dev scores and dev errors.

    Example: sparta report runs/demo
    """
    result = sparta.report(run, out)
    lines = [f"Wrote {result['page']}"]
    if result["errors"]:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in result["errors"].items())
        lines.insert(0, f"Dev errors: {counts}.")
    show(result, "\n".join(lines), as_json, then=open_command(Path(result["page"])))


def _summary(result: "Extracted") -> str:
    def counted(name: str, noun: str) -> str:
        return f"{result.get(name):,} {noun}{'' if result.get(name) == 1 else 's'}"

    if result["has_filter"]:
        articles = (
            f"Tagged {counted('tagged', 'article')} with a protest, "
            f"and filtered out {result['filtered']:,} without one."
        )
    else:
        articles = (
            f"Tagged {counted('tagged', 'article')}; none were filtered. This model has no "
            "document head, so it can mark spans in news that is not about protest."
        )
    lines = [articles]
    if result.get("prefiltered"):
        lines.append(f"Of those, the prefilter rejected {result['prefiltered']:,} by an excerpt.")
    if result["skipped"]:
        lines.append(f"Skipped {counted('skipped', 'empty or unreadable article')}.")
    events = f"{counted('events', 'event')}, " if "events" in result else ""
    lines.append(f"Found {events}{counted('mentions', 'mention')} and {counted('spans', 'span')}:")
    return "\n".join(lines + [f"  {Path(result['out'], name)}" for name in result["files"]])
