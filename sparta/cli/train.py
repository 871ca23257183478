"""`finetune` and `prefinetune`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from sparta.cli import options
from sparta.cli.output import JsonOption, show

Train = Annotated[
    list[Path] | None, Option(metavar="FILE", help="A labelled file. May be repeated.")
]
Dev = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Chooses the best epoch. Default: 10% of the English documents."),
]
Loss = Annotated[str | None, Option(metavar="cross-entropy|dice", help="The loss on words.")]
Reorder = Annotated[int | None, Option(help="Reordered copies of each document. 0 for none.")]


def finetune(
    data: Annotated[
        Path | None,
        Option(metavar="DIR", help="The official files. Default: data/, or the sample."),
    ] = None,
    train: Train = None,
    dev: Dev = None,
    test: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Auxiliary text that occurs in this file is left out."),
    ] = None,
    subtask: Annotated[
        list[int] | None, Option(metavar="1|2|4", help="Whose official files to train on.")
    ] = None,
    lang: Annotated[
        list[str] | None, Option(metavar="en|es|pr", help="Which official files to train on.")
    ] = None,
    model: options.Model = None,
    recipe: options.Recipe = None,
    loss: Loss = None,
    epochs: options.Epochs = None,
    batch_size: options.BatchSize = None,
    learning_rate: options.LearningRate = None,
    reorder: Reorder = None,
    context: Annotated[
        str | None, Option(metavar="document|sentence", help="What a window holds.")
    ] = None,
    max_length: options.MaxLength = None,
    max_steps: options.MaxSteps = None,
    negatives: Annotated[
        float | None, Option(help="Negative documents for each positive one.")
    ] = None,
    span_share: Annotated[float | None, Option(help="Keep this share of the span labels.")] = None,
    span_count: Annotated[
        int | None, Option(help="Keep the span labels of this many documents.")
    ] = None,
    rest: Annotated[
        str | None, Option(metavar="drop|coarse", help="What becomes of the other documents.")
    ] = None,
    folds: Annotated[
        int | None, Option(help="Train this many runs, each with its own fold of every language.")
    ] = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    tracker: options.Tracker = None,
    encoding: options.Encoding = None,
    resume: options.Resume = False,
    out: options.Out = None,
    as_json: JsonOption = False,
) -> None:
    """Train on whatever labels the files carry: spans, sentences, documents.

    Example: sparta finetune --loss dice
    """
    settings = options.settings_of(
        "finetune",
        assignments,
        model=model,
        loss=loss,
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        reorder=reorder,
        context=context,
        max_length=max_length,
        max_steps=max_steps,
        negatives=negatives,
        span_share=span_share,
        span_count=span_count,
        rest=rest,
        folds=folds,
        seed=seed,
        tracker=tracker,
        subtasks=subtask or None,
        languages=lang or None,
    )
    from sparta.training.finetuning import finetune

    result = finetune(
        data=data,
        train=train,
        dev=dev,
        test=test,
        recipe=recipe,
        out=out,
        resume=resume,
        encoding=encoding,
        **settings,
    )
    then = ["sparta", "predict"]
    for run in result.get("runs", [result["run"]]):
        then += ["--model", run]
    then += ["--subtask", str(result["subtasks"][0])] * (4 not in result["subtasks"])
    then += ["--data", str(data)] if data else ["--test", "FILE"] * bool(train)
    show(result, _summary(result), as_json, shlex.join(then))


def prefinetune(
    train: Train = None,
    more: Annotated[list[Path] | None, Argument(metavar="[FILE]...", hidden=True)] = None,
    dev: Dev = None,
    model: options.Model = None,
    recipe: options.Recipe = None,
    loss: Loss = None,
    epochs: options.Epochs = None,
    batch_size: options.BatchSize = None,
    learning_rate: options.LearningRate = None,
    reorder: Reorder = None,
    max_length: options.MaxLength = None,
    max_steps: options.MaxSteps = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    tracker: options.Tracker = None,
    encoding: options.Encoding = None,
    resume: options.Resume = False,
    out: options.Out = None,
    as_json: JsonOption = False,
) -> None:
    """Train on a related task from CoNLL files, to pass on as `finetune --model RUN`.

    Example: sparta prefinetune --train esp.train --encoding latin-1
    """
    settings = options.settings_of(
        "finetune",
        assignments,
        model=model,
        loss=loss,
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        reorder=reorder,
        max_length=max_length,
        max_steps=max_steps,
        seed=seed,
        tracker=tracker,
    )
    from sparta.training.finetuning import prefinetune

    files = [*(train or []), *(more or [])]
    result = prefinetune(
        train=files, dev=dev, recipe=recipe, out=out, resume=resume, encoding=encoding, **settings
    )
    show(result, _summary(result), as_json, f"sparta finetune --model {shlex.quote(result['run'])}")


def _summary(result: dict[str, Any]) -> str:
    when = f"after epoch {result['best_epoch']}" if "best_epoch" in result else "over all folds"
    lines = [f"{result['run']}: dev F1 {result['dev_f1']:.2f} {when}"]
    if len(by_language := result["dev_f1_by_language"]) > 1:
        lines += [f"  {lang}: {f1:.2f}" for lang, f1 in by_language.items()]
    for level, scores in list(result["dev_scores"].items())[1:]:
        lines.append(f"  {level}: macro F1 {scores['f1']:.2f}")
    if result["predicts_only_o"]:
        lines.append("The model predicts only O.")
    if result["sample"]:
        lines.append("Trained and scored on the bundled fictional sample.")
    return "\n".join(lines)
