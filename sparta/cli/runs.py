"""`runs`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

import sparta
from sparta.cli.output import JsonOption, show


def runs(
    folders: Annotated[
        list[Path] | None,
        Argument(
            metavar="[RUN]...",
            help="Runs, or folders of them such as an experiment. Default: all under runs/.",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List runs, best first. Given two or more, show the settings that differ.

    Example: sparta runs runs/finetune-1 runs/finetune-2
    """
    from sparta.cli.runs_report import describe_listing

    listing = sparta.runs(folders)
    best = next((run["run"] for run in listing["runs"] if run["status"] == "finished"), None)
    then = shlex.join(["sparta", "report", best]) if best else None
    is_empty = not (listing["runs"] or listing["unreadable"])
    show(listing, describe_listing(listing), as_json, "sparta finetune" if is_empty else then)
