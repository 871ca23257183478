"""`finetune`, `prefinetune` and `pretrain`."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import sparta
from sparta.cli import options
from sparta.cli.output import JsonOption, predict_command, show
from sparta.errors import InputError
from sparta.training.settings import DistilSettings, FinetuneSettings, PretrainSettings

if TYPE_CHECKING:
    from sparta.training.preview import Preview
    from sparta.training.results import Trained


Train = Annotated[
    list[Path] | None, Option(metavar="FILE", help="A labelled file. May be repeated.")
]
Dev = Annotated[
    list[Path] | None,
    Option(metavar="PATH", help="Chooses the best epoch. Default: a share of the training data."),
]
# A shell pattern after --train or --corpus gives several paths.
More = Annotated[list[Path] | None, Argument(metavar="[PATH]...", hidden=True)]
_SHARED = "model epochs batch_size learning_rate max_length max_steps seed tracker"


@options.with_settings(
    FinetuneSettings,
    f"{_SHARED} loss reorder context negatives span_share span_count rest folds patience",
)
def finetune(
    data: options.Data = None,
    train: Train = None,
    dev: Dev = None,
    test: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Auxiliary text that occurs in this file is left out."),
    ] = None,
    subtask: Annotated[
        list[int] | None, Option(metavar="N", help="Whose official files to train on.")
    ] = None,
    no_dev: Annotated[
        bool, Option("--no-dev", help="Train on all the data, and keep the last epoch.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the settings, the data and the memory, and stop.")
    ] = False,
    lang: Annotated[
        list[str] | None, Option(metavar="en|es|pr", help="Which official files to train on.")
    ] = None,
    recipe: options.Recipe = None,
    assignments: options.Set = None,
    encoding: options.RunEncoding = None,
    resume: options.Resume = False,
    out: options.Out = None,
    as_json: JsonOption = False,
    **settings: Any,
) -> None:
    """Train on whatever labels the files carry: spans, classes and events.

    Example: sparta finetune --loss dice
    """
    settings |= {"subtasks": subtask or None, "languages": lang or None}
    settings["dev_share"] = 0.0 if no_dev else None
    settings = options.settings_of(FinetuneSettings, assignments, **settings)
    settings |= {"recipe": recipe, "out": out, "resume": resume, "encoding": encoding}
    result = sparta.finetune(
        data=data, train=train, dev=dev, test=test, dry_run=dry_run, **settings
    )
    if dry_run:
        return show(result, _preview(result), as_json, "the same command without --dry-run")
    where = ["--data", str(data)] if data else ["--test", "FILE"] * bool(train)
    show(result, _summary(result), as_json, predict_command(result, *where))


@options.with_settings(FinetuneSettings, f"{_SHARED} loss reorder")
def prefinetune(
    train: Train = None,
    more: More = None,
    dev: Dev = None,
    recipe: options.Recipe = None,
    assignments: options.Set = None,
    encoding: options.RunEncoding = None,
    resume: options.Resume = False,
    out: options.Out = None,
    as_json: JsonOption = False,
    **settings: Any,
) -> None:
    """Train on a related task from CoNLL files, to pass on as `finetune --model RUN`.

    Example: sparta prefinetune --train esp.train --encoding latin-1
    """
    settings = options.settings_of(FinetuneSettings, assignments, **settings)
    settings |= {"recipe": recipe, "out": out, "resume": resume, "encoding": encoding}
    result = sparta.prefinetune(train=[*(train or []), *(more or [])] or None, dev=dev, **settings)
    show(result, _summary(result), as_json, f"sparta finetune --model {shlex.quote(result['run'])}")


@options.with_settings(PretrainSettings, _SHARED)
def pretrain(
    corpus: Annotated[
        list[Path] | None,
        Option(
            metavar="PATH",
            help="A corpus folder, a text file with an article a line, or any articles that "
            "`extract` reads. May be repeated. Default: the subtask 1 training texts "
            "in data/, or the sample.",
        ),
    ] = None,
    more: More = None,
    dev: Dev = None,
    recipe: options.Recipe = None,
    assignments: options.Set = None,
    encoding: options.RunEncoding = None,
    resume: options.Resume = False,
    out: options.Out = None,
    as_json: JsonOption = False,
    **settings: Any,
) -> None:
    """Go on with an encoder's masked-LM training, on news articles.

    Example: sparta pretrain --corpus corpus/translated --epochs 3
    """
    settings = options.settings_of(PretrainSettings, assignments, **settings)
    settings |= {"recipe": recipe, "out": out, "resume": resume, "encoding": encoding}
    result = sparta.pretrain([*(corpus or []), *(more or [])], dev=dev, **settings)
    text = (
        f"{result['run']}: held-out loss {result['dev_loss_before']:.4f} before, "
        f"{result['dev_loss']:.4f} after epoch {result['best_epoch']}"
    )
    text += "\nPre-trained on the bundled fictional sample." * result["sample"]
    show(result, text, as_json, f"sparta finetune --model {shlex.quote(result['run'])}")


@options.with_settings(DistilSettings, f"{_SHARED} layers")
def distil(
    teacher: Annotated[
        list[str] | None, Option(metavar="RUN", help="Several make an ensemble.")
    ] = None,
    corpus: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Unlabelled news, as `pretrain` reads it. May be repeated."),
    ] = None,
    more: More = None,
    dev: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Chooses the best epoch. Default: the teacher's dev set."),
    ] = None,
    recipe: options.Recipe = None,
    assignments: options.Set = None,
    encoding: options.RunEncoding = None,
    resume: options.Resume = False,
    out: options.Out = None,
    as_json: JsonOption = False,
    **settings: Any,
) -> None:
    """Train a small, fast model to imitate a run or an ensemble.

    Example: sparta distil --teacher runs/large --corpus news.csv --out runs/small
    """
    if more and not corpus:
        raise InputError(f"{more[0]} follows no --corpus. Give --teacher before each run.")
    settings = options.settings_of(DistilSettings, assignments, **settings)
    settings |= {"recipe": recipe, "out": out, "resume": resume, "encoding": encoding}
    result = sparta.distil(teacher, [*(corpus or []), *(more or [])], dev=dev, **settings)
    show(result, _summary(result), as_json, predict_command(result, "--fast"))


def _preview(result: "Preview") -> str:
    from sparta.runtime.text_tables import text_table

    settings = [[name, json.dumps(value)] for name, value in result["settings"].items()]
    counts = [[unit, f"{count:,}"] for unit, count in result["trained_on"].items()]
    counts.append(["held out as dev", f"{result['dev_documents']:,}"])
    counts += [[f"left out: {cause}", f"{n:,}"] for cause, n in result["left_out"].items()]
    files = [[role, path] for role, paths in result["files"].items() for path in paths]
    tables = [
        text_table([["setting", "value"], *settings], 2),
        text_table([["role", "file"], *files], 2),
    ]
    work = (
        f"It would take {result['steps']:,} steps, with {result['pieces_in_an_epoch']:,} pieces in "
        f"an epoch, and about {result['memory_gb']} GB ({result['device']}, {result['precision']})."
    )
    return "\n\n".join([*tables, text_table([["data", "count"], *counts]), work])


def _summary(result: "Trained") -> str:
    when = f"after epoch {result['best_epoch']}" if "best_epoch" in result else "over all folds"
    score = "no dev score," if result["dev_f1"] is None else f"dev F1 {result['dev_f1']:.2f}"
    lines = [f"{result['run']}: {score} {when}"]
    if len(by_language := result["dev_f1_by_language"]) > 1:
        lines += [f"  {lang}: {f1:.2f}" for lang, f1 in by_language.items()]
    for level, scores in list(result["dev_scores"].items())[1:]:
        lines.append(f"  {level}: F1 {scores['f1']:.2f}")
    if result["predicts_only_o"]:
        lines.append("The model predicts only O.")
    if result["sample"]:
        lines.append("Trained and scored on the bundled fictional sample.")
    return "\n".join(lines)
