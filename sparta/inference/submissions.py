"""`predict`: test files to Codalab zips, or to labelled files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.converting import write_new
from sparta.formats.kinds import TOOL_KINDS, WORD_KINDS, FileKind, kind_of
from sparta.formats.reading import read, stream
from sparta.formats.writing import SUFFIXES, form_named
from sparta.languages import NAMES, any_code, language_code, language_of
from sparta.models.picking import newest_run
from sparta.runtime.paths import Paths, as_list
from sparta.runtime.progress import each_message_once, progress_bar, say
from sparta.runtime.ranks import rank
from sparta.shared_task.labels import foreign_labels
from sparta.shared_task.layout import Layout, find_data, is_sample_file, language_in_layout
from sparta.shared_task.zips import write_submission, zip_name
from sparta.subtasks import EVENTS, SPANS, SUBTASKS, Subtask, numbered, subtask_of

if TYPE_CHECKING:
    from sparta.inference.predictor import Predictor


class Target(NamedTuple):
    subtask: Subtask
    lang: str
    """Empty where nothing tells it."""
    path: Path
    gold: Path | None = None


class Written(TypedDict, total=False):
    subtask: int
    lang: str | None
    zip: str
    path: str
    """In place of `zip`, for a file in another form."""
    test: str
    documents: int
    gold: str | None


class Predicted(TypedDict, total=False):
    subtask: int
    """That of the first file."""
    models: list[str]
    sample: bool
    zips: list[Written]
    files: list[Written]


@each_message_once()
def predict(
    *,
    lang: str | Sequence[str] | None = None,
    subtask: int | None = None,
    test: str | Path | None = None,
    data: str | Path | None = None,
    model: Paths = None,
    out: str | Path | None = None,
    to: str | None = None,
    fast: bool = False,
    force: bool = False,
    overwrite: bool = False,
    precision: str = "auto",
    encoding: str = "utf-8",
) -> Predicted:
    """Write a checked zip for every test file that the model can answer.

    Several models make an ensemble. `to` asks for another form, and "same" for the test file's.
    """
    if rank() != 0:
        return {}
    asked = None if subtask is None else numbered(subtask)
    languages = list(dict.fromkeys(any_code(str(typed)) for typed in as_list(lang)))
    if test is not None and not isinstance(test, str | Path):
        raise InputError("`test` is a path. For texts in memory, use Predictor(model).predict.")
    if test is not None and data is not None:
        raise InputError("--data would have no effect beside --test. Give one of them.")
    layout = find_data(data) if test is None else None
    if layout:
        tests, is_sample = _official_tests(layout, languages, asked), layout.is_sample
    else:
        tests = [_named_test(Path(str(test)), languages, asked, encoding)]
        is_sample = is_sample_file(tests[0].path)
    forms = {test.path: _form(to, test, encoding) for test in tests}
    if is_sample:
        say("Predicting on the bundled sample, which is fictional and model-labelled.")
    if not (models := as_list(model)):
        wanted: list[Subtask] = [SPANS] * (test is not None and any(forms.values()))
        wanted += dict.fromkeys(test.subtask for test in tests)
        labels = _training_labels(layout, encoding) if layout and SPANS in wanted else []
        models = [newest_run(wanted, is_sample, labels, force)]
        say(f"Using {models[0]}, the newest finished run that fits.")
    from sparta.inference.predictor import Predictor

    predictor = Predictor(models, fast=fast, force=force, precision=precision)
    tests = _answerable(tests, forms, predictor, encoding)
    if not is_sample and any(d.trained_on_sample for d in predictor.descriptions):
        say("The model was trained on the fictional sample, so expect a low score on real news.")
    counts = [None if forms[t.path] else t.subtask.count_test(t.path, encoding) for t in tests]
    names = (checkpoint.run_name for checkpoint in predictor.checkpoints)
    folder = Path(out) if out else Path("submissions") / "+".join(names)[:200]

    result = Predicted(subtask=tests[0].subtask.number, models=list(map(str, models)))
    result |= Predicted(sample=is_sample, zips=[], files=[])
    for (task, code, path, gold), count in zip(tests, counts, strict=True):
        name = zip_name(task, code)
        documents = predictor.predict(stream(path, encoding, code if code in NAMES else None))
        entry = Written(subtask=task.number, lang=code or None, test=str(path))
        entry["gold"] = str(gold) if gold else None
        if form := forms[path]:
            target = (
                folder / f"{Path(name).stem if layout else path.stem}-predicted{SUFFIXES[form]}"
            )
            tagged = list(with_progress(documents, target.name, count))
            write_new(target, tagged, form, is_predicted=True, overwrite=overwrite)
            result["files"].append(entry | Written(path=str(target), documents=len(tagged)))
        else:
            shown = with_progress(documents, name, count)
            write_submission(folder / name, shown, path, encoding, overwrite)
            result["zips"].append(entry | Written(zip=str(folder / name), documents=count or 0))
    return result


def _official_tests(layout: Layout, languages: list[str], asked: Subtask | None) -> list[Target]:
    tests = [
        Target(task, code, path, layout.gold(task).get(code))
        for task in ([asked] if asked else SUBTASKS)
        for code, path in layout.test(task).items()
    ]
    for code in languages if tests else ["any language"]:
        if code not in {test.lang for test in tests}:
            raise InputError(
                f"{layout.root} has no {f'{asked} ' if asked else ''}test file for "
                f"{NAMES.get(code, code)}. Name one with --test."
            )
    return [
        test
        for task in SUBTASKS
        for code in languages or [""]
        for test in tests
        if test.subtask is task and code in ("", test.lang)
    ]


def _named_test(test: Path, languages: list[str], asked: Subtask | None, encoding: str) -> Target:
    if not test.is_file():
        raise InputError(f"There is no test file {test}.")
    if len(languages) > 1:
        raise InputError("--test names one file, so give it one --lang.")
    found = subtask_of(test, encoding)
    if asked not in (None, found):
        raise InputError(f"{test} is a file of {found}, not of {asked}.")
    if languages and not languages[0].isalpha():  # It becomes part of a file's name.
        language_code(languages[0])
    code = languages[0] if languages else language_of(test) or language_in_layout(test)
    return Target(found, code or "", test)


def _form(to: str | None, test: Target, encoding: str) -> FileKind | None:
    """None for a zip. An annotation tool's file is not one of the task's, and keeps its form."""
    kind, to = kind_of(test.path, encoding), to and to.lower()
    if to == "zip" or (to is None and kind not in TOOL_KINDS):
        return None
    if to in (None, "same"):
        return kind if kind in WORD_KINDS else FileKind.SPAN_ROWS
    return form_named(str(to), "zip", "same")


def _training_labels(layout: Layout, encoding: str) -> list[str]:
    documents = (d for path in layout.train(SPANS).values() for d in read(path, encoding))
    return sorted({span.label for document in documents for span in document.spans})


def _answerable(
    tests: list[Target], forms: dict[Path, FileKind | None], predictor: "Predictor", encoding: str
) -> list[Target]:
    if len(tests) == 1 and forms[tests[0].path] and SPANS in predictor.subtasks:
        tests = [tests[0]._replace(subtask=SPANS)] if tests[0].subtask is not EVENTS else tests
    answerable = [test for test in tests if test.subtask in predictor.subtasks]
    for test in answerable or tests:
        predictor.require(test.subtask)
        is_scored = test.subtask is SPANS and not forms[test.path]
        if is_scored and (why := foreign_labels(predictor.labels, test.path, encoding)):
            raise InputError(f"{predictor.checkpoints[0].name} predicts {why}.")
        if test.subtask is EVENTS and forms[test.path]:
            raise InputError(
                f"Only a zip can hold clusters. Choose another --subtask than {EVENTS}."
            )
    for code in {test.lang for test in tests} - {test.lang for test in answerable}:
        needs = " or ".join(str(test.subtask) for test in tests if test.lang == code)
        say(f"No zip is written for {NAMES.get(code, code)}: it needs a model for {needs}.")
    return answerable


def with_progress(
    documents: Iterator[Document], name: str, total: int | None
) -> Iterator[Document]:
    with progress_bar(name, "documents", total) as bar:
        for document in documents:
            yield document
            bar.update()
