"""The command line. A command parses options and imports its work only when it runs."""

import sys

import typer

from sparta.cli import corpus, data, experiment, extract, predict, pretrain, project, train
from sparta.errors import InputError

app = typer.Typer(
    help="Multilingual protest event extraction for the CASE shared task.",
    epilog="Example: sparta finetune --recipe demo && sparta predict --lang es",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(data.check)
app.command()(train.finetune)
app.command()(train.prefinetune)
app.command()(pretrain.pretrain)
app.command()(predict.predict)
app.command()(data.score)
app.command()(data.compare)
app.command()(experiment.experiment)
app.command()(experiment.average)
app.command()(extract.extract)
app.command()(extract.report)
app.add_typer(corpus.app, name="corpus")
app.command()(project.project)


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="sparta")
    except (InputError, OSError) as problem:
        print(f"Error: {problem}", file=sys.stderr)
        sys.exit(1)
