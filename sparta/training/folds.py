"""K-fold training, which gives a language with 30 documents a dev score of its own."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.models.checkpoint import open_checkpoint
from sparta.progress import say
from sparta.storage import write_text
from sparta.training.dev_scores import read_dev_predictions, summarise
from sparta.training.finetuning import finetune
from sparta.training.processes import Processes
from sparta.training.runs import Run, open_run
from sparta.training.settings import Settings
from sparta.training.sources import Sources
from sparta.training.supervision import gather_supervision


def train_folds(
    record: Callable[[], Run], settings: Settings, sources: Sources, encoding: str
) -> dict[str, Any]:
    """Train RUN/fold-1 to RUN/fold-K, and score each document by the fold that held it out."""
    assert settings.folds
    if sources.dev:
        raise InputError(
            "--folds makes its own dev sets from the training files. Leave out --dev or --folds."
        )
    # The last fold is the smallest. What it refuses is refused before a folder is made.
    try:
        gather_supervision(sources, replace(settings, fold=settings.folds), encoding)
    except InputError as problem:
        if "to score the epochs on" not in str(problem):
            raise
        raise InputError(
            f"There are too few documents for {settings.folds} folds. Give --folds a lower number."
        ) from None
    open_checkpoint(settings.model)
    processes = Processes()
    run = processes.on_first(record)
    with run.claimed():
        results = []
        for fold in range(1, settings.folds + 1):
            say(f"Fold {fold} of {settings.folds}.")
            folder, own = run.folder / f"fold-{fold}", replace(settings, fold=fold)
            results.append(train_on(sources, own, folder, encoding, run.record["kind"]))
        return processes.on_first(lambda: _finish(run, results))


def train_on(
    sources: Sources, settings: Settings, folder: Path, encoding: str, kind: str
) -> dict[str, Any]:
    """Start or continue the run in `folder`, on exactly these files and settings."""

    def record() -> None:
        if not (folder / "run.json").is_file():
            files = {"train": sources.train, "dev": sources.dev, "test": sources.test}
            notes = {"sample": sources.is_sample, "encoding": encoding}
            open_run(kind, None, folder, settings, files, notes)

    Processes().on_first(record)
    machine = {"piece_budget": settings.piece_budget, "tracker": settings.tracker}
    return finetune(out=folder, resume=True, kind=kind, **machine)  # type: ignore[arg-type]


def _finish(run: Run, results: list[dict[str, Any]]) -> dict[str, Any]:
    parts = (Path(result["run"], "dev-predictions.jsonl") for result in results)
    pooled = run.folder / "dev-predictions.jsonl"
    write_text(pooled, "".join(path.read_text(encoding="utf-8") for path in parts))
    run.finish(
        summarise(*read_dev_predictions(pooled))
        | {
            "runs": [result["run"] for result in results],
            "dev_f1_by_fold": [result["dev_f1"] for result in results],
            "seconds": round(sum(result["seconds"] for result in results), 1),
            "predicts_only_o": any(result["predicts_only_o"] for result in results),
        }
        | {name: results[0][name] for name in ("subtasks", "labels", "sample")}
    )
    say(
        f"{run.folder} holds {len(results)} models, and plain `sparta predict` picks none of them. "
        "Name them with --model, or make them one with `sparta average`."
    )
    return run.result
