"""`predict`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

import sparta
from sparta.cli import options
from sparta.cli.output import JsonOption, show


def predict(
    lang: Annotated[
        list[str] | None, Option(metavar="en|es|pr", help="Default: every test language.")
    ] = None,
    subtask: Annotated[
        int | None, Option(metavar="N", help="Default: every one that the model can answer.")
    ] = None,
    test: Annotated[Path | None, Option(metavar="FILE", help="A test file of your own.")] = None,
    data: options.Data = None,
    model: Annotated[
        list[str] | None,
        Option(metavar="RUN", help="Several make an ensemble. Default: the newest run that fits."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: submissions/RUN/.")] = None,
    to: Annotated[
        str | None,
        Option(
            metavar="FORM",
            help="zip, same (the test file's form), or a form of `convert`. Default: zip, or "
            "same for an annotation tool's file.",
        ),
    ] = None,
    fast: options.Fast = False,
    precision: options.Precision = "auto",
    force: options.Force = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a file that holds other predictions.")
    ] = False,
    encoding: options.Encoding = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Write a checked Codalab zip for every test file that the model can answer.

    Example: sparta predict --lang es
    """
    result = sparta.predict(
        lang=lang,
        subtask=subtask,
        test=test,
        data=data,
        model=model,
        out=out,
        to=to,
        fast=fast,
        force=force,
        overwrite=overwrite,
        precision=precision,
        encoding=encoding,
    )
    if not result:
        return
    lines = [f"{entry['zip']}: {entry['documents']} documents, checked" for entry in result["zips"]]
    lines += [f"{entry['path']}: {entry['documents']} documents" for entry in result["files"]]
    if result["sample"]:
        lines.append("These are predictions for the bundled fictional sample.")
    first = [*result["zips"], *result["files"]][0]
    then = ["sparta", "score", first["gold"] or "GOLD", first.get("zip") or first["path"]]
    show(result, "\n".join(lines), as_json, shlex.join(then))
