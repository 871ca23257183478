"""Picking a run when the user names none. A run on the sample is never picked for real data."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from safetensors import SafetensorError, safe_open

from sparta.errors import InputError
from sparta.models.description import Description, read_description
from sparta.models.runs import LABELLING_RUNS, RUNS, Run, all_runs, run_of
from sparta.runtime.progress import say
from sparta.subtasks import SPANS, Subtask

_LATEST = {"latest": ("pretrain", "prefinetune"), "latest-pretrain": ("pretrain",)}


def newest_run(
    subtasks: Subtask | Sequence[Subtask],
    for_sample: bool,
    labels: Sequence[str] = (),
    takes_only_o: bool = True,
) -> Path:
    """The newest usable run for the first of these subtasks that has any, with these labels."""
    wanted, passed_over = [subtasks] if isinstance(subtasks, Subtask) else subtasks, []
    runs = [run for run in all_runs(*LABELLING_RUNS) if run.is_finished]
    for subtask, run in product(wanted, runs):
        try:
            description = _whole_model(run)
        except InputError as problem:
            say(f"Passing over {run.folder}. {problem}")
            continue
        if subtask not in description.subtasks:
            continue
        if description.trained_on_sample and not for_sample:
            passed_over.append(f"{run.folder} was trained on the fictional sample")
        elif subtask is SPANS and not set(labels) <= set(description.labels):
            passed_over.append(f"{run.folder} has the labels {', '.join(description.labels)}")
        elif subtask is SPANS and description.predicts_only_o and not takes_only_o:
            passed_over.append(f"{run.folder} predicts only O, and needs --force")
            say(f"Passing over {run.folder}. It predicted only O on its dev set.")
        else:
            return run.folder
    why = f" ({passed_over[0]})" if passed_over else ""
    raise InputError(
        f"No finished run under {RUNS}/ fits {wanted[0]}{why}. "
        "Train one with `sparta finetune`, or name one with --model."
    )


def _whole_model(run: Run) -> Description:
    folder = run.folder / "model"
    if not (description := read_description(folder)):
        raise InputError("It holds no single model.")
    names = ["config.json", "tokenizer.json", "model.safetensors"]
    names += ["heads.safetensors"] * (description.subtasks != {SPANS})
    for path in (folder / name for name in names):
        try:
            safe_open(path, "np") if path.suffix == ".safetensors" else path.stat()
        except (OSError, SafetensorError):
            raise InputError(f"{path} is missing or damaged.") from None
    return description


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
