"""`sparta check`: faults, statistics and overlap of data files, and submissions' form."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path

from sparta.errors import InputError
from sparta.formats.census import CONFLICTS, DUPLICATES, NO_ID, REPEATED_ID, Census
from sparta.formats.kinds import ANSWER_KINDS, TOOL_KINDS, NotLabelled, kind_of
from sparta.formats.lines import is_zip
from sparta.formats.word_lists import NAME_FILES
from sparta.languages import language_of
from sparta.runtime.paths import Paths, existing, files_by_folder
from sparta.shared_task.check_results import Checked, CheckedFile, CheckedSubmission, LanguageCounts
from sparta.shared_task.labels import foreign_labels
from sparta.shared_task.layout import (
    find_data,
    is_sample_file,
    language_in_layout,
    number_in_path,
    sample_dir,
    split_of,
)
from sparta.shared_task.overlaps import describe_overlap, overlaps_of
from sparta.shared_task.zips import check_submission, zip_name
from sparta.subtasks import BY_NUMBER, EVENTS, SPANS, SUBTASKS, Subtask, subtask_of

FAULTS_LISTED = 20
"""For each file. The rest are only counted."""

_SUFFIXES = {".txt", ".json", ".jsonl", ".zip", ".parquet", ".tsv", ".train", ".testa", ".testb"}
_SUFFIXES |= {".conll", ".conllu", ".iob", ".iob2", ".bio"}
_NOT_DATA = ("readme", "licen", *NAME_FILES)


class _Findings:
    def __init__(self) -> None:
        self.faults: list[str] = []
        self.warnings: list[str] = []
        self.fault_count = 0
        self.room = FAULTS_LISTED

    def fault(self, message: str) -> None:
        self.fault_count += 1
        self.room -= 1
        if self.room >= 0:
            self.faults.append(message)


def check(
    paths: Paths = (),
    against: str | Path | None = None,
    encoding: str = "utf-8",
    data: str | Path | None = None,
) -> Checked:
    """Check files and folders; with `against`, as submissions for that test file.

    Without it, a zip that `predict` named is held to its test file under `data`.
    Faults are returned, not raised: `ok` is false if there is any.
    """
    if against is not None and data is not None:
        raise InputError("--data would have no effect beside --against. Give one of them.")
    tests = cache(lambda: _tests_by_zip_name(data))
    named = existing(paths)
    test = None if against is None else Path(against)
    findings = _Findings()
    if test is not None:
        if not named:
            raise InputError("Name the submission too: sparta check SUBMISSION --against TEST")
        subtask_of(test, encoding).count_test(test, encoding)
    if not named:
        layout = find_data(data)
        named = [file.path for file in layout.files]
        if layout.is_sample and data is None:
            findings.warnings.append("No official files are under data/, so this is the sample.")
    counted, submissions = [], []
    for path in dict.fromkeys(file for given in named for file in _expand(given, findings)):
        findings.room = FAULTS_LISTED
        try:
            is_zipped = is_zip(path) and path.suffix.lower() not in (".docx", ".xlsx")
            if test or is_zipped or kind_of(path, encoding) in ANSWER_KINDS:
                own = test or _likeliest(path, tests().get(path.name, []), encoding)
                submissions.append(_check_submission(path, own, encoding, findings))
            else:
                subtask = subtask_of(path, encoding)
                counted.append((subtask, subtask.census(path, encoding, findings.fault)))
                _judge(*counted[-1], findings)
        except InputError as fault:
            # A folder may hold raw news beside its data. In JSON, a missing key is a fault.
            if isinstance(fault, NotLabelled) and path not in named and path.suffix == ".txt":
                findings.warnings.append(f"{path} was not checked: it has no labels.")
                continue
            findings.room = 1
            findings.fault(str(fault))
    if data is not None and paths and not submissions and not findings.fault_count:
        raise InputError("--data would have no effect: it says where a zip's test file is.")
    _compare_spellings([census for _, census in counted], findings)
    overlaps, unlisted = overlaps_of(counted)
    findings.warnings += map(describe_overlap, overlaps)
    if unlisted:
        findings.warnings.append(
            f"{unlisted:,} more files overlap earlier ones, and are not listed."
        )
    files = [_summary(subtask, census) for subtask, census in counted]
    return {
        "ok": not findings.fault_count,
        "faults": findings.faults,
        "fault_count": findings.fault_count,
        "warnings": findings.warnings,
        "files": files,
        "languages": _by_language(files),
        "overlaps": overlaps,
        "submissions": submissions,
        "against": None if test is None else str(test),
    }


def _expand(path: Path, findings: _Findings) -> Iterator[Path]:
    if not path.is_dir() or _holds_shards(path):
        yield path
        return
    files = [
        file
        for file in files_by_folder(path)
        if file.suffix.lower() in _SUFFIXES
        and not file.name.lower().endswith(".sources.json")
        and not file.name.lower().startswith(_NOT_DATA)
    ]
    if not files:
        raise InputError(f"{path} holds no data files ({', '.join(sorted(_SUFFIXES))}).")
    for file in files:
        if (number := number_in_path(file)) not in (None, *BY_NUMBER):
            findings.warnings.append(
                f"{file} was not checked: sparta does not do subtask {number}."
            )
        else:
            yield file


def _holds_shards(folder: Path) -> bool:
    # The task's own files end in .json or .txt.
    shards = [*folder.glob("*.jsonl"), *folder.glob("*.jsonl.gz")]
    has_shards = bool(shards)
    with suppress(InputError):  # Its own check names the fault.
        has_shards = has_shards and kind_of(min(shards)) not in TOOL_KINDS
    return has_shards and not any(folder.glob("*.txt")) and not any(folder.glob("*train.json*"))


def _tests_by_zip_name(data: str | Path | None) -> dict[str, list[Path]]:
    layouts = [find_data(data)] + [find_data(sample_dir())] * (data is None)
    found = defaultdict(list)
    for layout, subtask in product(layouts, SUBTASKS):
        for lang, path in layout.test(subtask).items():
            found[zip_name(subtask, lang)].append(path)
    return found


def _likeliest(submission: Path, tests: list[Path], encoding: str) -> Path | None:
    """The sample's test file is taken only if the submission fits it."""
    for test in filter(is_sample_file, tests):
        with suppress(InputError):
            check_submission(submission, test, encoding, lambda _: None)
            return test
    return next((test for test in tests if not is_sample_file(test)), None)


def _check_submission(
    path: Path, test: Path | None, encoding: str, findings: _Findings
) -> CheckedSubmission:
    subtask, documents, labels = check_submission(path, test, encoding, findings.fault)
    if test is None:
        findings.warnings.append(f"{path}: add --against TEST to compare it with its test file.")
    if subtask is SPANS and not labels:
        findings.warnings.append(f"{path} has no span, so it will score 0.")
    if subtask is SPANS and test and (why := foreign_labels(labels, test, encoding)):
        findings.fault(f"{path} has {why}.")
    number = subtask.number if subtask else None
    return {
        "path": str(path),
        "test": str(test) if test else None,
        "subtask": number,
        "documents": documents,
        "labels": dict(labels),
    }


def _summary(subtask: Subtask, census: Census) -> CheckedFile:
    return {
        "path": str(census.path),
        "subtask": subtask.number,
        "lang": language_of(census.path) or language_in_layout(census.path),
        "split": split_of(census.path),
        "labelled": census.labelled,
        "documents": census.documents,
        "sentences": census.sentences,
        "words": census.words,
        "labels": dict(sorted(census.labels.items())),
        "classes": sorted(census.classes),
        "duplicates": census.oddities.count(DUPLICATES),
        "conflicts": census.oddities.count(CONFLICTS),
    }


def _judge(subtask: Subtask, census: Census, findings: _Findings) -> None:
    for oddity in census.oddities.places:
        is_fatal = oddity in (NO_ID, REPEATED_ID) and not census.labelled and census.path.is_file()
        (findings.fault if is_fatal else findings.warnings.append)(census.oddities.message(oddity))
    if not census.documents and findings.room == FAULTS_LISTED:
        findings.fault(f"{census.path} holds no documents.")
    elif census.labelled and subtask is SPANS and not census.labels:
        findings.warnings.append(f"{census.path} has no span: every tag is O.")
    elif census.labelled and subtask not in (SPANS, EVENTS) and len(census.labels) == 1:
        findings.warnings.append(f"{census.path} has one class only, and a classifier needs both.")


def _compare_spellings(censuses: list[Census], findings: _Findings) -> None:
    findings.room = FAULTS_LISTED
    first: dict[str, tuple[str, Path]] = {}
    for census in censuses:
        for label in census.labels:
            spelling, path = first.setdefault(label.casefold(), (label, census.path))
            if spelling != label:
                findings.fault(
                    f"{census.path} has the label {label!r} where {path} has {spelling!r}. "
                    "Use one spelling."
                )


def _by_language(files: list[CheckedFile]) -> list[LanguageCounts]:
    groups: defaultdict[tuple[int, str, str], list[CheckedFile]] = defaultdict(list)
    for file in files:
        if file["labelled"]:
            groups[file["subtask"], file["lang"] or "unknown", file["split"]].append(file)
    return [
        {
            "subtask": subtask,
            "lang": lang,
            "split": split,
            "documents": sum(file["documents"] for file in group),
            "labels": dict(sum((Counter(file["labels"]) for file in group), Counter())),
        }
        for (subtask, lang, split), group in sorted(groups.items())
    ]
