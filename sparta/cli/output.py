"""How every command prints its result."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


def show(result: Mapping[str, Any], text: str, as_json: bool, then: str | None = None) -> None:
    """Print the result to stdout, and the command to run next to stderr."""
    from sparta.progress import is_first_process, say

    if is_first_process():
        print(json.dumps(result, default=str) if as_json else text, flush=True)
    if then:
        say(f"Next: {then}")
