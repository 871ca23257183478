"""Options that several commands share."""

import inspect
import tomllib
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from typer import Option

from sparta.errors import InputError
from sparta.training.settings import Settings, require_known

Function = TypeVar("Function", bound=Callable[..., None])
Data = Annotated[
    Path | None, Option(metavar="DIR", help="The official files. Default: data/, or the sample.")
]
Recipe = Annotated[
    str | None, Option(metavar="NAME_OR_FILE", help="A bundled recipe or a TOML file.")
]
Resume = Annotated[bool, Option("--resume", help="Continue the run in --out, or the newest one.")]
Out = Annotated[Path | None, Option(metavar="RUN", help="A new folder. Default: under runs/.")]
Precision = Annotated[
    str, Option(metavar="auto|bf16|fp16|float32", help="auto is the fastest that the device has.")
]
Fast = Annotated[bool, Option("--fast", help="Compute in int8 on a CPU, for bulk work.")]
Force = Annotated[bool, Option("--force", help="Use a model that found no span in its dev set.")]
Encoding = Annotated[str, Option(help="The files' text encoding, such as latin-1.")]
RunEncoding = Annotated[str | None, Option(help="The files' encoding, if it is not UTF-8.")]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Any setting of a recipe. May be repeated."),
]


def with_settings(kind: type[Settings], names: str) -> Callable[[Function], Function]:
    """Give a command an option for each of these settings. They reach it as `**settings`."""

    def decorate(command: Function) -> Function:
        *own, _ = inspect.signature(command).parameters.values()
        described = {one.name: one for one in fields(kind)}
        for name in names.split():
            plain, choices = _plain_type(described[name].type)
            option = Option(help=described[name].metadata["description"], metavar=choices)
            command.__annotations__[name] = hint = Annotated[plain | None, option]
            own.append(inspect.Parameter(name, own[0].kind, default=None, annotation=hint))
        command.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
        return command

    return decorate


def _plain_type(kind: Any) -> tuple[type, str | None]:
    """The settings check their own ranges and choices, with messages that recipes share."""
    if get_origin(kind) is Literal:
        return str, "|".join(get_args(kind))
    return _plain_type(get_args(kind)[0]) if get_args(kind) else (kind, None)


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
        stage, dot, key = name.rpartition(".")
        name = stage + dot + key.replace("-", "_")
        if (earlier := values.setdefault(name, value)) != value:
            raise InputError(f"{name} is given as both {earlier} and {value}. Give it once.")
    return values


def settings_of(
    kind: type[Settings], assignments: list[str] | None, **options: Any
) -> dict[str, Any]:
    """The same for a training command, whose `--set` reaches its settings and nothing else."""
    values = with_assignments(assignments, **options)
    require_known(kind, values)
    return values
