"""`predict`: test files to Codalab zips."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.reading import read, stream
from sparta.languages import NAMES, language_code, language_of
from sparta.models.picking import newest_run
from sparta.runtime.paths import Paths, as_list
from sparta.runtime.progress import progress_bar, say
from sparta.runtime.ranks import rank
from sparta.shared_task.labels import foreign_labels
from sparta.shared_task.layout import find_data, is_sample_file
from sparta.shared_task.zips import write_submission
from sparta.subtasks import SPANS, Subtask, numbered, subtask_of


def predict(
    *,
    lang: str | Sequence[str] | None = None,
    subtask: int | None = None,
    test: str | Path | None = None,
    data: str | Path | None = None,
    model: Paths = None,
    out: str | Path | None = None,
    fast: bool = False,
    force: bool = False,
    overwrite: bool = False,
    precision: str = "auto",
    encoding: str = "utf-8",
) -> dict[str, Any]:
    """Write one checked zip for each language. Several models make an ensemble."""
    if rank() != 0:
        return {}
    asked = None if subtask is None else numbered(subtask)
    languages = list(dict.fromkeys(language_code(str(typed)) for typed in as_list(lang)))
    gold: dict[str, Path] = {}
    labels: set[str] = set()
    if test is not None and data is not None:
        raise InputError("--data would have no effect beside --test. Give one of them.")
    if test is not None:
        task, tests = _named_test(Path(test), languages, asked, encoding)
        is_sample = is_sample_file(test)
    else:
        layout, task = find_data(data), asked or SPANS
        available, is_sample, gold = layout.test(task), layout.is_sample, layout.gold(task)
        for code in languages if available else ["any language"]:
            if code not in available:
                raise InputError(
                    f"{layout.root} has no {task} test file for "
                    f"{NAMES.get(code, code)}. Name one with --test."
                )
        tests = {code: available[code] for code in languages or available}
        if task is SPANS and not model:
            documents = (d for path in layout.train(SPANS).values() for d in read(path, encoding))
            labels = {span.label for document in documents for span in document.spans}
    if is_sample:
        say("Predicting on the bundled sample, which is fictional and model-labelled.")
    counts = {code: task.count_test(path, encoding) for code, path in tests.items()}

    models = as_list(model)
    if not models:
        models = [newest_run(task, is_sample, sorted(labels))]
        say(f"Using {models[0]}, the newest finished run that fits.")
    from sparta.inference.predictor import Predictor

    predictor = Predictor(models, fast=fast, force=force, precision=precision)
    predictor.require(task)
    for path in tests.values() if task is SPANS else ():
        if why := foreign_labels(predictor.labels, path, encoding):
            raise InputError(f"{models[0]} predicts {why}.")
    if not is_sample and any(d.trained_on_sample for d in predictor.descriptions):
        say("The model was trained on the fictional sample, so expect a low score on real news.")
    names = (checkpoint.run_name for checkpoint in predictor.checkpoints)
    folder = Path(out) if out else Path("submissions") / "+".join(names)[:200]

    zips = []
    for code, path in tests.items():
        target = folder / f"subtask{task.number}{code and '-'}{code}.zip"
        predictions = predictor.predict(stream(path, encoding, code or None))
        shown = _with_progress(predictions, target.name, counts[code])
        write_submission(target, shown, path, encoding, overwrite)
        entry = {"lang": code or None, "zip": str(target), "test": str(path)}
        zips.append(
            entry | {"documents": counts[code], "gold": code in gold and str(gold[code]) or None}
        )
    return {
        "subtask": task.number,
        "models": list(map(str, models)),
        "sample": is_sample,
        "zips": zips,
    }


def _named_test(
    test: Path, languages: list[str], subtask: Subtask | None, encoding: str
) -> tuple[Subtask, dict[str, Path]]:
    if not test.is_file():
        raise InputError(f"There is no test file {test}.")
    if len(languages) > 1:
        raise InputError("--test names one file, so give it one --lang.")
    found = subtask_of(test, encoding)
    if subtask not in (None, found):
        raise InputError(f"{test} is a file of {found}, not of {subtask}.")
    return found, {languages[0] if languages else language_of(test) or "": test}


def _with_progress(documents: Iterator[Document], name: str, total: int) -> Iterator[Document]:
    with progress_bar(name, "documents", total) as bar:
        for document in documents:
            yield document
            bar.update()
