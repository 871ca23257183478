"""The command line. A command parses options and imports its work only when it runs."""

import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from sparta import __version__
from sparta.cli import (
    corpus,
    data,
    doctor,
    evaluate,
    experiment,
    extract,
    predict,
    project,
    review,
    runs,
    train,
)
from sparta.cli.command import Command
from sparta.errors import InputError
from sparta.runtime.allocator import collect_garbage_rarely, reuse_freed_memory

app = typer.Typer(
    help="Multilingual protest event extraction for the CASE shared task.",
    epilog="Example: sparta finetune --recipe demo && sparta predict --lang es",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    data.check,
    data.convert,
    train.finetune,
    train.prefinetune,
    train.pretrain,
    train.distil,
    predict.predict,
    data.score,
    data.compare,
    evaluate.evaluate,
    runs.runs,
    experiment.experiment,
    experiment.average,
    extract.extract,
    extract.report,
    review.review,
    review.validate,
    project.project,
    doctor.doctor,
):
    app.command(cls=Command)(command)
app.add_typer(corpus.app, name="corpus")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"sparta {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    reuse_freed_memory()
    collect_garbage_rarely()
    if isinstance(sys.stdout, TextIOWrapper):
        # A pipe on Windows may have no code for a label's or a path's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="sparta")
    except (InputError, OSError) as problem:
        print(f"Error: {problem}", file=sys.stderr)
        sys.exit(1)
