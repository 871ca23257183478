"""`finetune` and `prefinetune`: from files to a finished run."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from sparta.errors import InputError
from sparta.formats.reading import subtask_of
from sparta.models.checkpoint import open_checkpoint
from sparta.models.network import Network
from sparta.progress import say
from sparta.storage import atomic_path, remove, write_text
from sparta.training.card import model_card
from sparta.training.dev_scores import summarise, write_dev_predictions
from sparta.training.labelling import Labelling
from sparta.training.loop import Trainer
from sparta.training.processes import Processes
from sparta.training.resuming import start_or_resume
from sparta.training.runs import Run, open_run, require_space, starting_model
from sparta.training.settings import Settings, resolve
from sparta.training.sources import Paths, Sources, check_sources, find_sources, paths_of
from sparta.training.supervision import Supervision, gather_supervision


def finetune(
    *,
    data: str | Path | None = None,
    train: Paths = None,
    dev: Paths = None,
    test: Paths = None,
    recipe: str | Path | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    encoding: str | None = None,
    kind: str = "finetune",
    **options: Any,
) -> dict[str, Any]:
    """Train on whatever labels the files carry. `options` override the recipe's settings."""
    processes = Processes()
    resumed, settings, encoding = start_or_resume(
        kind, out, resume, recipe, options, encoding, processes
    )
    if resumed and not (train or data):
        stored = resumed.files
        sources = Sources(
            stored("train"),
            paths_of(dev) or stored("dev"),
            paths_of(test) or stored("test"),
            resumed.record["sample"],
        )
    else:
        sources = find_sources(settings, data, train, dev, test, encoding)
        if not (recipe or resumed):
            subtasks = {subtask_of(path, encoding) for path in sources.train}
            if 4 not in subtasks:
                settings = resolve("classifier" if 1 in subtasks else "sentences", options)
    if not resumed:
        settings = replace(settings, model=starting_model(settings.model, kind))

    def record() -> Run:
        files = {"train": sources.train, "dev": sources.dev, "test": sources.test}
        notes = {"sample": sources.is_sample, "encoding": encoding}
        return open_run(kind, resumed, out, settings, files, notes)

    if resumed and resumed.is_finished:
        say(f"{resumed.folder} has finished already.")
        return record().result
    check_sources(sources, encoding)
    if settings.folds and not settings.fold:
        from sparta.training.folds import train_folds

        return train_folds(record, settings, sources, encoding)
    supervision = gather_supervision(sources, settings, encoding)
    for cause, count in supervision.left_out.items():
        say(f"Left out {count} {cause}.")
    used = ", ".join(f"{count} {unit}" for unit, count in supervision.used.items())
    say(f"Training on {used}; {len(supervision.dev)} held out as dev.")

    checkpoint = open_checkpoint(settings.model)
    torch.manual_seed(settings.seed)
    length = checkpoint.window_length(settings.max_length, settings.native_length)
    description = replace(supervision.description, max_length=length)
    network = Network(checkpoint, description, settings.dropout)
    task = Labelling(network, supervision.train, supervision.dev, settings, processes)
    # A state holds up to five numbers a weight, and the old one stays until the new one is whole.
    state_bytes = 20 * sum(parameter.numel() for parameter in network.parameters())
    require_space(out, 2 * state_bytes + sum(f.stat().st_size for f in checkpoint.weight_files))
    run = processes.on_first(record)
    with run.claimed():
        return _train(run, task, supervision, settings, processes)


def prefinetune(*, train: Paths, **arguments: Any) -> dict[str, Any]:
    """The same training on a related task, to pass on as `finetune(model=...)`."""
    if not train and not arguments.get("resume"):
        raise InputError("Name the related task's files: sparta prefinetune --train FILE")
    return finetune(train=train, kind="prefinetune", **arguments)


def _train(
    run: Run, task: Labelling, supervision: Supervision, settings: Settings, processes: Processes
) -> dict[str, Any]:
    started = time.monotonic()
    # FSDP's lockstep does not suit documents of any length, and fine-tuning fits on one device.
    processes.shards = False
    trainer = Trainer(task, settings, processes, run.folder)
    best = trainer.train()
    network, dev = task.model, supervision.dev
    network.eval()
    best_is_last = best["step"] == best["steps"]
    predicted = task.last_predictions if best_is_last else task.predict_dev()[0]
    if (
        any(d.spans for d in dev)
        and network.description.tags
        and not any(d.spans for d in predicted)
    ):
        network.description = replace(network.description, predicts_only_o=True)
        say("This model predicts only O on the dev set, so its F1 is 0. Train it for longer.")
    result = summarise(dev, predicted) | {
        "dev_loss": best["dev_loss"],
        "best_epoch": best["epoch"],
        "steps": best["steps"],
        "seconds": round(time.monotonic() - started, 1),
        "subtasks": sorted(network.description.subtasks),
        "labels": network.description.labels,
        "sample": network.description.trained_on_sample,
        "predicts_only_o": network.description.predicts_only_o,
        "trained_on": supervision.used,
        "left_out": supervision.left_out,
    }

    def save() -> Run:
        card = model_card(run, network.description, result)
        remove(run.folder / "model")  # Left by a kill just before the run was marked finished.
        with trainer.weights.in_float32(), atomic_path(run.folder / "model") as draft:
            network.save(draft)
            write_text(draft / "README.md", card)
        write_text(run.folder / "README.md", card)
        write_dev_predictions(run.folder / "dev-predictions.jsonl", dev, predicted)
        run.finish(result)
        return run

    return processes.on_first(save).result
