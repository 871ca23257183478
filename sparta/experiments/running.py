"""One run of an experiment, from its order to its outcome."""

from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.experiments.holdout import SetAside
from sparta.experiments.orders import Finetuning, PlannedRun, Pretraining, Projecting
from sparta.experiments.outcomes import OUTCOME, Outcome, summary_of
from sparta.experiments.plan import data_stamp
from sparta.formats.reading import stream
from sparta.inference.predictor import Predictor
from sparta.runtime.records import write_record
from sparta.shared_task.zips import write_submission
from sparta.subtasks import Subtask
from sparta.training.dev_scores import scores_by_language
from sparta.training.finetuning import Request, train_in
from sparta.training.lifecycle import run_folder
from sparta.training.metrics import tracking
from sparta.training.pretraining.run import pretrain_in
from sparta.translation.projection import project


def carry_out(run: PlannedRun) -> None:
    for path, stamp in run.stamps.items():
        if data_stamp(path) != stamp:
            raise InputError(f"{path} has changed since the experiment began. Start it again.")
    match run.order:
        case Projecting(english, options):
            project(english, out=run.product, overwrite=True, **options)
            outcome = Outcome()
        case Pretraining() as order:
            outcome = _pretrain(order, run.folder)
        case Finetuning() as order:
            outcome = _finetune(order, run.folder, run.command)
    write_record(run.folder / OUTCOME, outcome)


def _pretrain(order: Pretraining, path: Path) -> Outcome:
    corpus = SetAside(order.holdout).corpus_of(order.files.train, copy := path / "corpus.jsonl")
    with run_folder("pretrain", path, resume=True, is_inside_a_job=True) as folder:
        files = {"train": corpus, "dev": []}
        result = pretrain_in(folder, order.settings, files, "utf-8", order.files.is_sample)
    copy.unlink(missing_ok=True)
    return Outcome(summary_of(result, path))


def _finetune(order: Finetuning, folder: Path, command: str) -> Outcome:
    encoding, aside = order.files.encoding, SetAside(order.holdout)
    request = Request(order.settings, order.stated, aside.files_of(order, folder))
    with tracking(folder, order.settings) as track:
        result = train_in(folder, command, request)
        outcome = Outcome(summary_of(result, folder))
        if not (order.scored or order.zips):
            return outcome
        # With very few labels a model may find nothing, and its F1 of 0 belongs in the table.
        predictor = Predictor(folder, force=True, precision=order.settings.precision)
        for subtask in order.scored:
            predictor.require(subtask)
            gold = aside.documents[subtask]
            predicted = list(predictor.predict(gold))
            outcome.holdout += aside.write(subtask, predicted, folder / "predictions", encoding)
            name = "holdout" if subtask == order.heads[0] else f"holdout_{subtask.head}"
            track(_tracked(name, subtask, gold, predicted), result["steps"])
    for name, test in order.zips.items():
        target, documents = folder / "submissions" / name, predictor.predict(stream(test, encoding))
        write_submission(target, documents, test, encoding, overwrite=True)
        outcome.zips.append(str(target))
    return outcome


def _tracked(
    name: str, subtask: Subtask, gold: list[Document], predicted: list[Document]
) -> dict[str, float]:
    """Named as the dev scores are."""
    scores = subtask.counts(gold, predicted).scores()
    by_language = scores_by_language(subtask, list(zip(gold, predicted, strict=True)))
    return {
        f"{name}_f1": scores["f1"],
        f"{name}_precision": scores["precision"],
        f"{name}_recall": scores["recall"],
        **{f"{name}_f1_by_label/{label}": own["f1"] for label, own in scores["labels"].items()},
        **{f"{name}_f1_by_language/{lang}": own["f1"] for lang, own in by_language.items() if lang},
    }
