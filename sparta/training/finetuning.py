"""`finetune` and `prefinetune`: from files to a finished run."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, cast, overload

import torch

from sparta.errors import InputError
from sparta.formats.memory import Data
from sparta.models.checkpoint import Checkpoint, open_checkpoint
from sparta.models.network import Network
from sparta.models.picking import starting_model
from sparta.models.runs import Run
from sparta.runtime.paths import Paths, existing
from sparta.runtime.progress import each_message_once, say
from sparta.subtasks import SPANS, subtask_of
from sparta.training.continuing import earlier_model, inherited, kept_heads
from sparta.training.dev_scores import read_dev_predictions, summarise, write_dev_predictions
from sparta.training.files import RunFiles, check_files, find_files
from sparta.training.finishing import announce, train_to_the_end
from sparta.training.given import as_files
from sparta.training.labelling import Labelling
from sparta.training.lifecycle import RunFolder, run_folder
from sparta.training.metrics import require_tracker
from sparta.training.preview import Preview, preview
from sparta.training.recipes import resolve, resumed_settings, settings_for, stated_names
from sparta.training.results import Trained
from sparta.training.settings import FinetuneSettings
from sparta.training.supervision import NoDevSet, Supervision, gather_supervision, heads_for
from sparta.training.unused import refuse_unused, unused_on_this_data, unused_settings


@dataclass(frozen=True)
class Request:
    """A run as it was asked for, before its settings are adapted to the starting model."""

    settings: FinetuneSettings
    stated: Collection[str]
    """The settings that the user wrote, which are never adapted."""
    files: RunFiles
    has_recipe: bool = True
    is_strict: bool = False
    """Whether a stated setting that has no effect is refused."""
    is_dry_run: bool = False


@overload
def finetune(*, dry_run: Literal[True], **arguments: Any) -> Preview: ...
@overload
def finetune(*, dry_run: Literal[False] = False, **arguments: Any) -> Trained: ...
def finetune(
    *,
    data: str | Path | None = None,
    train: Paths | Data = None,
    dev: Paths | Data = None,
    test: Paths | Data = None,
    recipe: str | Path | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    encoding: str | None = None,
    dry_run: bool = False,
    kind: str = "finetune",
    **options: Any,
) -> Trained | Preview:
    """Train on whatever labels the data carries. `options` override the recipe's settings."""
    with run_folder(kind, out, resume) as folder:
        roles = {"train": train, "dev": dev, "test": test}
        train, dev, test = (as_files(roles[role], role, folder.scratch) for role in roles)
        resumed, usual_recipe = folder.resumed, SPANS.recipe if kind == "finetune" else kind
        settings = settings_for(FinetuneSettings, resumed, recipe, usual_recipe, options)
        stated = stated_names(recipe, options)
        encoding = encoding or (resumed.record.encoding if resumed else "utf-8")
        if resumed and not (train or data):
            others = existing(dev) or resumed.files("dev"), existing(test) or resumed.files("test")
            files = RunFiles(resumed.files("train"), *others, resumed.record.sample, encoding)
        else:
            files = find_files(settings, data, train, dev, test, encoding)
        if not resumed:
            subtasks = {subtask_of(path, encoding) for path in files.train}
            if not recipe and SPANS not in subtasks:
                settings = resolve(
                    FinetuneSettings, heads_for(settings, subtasks)[0].recipe, options
                )
            if len(subtasks) == 1 and (test or (data and train)):
                raise InputError(
                    f"{'--test' if test else '--data'} would have no effect. It keeps the test "
                    "files' text out of auxiliary files of another subtask, and none trains here."
                )
            is_open = kind == "finetune" and not recipe and "model" not in stated
            settings = replace(
                settings, model=starting_model(settings.model, files.is_sample, is_open)
            )
        if files.is_sample:
            say("Training on the bundled sample, which is fictional and model-labelled.")
        return _carry_out(
            folder, Request(settings, stated, files, bool(recipe), not resumed, dry_run)
        )


def prefinetune(*, train: Paths | Data = None, **arguments: Any) -> Trained:
    """The same training on a related task, to pass on as `finetune(model=...)`."""
    if train is None and not arguments.get("resume"):
        raise InputError("Name the related task's files: sparta prefinetune --train FILE")
    return finetune(train=train, kind="prefinetune", **arguments)


def train_in(path: Path, command: str, request: Request) -> Trained:
    """Start or continue a run that belongs to a larger job."""
    with run_folder(command, path, resume=True, is_inside_a_job=True) as folder:
        if folder.resumed:
            settings = resumed_settings(FinetuneSettings, folder.resumed, asdict(request.settings))
            request = replace(request, settings=settings)
        return cast(Trained, _carry_out(folder, request))


def _carry_out(folder: RunFolder, request: Request) -> Trained | Preview:
    files = request.files
    if not request.is_dry_run and (result := folder.finished_result(files.by_role, Trained)):
        return result
    settings, supervision, checkpoint, heads = _prepare(folder, request)

    def start() -> Run:
        facts = {"sample": files.is_sample, "encoding": files.encoding}
        return folder.start(request.settings, settings, files.by_role, checkpoint, **facts)

    if settings.folds and not settings.fold and not request.is_dry_run:
        return _train_folds(folder, start(), settings, files)
    torch.manual_seed(settings.seed)
    length = checkpoint.window_length(settings.max_length, settings.native_length)
    network = Network(
        checkpoint, replace(supervision.description, max_length=length), settings.dropout
    )
    task = Labelling(network, supervision.train, supervision.dev, settings, folder.processes)
    if request.is_dry_run:
        return preview(task, supervision, files)
    announce(supervision)
    network.heads.load_state_dict(heads, strict=False)
    # A state holds up to five numbers a weight, and the old one stays until the new one is whole.
    state_bytes = 20 * sum(parameter.numel() for parameter in network.parameters())
    folder.require_space(2 * state_bytes + sum(f.stat().st_size for f in checkpoint.weight_files))
    return train_to_the_end(start(), task, supervision)


@each_message_once()
def _prepare(
    folder: RunFolder, request: Request
) -> tuple[FinetuneSettings, Supervision, Checkpoint, dict[str, torch.Tensor]]:
    """Read the data and open the model. Gives the settings as they train, and the kept heads."""
    settings, files = request.settings, request.files
    refused = request.stated if request.is_strict else ()
    require_tracker(settings)
    classes = check_files(files)
    if classes and settings.document_loss is None and not folder.resumed:
        if len(classes) > 1:
            settings = replace(settings, document_loss=True)
        else:
            say(f"Every row of spans has the label {min(classes)}, so that alone teaches nothing.")
    if not folder.resumed and folder.command == "finetune":
        settings = inherited(settings, request.stated, shape=not request.has_recipe)
    refuse_unused(
        {*refused, "--dev"} if request.is_strict else (), unused_settings(settings, files)
    )
    supervision = _supervision(files, settings)
    checkpoint, heads = open_checkpoint(settings.model), {}
    if settings.keep_heads and folder.command == "finetune":
        heads = kept_heads(checkpoint, supervision.description)
    is_sentence_encoder = bool(checkpoint.native_length)
    refuse_unused(refused, unused_on_this_data(settings, supervision, heads, is_sentence_encoder))
    adapts = settings.native_context and is_sentence_encoder and not folder.resumed
    if adapts and _is_free_tagger(request, supervision):
        size = settings.batch_size * (1 if "batch_size" in request.stated else 2)
        settings = replace(settings, context="sentence", batch_size=size, native_context=False)
        description = replace(supervision.description, single_sentences=True)
        supervision = replace(supervision, description=description)
    is_fast = any(settings.head_rate(f"heads.{name}") for name in heads)
    if is_fast and "head_learning_rate" not in request.stated and not folder.resumed:
        # The recipes' high rate is for a head that starts from nothing.
        settings = replace(settings, head_learning_rate=None)
    return settings.at_width(checkpoint.width), supervision, checkpoint, heads


def _is_free_tagger(request: Request, supervision: Supervision) -> bool:
    """A tagger alone, for which nothing was asked that needs windows of several sentences."""
    description, settings = supervision.description, request.settings
    is_plain = description.subtasks == {SPANS} and not description.single_sentences
    return is_plain and not settings.reorder and "fresh_order" not in request.stated


def _supervision(files: RunFiles, settings: FinetuneSettings) -> Supervision:
    earlier = earlier_model(settings)
    if not settings.folds or settings.fold:
        return gather_supervision(files, settings, earlier)
    if files.dev:
        raise InputError(
            "--folds makes its own dev sets from the training files. Leave out --dev or --folds."
        )
    # The last fold is the smallest. What it refuses is refused before a folder is made.
    try:
        return gather_supervision(files, replace(settings, fold=settings.folds), earlier)
    except NoDevSet:
        raise InputError(
            f"There are too few documents for {settings.folds} folds. Give --folds a lower number."
        ) from None


def _train_folds(
    folder: RunFolder, run: Run, settings: FinetuneSettings, files: RunFiles
) -> Trained:
    """Train RUN/fold-1 to RUN/fold-K, and score each document by the fold that held it out."""
    results = []
    for fold in range(1, (settings.folds or 0) + 1):
        say(f"Fold {fold} of {settings.folds}.")
        request = Request(replace(settings, fold=fold), asdict(settings), files)
        results.append(train_in(run.folder / f"fold-{fold}", folder.command, request))

    def finish() -> Trained:
        pairs = [pair for result in results for pair in read_dev_predictions(Path(result["run"]))]
        write_dev_predictions(run.folder, pairs)
        result: Trained = {
            "run": str(run.folder),
            **summarise(pairs),
            "runs": [result["run"] for result in results],
            "dev_f1_by_fold": [result["dev_f1"] for result in results],
            "seconds": round(sum(result["seconds"] for result in results), 1),
            "predicts_only_o": any(result["predicts_only_o"] for result in results),
            "subtasks": results[0]["subtasks"],
            "labels": results[0]["labels"],
            "sample": results[0]["sample"],
        }
        return run.finish(result)

    say(
        f"{run.folder} holds {len(results)} models, and plain `sparta predict` picks none of them. "
        "Name them with --model, or make them one with `sparta average`."
    )
    return folder.processes.on_first(finish)
