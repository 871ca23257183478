"""`finetune` and `prefinetune`: from files to a finished run."""

import time
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from sparta.errors import InputError
from sparta.formats.reading import subtask_of
from sparta.models.checkpoint import Checkpoint, open_checkpoint
from sparta.models.network import Network
from sparta.progress import say
from sparta.storage import atomic_path, remove, write_text
from sparta.training.card import model_card
from sparta.training.continuing import inherited, kept_heads
from sparta.training.dev_scores import summarise, write_dev_predictions
from sparta.training.folds import pool_folds
from sparta.training.labelling import Labelling
from sparta.training.loop import Trainer
from sparta.training.metrics import require_tracker
from sparta.training.picking import starting_model
from sparta.training.processes import Processes
from sparta.training.recipes import resolve, stated_names
from sparta.training.resuming import resumed_settings, start_or_resume
from sparta.training.runs import Run, open_run, read_run, require_space
from sparta.training.settings import FinetuneSettings
from sparta.training.sources import Paths, Sources, check_sources, find_sources, paths_of
from sparta.training.supervision import NoDevSet, Supervision, gather_supervision, heads_for
from sparta.training.unused import refuse_unused, unused_on_this_data, unused_settings


@dataclass(frozen=True)
class Request:
    """A run as it was asked for, before its settings are adapted to the starting model."""

    command: str
    settings: FinetuneSettings
    stated: Collection[str]
    """The settings that the user wrote, which are never adapted."""
    sources: Sources
    encoding: str
    out: str | Path | None
    resumed: Run | None = None
    has_recipe: bool = True
    is_strict: bool = False
    """Whether a stated setting that has no effect is refused."""

    def record(self) -> Run:
        sources, notes = self.sources, {"sample": self.sources.is_sample, "encoding": self.encoding}
        files = {"train": sources.train, "dev": sources.dev, "test": sources.test}
        return open_run(self.command, self.resumed, self.out, self.settings, files, notes)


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
    resumed, settings, encoding = start_or_resume(
        kind, FinetuneSettings, out, resume, recipe, options, encoding, Processes()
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
    stated = stated_names(recipe, options)
    if not resumed:
        subtasks = {subtask_of(path, encoding) for path in sources.train}
        if not recipe and 4 not in subtasks:
            usual = "classifier" if 1 in subtasks else "sentences"
            settings = resolve(FinetuneSettings, usual, options)
        if len(subtasks) == 1 and (test or (data and train)):
            raise InputError(
                f"{'--test' if test else '--data'} would have no effect. It keeps the test files' "
                "text out of auxiliary subtask 1 or 2 files, and none trains here."
            )
        is_open = kind == "finetune" and not recipe and "model" not in stated
        settings = replace(
            settings, model=starting_model(settings.model, sources.is_sample, is_open)
        )
    if sources.is_sample:
        say("Training on the bundled sample, which is fictional and model-labelled.")
    asked = (kind, settings, stated, sources, encoding, out, resumed)
    return _carry_out(Request(*asked, has_recipe=bool(recipe), is_strict=not resumed))


def train_on(request: Request) -> dict[str, Any]:
    """Start or continue the run in the request's folder, which belongs to a larger job."""
    assert request.out
    folder = Path(request.out)
    require_tracker(request.settings)
    if resumed := Processes().on_first(
        lambda: (folder / "run.json").is_file() and read_run(folder)
    ):
        settings = resumed_settings(resumed, FinetuneSettings, asdict(request.settings))
        request = replace(request, settings=settings, resumed=resumed)
    return _carry_out(request)


def _carry_out(request: Request) -> dict[str, Any]:
    processes = Processes()
    if request.resumed and request.resumed.is_finished:
        say(f"{request.resumed.folder} has finished already.")
        return request.record().result
    settings, supervision, checkpoint, heads = _prepare(request)
    if settings.folds and not settings.fold:
        return _train_folds(request, settings, processes)
    for cause, count in supervision.left_out.items():
        say(f"Left out {count} {cause}.")
    used = ", ".join(f"{count} {unit}" for unit, count in supervision.used.items())
    say(f"Training on {used}; {len(supervision.dev)} held out as dev.")

    torch.manual_seed(settings.seed)
    length = checkpoint.window_length(settings.max_length, settings.native_length)
    description = replace(supervision.description, max_length=length)
    network = Network(checkpoint, description, settings.dropout)
    task = Labelling(network, supervision.train, supervision.dev, settings, processes)
    network.heads.load_state_dict(heads, strict=False)
    # A state holds up to five numbers a weight, and the old one stays until the new one is whole.
    state_bytes = 20 * sum(parameter.numel() for parameter in network.parameters())
    model_bytes = sum(file.stat().st_size for file in checkpoint.weight_files)
    require_space(request.out, 2 * state_bytes + model_bytes)
    run = processes.on_first(request.record)
    with run.claimed():
        run = processes.on_first(lambda: run.use(settings))
        return _train(run, task, supervision, settings, processes)


def _prepare(
    request: Request,
) -> tuple[FinetuneSettings, Supervision, Checkpoint, dict[str, torch.Tensor]]:
    """Read the data and open the model. Gives the settings as they train, and the kept heads."""
    settings, sources, encoding = request.settings, request.sources, request.encoding
    refused = request.stated if request.is_strict else ()
    check_sources(sources, encoding)
    if not request.resumed and request.command == "finetune":
        settings = inherited(settings, request.stated, shape=not request.has_recipe)
    refuse_unused(refused, unused_settings(settings, sources, encoding))
    _, has_head = heads_for(settings, {subtask_of(path, encoding) for path in sources.train})
    for path in sources.dev if request.is_strict else ():
        if not has_head[subtask := subtask_of(path, encoding)]:
            raise InputError(
                f"--dev {path} would have no effect: no subtask {subtask} head trains."
            )
    supervision = _supervision(sources, settings, encoding)
    refuse_unused(refused, unused_on_this_data(settings, supervision))

    checkpoint, heads = open_checkpoint(settings.model), {}
    if settings.keep_heads and request.command == "finetune":
        heads = kept_heads(checkpoint, supervision.description)
    if settings.prior_bias and "words.bias" in heads:
        refuse_unused(refused, {"prior_bias": "the model's own head is kept"})
    if settings.native_length and not checkpoint.native_length:
        refuse_unused(refused, {"native_length": f"{checkpoint.name} is no sentence encoder"})
    is_fast = any(settings.head_rate(f"heads.{name}") for name in heads)
    if is_fast and "head_learning_rate" not in request.stated and not request.resumed:
        # The recipes' high rate is for a head that starts from nothing.
        settings = replace(settings, head_learning_rate=None)
    return settings.at_width(checkpoint.width), supervision, checkpoint, heads


def _supervision(sources: Sources, settings: FinetuneSettings, encoding: str) -> Supervision:
    if not settings.folds or settings.fold:
        return gather_supervision(sources, settings, encoding)
    if sources.dev:
        raise InputError(
            "--folds makes its own dev sets from the training files. Leave out --dev or --folds."
        )
    # The last fold is the smallest. What it refuses is refused before a folder is made.
    try:
        return gather_supervision(sources, replace(settings, fold=settings.folds), encoding)
    except NoDevSet:
        raise InputError(
            f"There are too few documents for {settings.folds} folds. Give --folds a lower number."
        ) from None


def _train_folds(
    request: Request, settings: FinetuneSettings, processes: Processes
) -> dict[str, Any]:
    """Train RUN/fold-1 to RUN/fold-K, and score each document by the fold that held it out."""
    assert settings.folds
    run, results = processes.on_first(request.record), []
    with run.claimed():
        run = processes.on_first(lambda: run.use(settings))
        for fold in range(1, settings.folds + 1):
            say(f"Fold {fold} of {settings.folds}.")
            own, folder = replace(settings, fold=fold), run.folder / f"fold-{fold}"
            asked = (request.command, own, asdict(own), request.sources, request.encoding, folder)
            results.append(train_on(Request(*asked)))
        return processes.on_first(lambda: pool_folds(run, results))


def prefinetune(*, train: Paths, **arguments: Any) -> dict[str, Any]:
    """The same training on a related task, to pass on as `finetune(model=...)`."""
    if not train and not arguments.get("resume"):
        raise InputError("Name the related task's files: sparta prefinetune --train FILE")
    return finetune(train=train, kind="prefinetune", **arguments)


def _train(
    run: Run,
    task: Labelling,
    supervision: Supervision,
    settings: FinetuneSettings,
    processes: Processes,
) -> dict[str, Any]:
    started = time.monotonic()
    # FSDP's lockstep does not suit documents of any length, and fine-tuning fits on one device.
    processes.shards = False
    trainer = Trainer(task, settings, processes, run.folder)
    processes.on_first(lambda: run.note(machine=trainer.machine()))
    best = trainer.train()
    run.record["machine"] = trainer.machine()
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
