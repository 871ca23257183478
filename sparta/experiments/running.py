"""One run of an experiment, from its order to its outcome."""

from pathlib import Path
from typing import Any

from sparta.document import Document
from sparta.errors import InputError
from sparta.evaluation.scores import span_scores
from sparta.experiments.holdout import corpus_without, files_without, held_out, write_by_language
from sparta.experiments.orders import OUTCOME, Finetuning, PlannedRun, Pretraining, Projecting
from sparta.experiments.plan import data_stamp
from sparta.formats.reading import stream
from sparta.inference.predictor import Predictor
from sparta.languages import language_of
from sparta.runtime.storage import write_json
from sparta.shared_task.zips import write_submission
from sparta.subtasks import SPANS
from sparta.training.finetuning import Request, train_in
from sparta.training.lifecycle import run_folder
from sparta.training.pretraining.run import pretrain_in
from sparta.translation.projection import project


def carry_out(run: PlannedRun) -> None:
    for path, stamp in run.stamps.items():
        if data_stamp(path) != stamp:
            raise InputError(f"{path} has changed since the experiment began. Start it again.")
    match run.order:
        case Projecting(english, options):
            result = project(english, out=run.product, overwrite=True, **options)
        case Pretraining() as order:
            result = _pretrain(order, run.folder)
        case Finetuning() as order:
            result = _finetune(order, run.folder, run.command)
    write_json(run.folder / OUTCOME, result)


def _pretrain(order: Pretraining, path: Path) -> dict[str, Any]:
    copy = path.with_name(f"{path.name}_corpus.jsonl")
    corpus = corpus_without(held_out(order.holdout, "utf-8"), order.files.train, copy)
    with run_folder("pretrain", path, resume=True) as folder:
        files = {"train": corpus, "dev": []}
        result = pretrain_in(folder, order.settings, files, "utf-8", order.files.is_sample)
    copy.unlink(missing_ok=True)
    return result


def _finetune(order: Finetuning, folder: Path, command: str) -> dict[str, Any]:
    encoding = order.files.encoding
    holdout = held_out(order.holdout, encoding)
    files = files_without(holdout, order, folder, command)
    result = train_in(folder, command, Request(order.settings, order.stated, files))
    if command != "finetune" or not (holdout or order.zips):
        return result
    # With very few labels a model may find nothing, and its F1 of 0 belongs in the table.
    predictor = Predictor(folder, force=True, precision=order.settings.precision)
    predicted = list(predictor.predict(holdout))
    write_by_language(predicted, folder / "predictions", "holdout", encoding)
    languages = dict.fromkeys(document.lang for document in holdout)
    result["holdout"] = {lang or "holdout": _counts(holdout, predicted, lang) for lang in languages}
    result["zips"] = []
    for test in order.zips:
        name = f"subtask{SPANS.number}-{language_of(test) or test.stem}.zip"
        documents = predictor.predict(stream(test, encoding))
        write_submission(folder / "submissions" / name, documents, test, encoding, overwrite=True)
        result["zips"].append(str(folder / "submissions" / name))
    return result


def _counts(gold: list[Document], predicted: list[Document], lang: str | None) -> dict[str, int]:
    """Counts, unlike F1, add up over folds."""
    gold, predicted = ([d for d in side if d.lang == lang] for side in (gold, predicted))
    wanted, found = (sum(len(document.spans) for document in side) for side in (gold, predicted))
    right = round(span_scores(gold, predicted)["recall"] * wanted / 100)
    return {"documents": len(gold), "gold": wanted, "predicted": found, "right": right}
