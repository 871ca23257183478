"""How every command prints its result."""

import json
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


def show(result: Mapping[str, Any], text: str, as_json: bool, then: str | None = None) -> None:
    """Print the result to stdout, and the command to run next to stderr."""
    from sparta.runtime.progress import say
    from sparta.runtime.ranks import rank

    if rank() == 0:
        print(json.dumps(result, default=str) if as_json else text, flush=True)
    if then:
        say(f"Next: {then}")


def open_command(page: Path) -> str:
    opener = {"darwin": "open", "win32": "start"}.get(sys.platform, "xdg-open")
    return f"{opener} {shlex.quote(str(page))}"


def predict_command(result: Mapping[str, Any], *more: str) -> str:
    """The command that predicts with the run, or the folds, that a result is of."""
    models = [word for run in result.get("runs", [result["run"]]) for word in ("--model", run)]
    return shlex.join(["sparta", "predict", *models, *more])
