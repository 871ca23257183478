"""`predict`: test files to Codalab zips."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.labels import foreign_labels
from sparta.formats.layout import find_data, is_sample_file, language_of
from sparta.formats.reading import read, subtask_of
from sparta.formats.submission import check_test, stream_test, write_submission
from sparta.languages import NAMES, language_code
from sparta.progress import is_first_process, progress_bar, say
from sparta.training.picking import newest_run
from sparta.training.sources import Paths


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
    if not is_first_process():
        return {}
    if subtask not in (None, 1, 2, 4):
        raise InputError(f"There is no subtask {subtask} here. Use 1, 2 or 4.")
    typed = [lang] if isinstance(lang, str) else lang or []
    languages = list(dict.fromkeys(map(language_code, typed)))
    gold: dict[str, Path] = {}
    labels: set[str] = set()
    if test is not None and data is not None:
        raise InputError("--data would have no effect beside --test. Give one of them.")
    if test is not None:
        subtask, tests = _named_test(Path(test), languages, subtask, encoding)
        is_sample = is_sample_file(test)
    else:
        layout, subtask = find_data(data), subtask or 4
        available, is_sample, gold = layout.test(subtask), layout.is_sample, layout.gold(subtask)
        for code in languages if available else ["any language"]:
            if code not in available:
                raise InputError(
                    f"{layout.root} has no subtask {subtask} test file for "
                    f"{NAMES.get(code, code)}. Name one with --test."
                )
        tests = {code: available[code] for code in languages or available}
        if subtask == 4 and not model:
            documents = (d for path in layout.train(4).values() for d in read(path, encoding))
            labels = {span.label for document in documents for span in document.spans}
    if is_sample:
        say("Predicting on the bundled sample, which is fictional and model-labelled.")
    counts = {code: check_test(path, encoding) for code, path in tests.items()}

    models = [model] if isinstance(model, str | Path) else list(model or [])
    if not models:
        models = [newest_run(subtask, is_sample, sorted(labels))]
        say(f"Using {models[0]}, the newest finished run that fits.")
    from sparta.inference.predictor import Predictor

    predictor = Predictor(models, fast=fast, force=force, precision=precision)
    predictor.require(subtask)
    for path in tests.values() if subtask == 4 else ():
        if why := foreign_labels(predictor.labels, path, encoding):
            raise InputError(f"{models[0]} predicts {why}.")
    if not is_sample and any(d.trained_on_sample for d in predictor.descriptions):
        say("The model was trained on the fictional sample, so expect a low score on real news.")
    names = (f.resolve().parent.name if f.name == "model" else f.name for f in predictor.folders)
    folder = Path(out) if out else Path("submissions") / "+".join(names)[:200]

    zips = []
    for code, path in tests.items():
        target = folder / (f"subtask{subtask}-{code}.zip" if code else f"subtask{subtask}.zip")
        predictions = predictor.predict(stream_test(path, encoding, code or None))
        shown = _with_progress(predictions, target.name, counts[code])
        write_submission(target, subtask, shown, path, encoding, overwrite)
        entry = {"lang": code or None, "zip": str(target), "test": str(path)}
        zips.append(
            entry | {"documents": counts[code], "gold": code in gold and str(gold[code]) or None}
        )
    return {"subtask": subtask, "models": list(map(str, models)), "sample": is_sample, "zips": zips}


def _named_test(
    test: Path, languages: list[str], subtask: int | None, encoding: str
) -> tuple[int, dict[str, Path]]:
    if not test.is_file():
        raise InputError(f"There is no test file {test}.")
    if len(languages) > 1:
        raise InputError("--test names one file, so give it one --lang.")
    found = subtask_of(test, encoding)
    if subtask not in (None, found):
        raise InputError(f"{test} is a file of subtask {found}, not of subtask {subtask}.")
    return found, {languages[0] if languages else language_of(test) or "": test}


def _with_progress(documents: Iterator[Document], name: str, total: int) -> Iterator[Document]:
    with progress_bar(name, "documents", total) as bar:
        for document in documents:
            yield document
            bar.update()
