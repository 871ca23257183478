"""`pretrain`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sparta.cli import options
from sparta.cli.output import JsonOption, show


def pretrain(
    corpus: Annotated[
        list[Path] | None,
        Option(
            metavar="PATH",
            help="A corpus folder, JSON Lines with `text`, a text file with an article a line, or "
            "a folder of .txt articles. May be repeated. Default: the subtask 1 training texts "
            "in data/, or the sample.",
        ),
    ] = None,
    more: Annotated[list[Path] | None, Argument(metavar="[PATH]...", hidden=True)] = None,
    dev: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Chooses the best epoch. Default: 5%, at most 1,000 articles."),
    ] = None,
    model: options.Model = None,
    recipe: options.Recipe = None,
    epochs: options.Epochs = None,
    batch_size: Annotated[
        int | None, Option(help="Articles in an optimiser step, on any number of devices.")
    ] = None,
    learning_rate: options.LearningRate = None,
    max_length: Annotated[int | None, Option(help="Pieces kept of each article.")] = None,
    max_steps: options.MaxSteps = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    tracker: options.Tracker = None,
    encoding: options.Encoding = None,
    resume: options.Resume = False,
    out: options.Out = None,
    as_json: JsonOption = False,
) -> None:
    """Go on with an encoder's masked-LM training, on news articles.

    Example: sparta pretrain --corpus corpus/translated --epochs 3
    """
    settings = options.settings_of(
        "pretrain",
        assignments,
        model=model,
        epochs=epochs,
        batch_size=batch_size,
        seed=seed,
        learning_rate=learning_rate,
        max_length=max_length,
        max_steps=max_steps,
        tracker=tracker,
    )
    from sparta.pretraining.run import pretrain

    paths = [*(corpus or []), *(more or [])]
    result = pretrain(
        paths, dev=dev, recipe=recipe, out=out, resume=resume, encoding=encoding, **settings
    )
    text = (
        f"{result['run']}: held-out loss {result['dev_loss_before']:.4f} before, "
        f"{result['dev_loss']:.4f} after epoch {result['best_epoch']}"
    )
    text += "\nPre-trained on the bundled fictional sample." * result["sample"]
    show(result, text, as_json, shlex.join(["sparta", "finetune", "--model", result["run"]]))
