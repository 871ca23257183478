"""`experiment` and `average`."""

import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import sparta
from sparta.cli import options
from sparta.cli.output import JsonOption, predict_command, show
from sparta.errors import InputError
from sparta.training.settings import Settings

if TYPE_CHECKING:
    from sparta.training.results import Averaged


@options.with_settings(Settings, "model epochs")
def experiment(
    name: Annotated[
        str,
        Argument(
            metavar="NAME_OR_FILE",
            help="A TOML file, or sparta-table-3, sparta-table-4, sparta-reordering, or "
            "negative-documents-1, -2, -3, -3.1 or -3.2.",
        ),
    ],
    data: options.Data = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Its folder. Default: runs/NAME.")
    ] = None,
    seeds: Annotated[
        str | None, Option(metavar="N|A,B,...", help="Seeds 1 to N, or a list with commas.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="[STAGE.]KEY=VALUE", help="Any key of the file. May be repeated."),
    ] = None,
    workers: Annotated[
        int | None, Option(help="Runs at a time. Default: one for each GPU, or one on a CPU.")
    ] = None,
    keep: Annotated[
        str | None,
        Option(metavar="all|best|none", help="Whose weights stay: `best` is each stage's best."),
    ] = None,
    by_label: Annotated[
        bool, Option("--by-label", help="Add a table with the scores of each label.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="List the runs and start none.")] = False,
    as_json: JsonOption = False,
    **settings: Any,
) -> None:
    """Run a grid of recipes and seeds, and write its table and plots. Run it again to resume.

    Example: sparta experiment sparta-reordering --dry-run
    """
    from sparta.runtime.progress import say
    from sparta.training.recipes import given

    typed = {"data": data, **settings, "keep": keep, "seeds": _seeds(seeds)}
    overrides = options.with_assignments(assignments, **typed, by_label=by_label or None)
    for key in overrides.keys() & {"name", "out", "workers", "dry_run"}:
        raise InputError(f"--set takes a key of the file, as in warmup=0.06, not {key}.")
    result = sparta.experiment(name, out=out, workers=workers, dry_run=dry_run, **overrides)
    again = ["sparta", "experiment", name]
    for option, value in given(typed | {"seeds": seeds, "out": out, "workers": workers}).items():
        again += [f"--{option}", str(value)]
    again += [word for assignment in assignments or [] for word in ("--set", assignment)]
    again += ["--by-label"] * by_label
    if dry_run:
        lines = [f"{run['status']:<8}  {run['run']}" for run in result["runs"]]
        counts = Counter(run["status"] for run in result["runs"])
        lines.append(f"{len(lines)} runs: {', '.join(f'{n} {s}' for s, n in counts.items())}.")
        show(result, "\n".join(lines), as_json, shlex.join(again))
        return
    for run in result["failed"]:
        say(f"Failed: {run['run']}: {run['error']}")
    text = f"{result['table']}\nWrote {', '.join(result['files'])}."
    if result["failed"]:
        text += f"\n{len(result['failed'])} of {len(result['runs'])} runs failed."
        show(result, text, as_json, shlex.join(again))
        raise Exit(1)
    best = max(result["runs"], key=lambda run: (run["command"] == "finetune", run["dev_f1"] or 0))
    show(result, text, as_json, shlex.join(["sparta", "report", best["run"]]))


def _seeds(text: str | None) -> int | list[int] | None:
    if text is None:
        return None
    try:
        return [int(part) for part in text.split(",") if part.strip()] if "," in text else int(text)
    except ValueError:
        raise InputError(f"--seeds takes a count or a list such as 1,2,3, not {text!r}.") from None


def average(
    runs: Annotated[
        list[Path], Argument(metavar="RUN...", help="Fine-tuned runs, or one trained with --folds.")
    ],
    out: options.Out = None,
    as_json: JsonOption = False,
) -> None:
    """Average the weights of runs into one model, which predicts as fast as any of them.

    Example: sparta average runs/finetune-1 runs/finetune-2 --out runs/mean
    """
    result = sparta.average(runs, out)
    show(result, _averaged(result), as_json, predict_command(result))


def _averaged(result: "Averaged") -> str:
    lines = [f"{result['run']}: the mean of {len(result['members'])} runs"]
    if result["dev_f1"] is None:
        lines.append("It has no dev score, because no document was held out by all of them.")
    else:
        alone = result["dev_f1_of_members"]
        lines.append(
            f"Dev F1 {result['dev_f1']:.2f} on the {result['dev_documents']} documents that all "
            f"held out. Alone: {', '.join(f'{f1:.2f}' for f1 in alone)}."
        )
        if result["dev_f1"] < min(alone):
            lines.append("That is worse than every run. Try them as an ensemble with `predict`.")
    return "\n".join(lines)
