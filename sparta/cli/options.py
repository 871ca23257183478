"""Options that the training commands share."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from sparta.errors import InputError

Model = Annotated[
    str | None,
    Option(metavar="NAME_OR_RUN", help="A hub name, a folder, a run, or `latest`."),
]
Recipe = Annotated[
    str | None, Option(metavar="NAME_OR_FILE", help="A bundled recipe or a TOML file.")
]
Epochs = Annotated[int | None, Option(help="Passes over the training data.")]
BatchSize = Annotated[
    int | None, Option(help="Windows in an optimiser step, on any number of devices.")
]
LearningRate = Annotated[float | None, Option(help="The encoder's peak learning rate.")]
MaxSteps = Annotated[int | None, Option(help="Finish after this many optimiser steps.")]
MaxLength = Annotated[int | None, Option(help="Pieces in a window.")]
Seed = Annotated[int | None, Option(help="Decides orders, dropout and new weights.")]
Resume = Annotated[bool, Option("--resume", help="Continue the run in --out, or the newest one.")]
Out = Annotated[Path | None, Option(metavar="RUN", help="A new folder. Default: under runs/.")]
Tracker = Annotated[
    str | None, Option(metavar="tensorboard|wandb", help="Send the metrics there too.")
]
Precision = Annotated[
    str, Option(metavar="auto|bf16|fp16|float32", help="auto is the fastest that the device has.")
]
Encoding = Annotated[str | None, Option(help="The files' encoding, if it is not UTF-8.")]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Any setting of a recipe. May be repeated."),
]


def with_assignments(assignments: list[str] | None, **options: Any) -> dict[str, Any]:
    """The options that were typed, with `--set` values read as TOML or else as plain text."""
    values = {name: value for name, value in options.items() if value is not None}
    for assignment in assignments or []:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, such as warmup=0.06, not {assignment!r}.")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except ValueError:
            value = text
        stage, dot, name = name.rpartition(".")
        if (
            earlier := values.setdefault(name := stage + dot + name.replace("-", "_"), value)
        ) != value:
            raise InputError(f"{name} is given as both {earlier} and {value}. Give it once.")
    return values


def settings_of(command: str, assignments: list[str] | None, **options: Any) -> dict[str, Any]:
    """The same for a training command, whose `--set` reaches its settings and nothing else."""
    from sparta.training.settings import require_known, settings_type

    values = with_assignments(assignments, **options)
    require_known(settings_type(command), values)
    return values
