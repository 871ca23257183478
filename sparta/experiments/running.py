"""One run of an experiment, from its order to its outcome."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import sparta
from sparta.document import Document
from sparta.errors import InputError
from sparta.evaluation.scoring import span_scores
from sparta.experiments.holdout import (
    corpus_without,
    holdout_of,
    sources_without,
    write_by_language,
)
from sparta.experiments.plan import OUTCOME, digest_of
from sparta.formats.layout import is_sample_file, language_of
from sparta.formats.submission import stream_test, write_submission
from sparta.inference.predictor import Predictor
from sparta.storage import write_json
from sparta.training.finetuning import Request, train_on
from sparta.training.runs import read_run
from sparta.training.settings import FinetuneSettings, settings_from


def carry_out(order: Mapping[str, Any]) -> None:
    folder = Path(order["folder"])
    for path, digest in order["digests"].items():
        if digest_of(Path(path)) != digest:
            raise InputError(f"{path} has changed since the experiment began. Start it again.")
    if order["command"] == "project":
        result = sparta.project(order["path"], out=order["out"], overwrite=True, **order["options"])
    elif order["command"] == "pretrain":
        result = _pretrain(order, folder)
    else:
        result = _finetune(order, folder)
    write_json(folder / OUTCOME, result)


def _pretrain(order: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    named = list(map(Path, order["corpus"]))
    copy = folder.with_name(f"{folder.name}_corpus.jsonl")
    corpus = corpus_without(holdout_of(order), named, copy)
    sparta.pretrain(corpus, recipe=order["recipe"], out=folder, resume=True, **order["options"])
    run = read_run(folder)
    # A filtered copy of the sample is still the sample.
    run.record["sample"] = run.record["result"]["sample"] = all(map(is_sample_file, named))
    run.save()
    copy.unlink(missing_ok=True)
    return run.result


def _finetune(order: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    holdout, encoding = holdout_of(order), order["encoding"]
    sources = sources_without(holdout, order)
    settings = settings_from(FinetuneSettings, order["settings"])
    result = train_on(
        Request(order["command"], settings, order["stated"], sources, encoding, folder)
    )
    if order["command"] != "finetune" or not (holdout or order.get("zips")):
        return result
    # With very few labels a model may find nothing, and its F1 of 0 belongs in the table.
    predictor = Predictor(folder, force=True, precision=settings.precision)
    predicted = list(predictor.predict(holdout))
    write_by_language(predicted, folder / "predictions", "holdout", encoding)
    result["holdout"] = {
        lang or "holdout": _counts(
            *([d for d in s if d.lang == lang] for s in (holdout, predicted))
        )
        for lang in dict.fromkeys(document.lang for document in holdout)
    }
    result["zips"] = []
    for test in map(Path, order.get("zips", ())):
        target = folder / "submissions" / f"subtask4-{language_of(test) or test.stem}.zip"
        documents = predictor.predict(stream_test(test, encoding))
        write_submission(target, 4, documents, test, encoding, overwrite=True)
        result["zips"].append(str(target))
    return result


def _counts(gold: list[Document], predicted: list[Document]) -> dict[str, int]:
    """Counts, unlike F1, add up over folds."""
    wanted, found = (sum(len(document.spans) for document in side) for side in (gold, predicted))
    right = round(span_scores(gold, predicted)["recall"] * wanted / 100)
    return {"documents": len(gold), "gold": wanted, "predicted": found, "right": right}
