"""Picking a run when the user names none. A run on the sample is never picked for real data."""

from collections.abc import Sequence
from pathlib import Path

from sparta.errors import InputError
from sparta.models.description import read_description
from sparta.models.runs import RUNS, Run, all_runs, run_of
from sparta.runtime.progress import say
from sparta.subtasks import Subtask

_LATEST = {"latest": ("pretrain", "prefinetune"), "latest-pretrain": ("pretrain",)}


def newest_run(subtask: Subtask, for_sample: bool, labels: Sequence[str] = ()) -> Path:
    """The newest finished run with a head for this subtask, and with these labels."""
    passed_over = []
    for run in all_runs("finetune", "average"):
        description = run.is_finished and read_description(run.folder / "model")
        if run.is_finished and not description:
            say(f"Passing over {run.folder}, which holds no single model.")
        if not description or subtask not in description.subtasks:
            continue
        if description.trained_on_sample and not for_sample:
            passed_over.append(f"{run.folder} was trained on the fictional sample")
        elif not set(labels) <= set(description.labels):
            passed_over.append(f"{run.folder} has the labels {', '.join(description.labels)}")
        else:
            return run.folder
    why = f" ({passed_over[0]})" if passed_over else ""
    raise InputError(
        f"No finished run under {RUNS}/ fits {subtask}{why}. "
        "Train one with `sparta finetune`, or name one with --model."
    )


def starting_model(name: str, for_sample: bool, or_pretrained: bool = False) -> str:
    """Resolve `latest` and `latest-pretrain`, and say where training starts.

    With `or_pretrained`, an encoder gives way to its newest `pretrain` run on the same side
    of the sample line.
    """
    why = ""
    if name in _LATEST:
        name = str(_latest(_LATEST[name], for_sample).folder)
    elif or_pretrained:
        runs = (run for run in _with_models("pretrain") if run.record.sample == for_sample)
        if run := next((run for run in runs if _grew_from(run, name)), None):
            why = f", the newest pre-training of {name}. Add --model {name} to start without it"
            name = str(run.folder)
    say(f"Starting from {name}{why}.")
    # A run may be resumed from another working folder.
    return str(Path(name).absolute()) if Path(name).exists() else name


def _with_models(*kinds: str) -> list[Run]:
    return [run for run in all_runs(*kinds) if run.is_finished and (run.folder / "model").is_dir()]


def _latest(kinds: tuple[str, ...], for_sample: bool) -> Run:
    runs = _with_models(*kinds)
    if fitting := [run for run in runs if for_sample or not run.record.sample]:
        return fitting[0]
    why = f" {runs[0].folder} learnt from the fictional sample: name it to use it." if runs else ""
    raise InputError(f"No finished {' or '.join(kinds)} run is under {RUNS}/ to start from.{why}")


def _grew_from(run: Run, encoder: str) -> bool:
    seen = set()
    # The hub's oldest models answer with and without their owner's name.
    names = {encoder, encoder.removeprefix("FacebookAI/"), str(Path(encoder).absolute())}
    while (start := run.record.settings["model"]) not in names:
        if start in seen or not (earlier := run_of(start)) or earlier.record.kind != "pretrain":
            return False
        seen.add(start)
        run = earlier
    return True
