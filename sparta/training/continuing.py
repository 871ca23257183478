"""Going on from a trained model: which of its heads and settings carry over."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from torch import Tensor

from sparta.errors import InputError
from sparta.models.checkpoint import Checkpoint
from sparta.models.description import Description, read_description
from sparta.models.network import describe, stored_heads
from sparta.models.runs import LABELLING_RUNS, run_of
from sparta.runtime.progress import say
from sparta.subtasks import EVENTS, SPANS, SUBTASKS
from sparta.training.settings import FinetuneSettings


def inherited(settings: FinetuneSettings, stated: Collection[str], shape: bool) -> FinetuneSettings:
    """A fine-tuned run passes on its dev split, so that dev holds nothing that it trained on.

    With `shape`, it also passes on its architecture and its windows.
    """
    run = run_of(settings.model)
    if not run or run.record.kind not in LABELLING_RUNS or not settings.keep_heads:
        return settings
    names = ["split_seed", "dev_share"]
    if not settings.folds and "dev_share" not in stated:
        names += ["folds", "fold"]
    stored = dict(run.record.settings)  # A student's run has only some of these.
    if shape and "architecture" not in stated and (model := read_description(run.folder / "model")):
        names += ["architecture", "context", "max_length", "gru_size", "gru_layers"]
        # The model's own thresholds are those in use, and may have been set after training.
        thresholds = {n: getattr(model, n) for n in ("document_threshold", "sentence_threshold")}
        stored |= thresholds | {"native_context": False}
        names += [*thresholds, "coarse_weight", "native_context"]
    return replace(settings, **{n: stored[n] for n in names if n in stored and n not in stated})


def earlier_model(settings: FinetuneSettings) -> Description | None:
    """That of the fine-tuned run that training goes on from."""
    run = run_of(settings.model)
    if not run or run.record.kind == "prefinetune" or not settings.keep_heads:
        return None
    return read_description(run.folder / "model")


def kept_heads(checkpoint: Checkpoint, new: Description) -> dict[str, Tensor]:
    """The weights of the checkpoint's heads that answer the same question as the new ones."""
    run = run_of(checkpoint.folder)
    if run and run.record.kind == "prefinetune":
        return {}
    try:
        old = describe(checkpoint)
    except InputError:
        if Path(checkpoint.folder, "sparta.json").exists():
            raise
        return {}  # A bare encoder, or a head that is no IOB2 tagger.
    kept = old.subtasks & new.subtasks if _shape_of(old) == _shape_of(new) else set()
    if set(old.tags) != set(new.tags):
        kept.discard(SPANS)
    for verb, heads in (("Keeping", kept), ("Leaving behind", old.subtasks - kept)):
        if names := [subtask.name for subtask in SUBTASKS if subtask in heads]:
            why = "" if heads is kept else ", which these files and settings do not train"
            say(f"{verb} its {' and '.join(names)} head{'s' * (len(names) > 1)}{why}.")
    # The multi-task model's GRUs go with the heads that read them.
    wanted = {subtask.head for subtask in kept}
    parts = (
        wanted | ({"within"} if kept else set()) | ({"across"} if kept - {SPANS, EVENTS} else set())
    )
    weights = {k: v for k, v in stored_heads(checkpoint).items() if k.partition(".")[0] in parts}
    for name in weights:
        if name.rpartition(".")[0] in ("words", "words.output"):
            weights[name] = weights[name][[old.tags.index(tag) for tag in new.tags]]
    if missing := wanted - {name.partition(".")[0] for name in weights}:
        raise InputError(
            f"The head for {min(missing)} of {checkpoint.name} is missing. Copy the whole "
            "model folder, or start fresh heads with --set keep_heads=false."
        )
    return weights


def _shape_of(description: Description) -> tuple[int, int] | None:
    is_multitask = description.architecture == "multitask"
    return (description.gru_size, description.gru_layers) if is_multitask else None
