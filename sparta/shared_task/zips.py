"""Codalab zips: writing them, and holding them to what the official scorer needs."""

import codecs
import stat
import zipfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from sparta.document import Document
from sparta.formats.case import START
from sparta.formats.kinds import TOOL_KINDS, FileKind, kind_of
from sparta.formats.lines import SUBMITTED, Report, at, is_zip, numbered_lines, open_bytes, refuse
from sparta.runtime.storage import atomic_path, refuse_to_change
from sparta.subtasks import SUBTASKS, Subtask, subtask_of
from sparta.subtasks.base import ADVICE


class Submitted(NamedTuple):
    subtask: Subtask | None
    """None for predictions that several subtasks could have, if no test file tells."""
    documents: int
    labels: Counter[str]


def zip_name(subtask: Subtask, lang: str) -> str:
    return f"subtask{subtask.number}{lang and '-'}{lang}.zip"


def write_submission(
    zip_path: Path,
    predicted: Iterable[Document],
    test: Path,
    encoding: str = "utf-8",
    overwrite: bool = False,
) -> None:
    """Zip predictions that come in the test file's order. Equal predictions give equal bytes."""
    subtask = subtask_of(test, encoding)
    member = zipfile.ZipInfo(subtask.member)  # Dated 1980, whatever the clock says.
    member.compress_type, member.create_system = zipfile.ZIP_DEFLATED, 3
    member.external_attr = (stat.S_IFREG | 0o644) << 16
    with atomic_path(zip_path) as draft:
        with zipfile.ZipFile(draft, "w") as archive, archive.open(member, "w") as file:
            for part in subtask.submission(predicted, test, encoding):
                file.write(part.encode())
        check_submission(draft, test, encoding)
        if not overwrite:
            refuse_to_change(zip_path, draft, "different predictions")


def answered_by(submission: Path, test: Path | None, encodings: tuple[str, str]) -> list[Subtask]:
    """The subtasks that a submission can be for. The encodings are its own and the test file's."""
    kind = kind_of(submission, encodings[0])
    fitting = [
        subtask for subtask in SUBTASKS if subtask.reads(kind) or subtask.submitted_as is kind
    ]
    if test is None:
        return fitting
    if (subtask := subtask_of(test, encodings[1])) not in fitting:
        numbers = " or ".join(str(other.number) for other in fitting)
        refuse(
            f"{test} is a file of {subtask}, but {submission} is one of subtask {numbers}. {ADVICE}"
        )
    return [subtask]


def check_submission(
    path: Path, test: Path | None, encoding: str = "utf-8", report: Report = refuse
) -> Submitted:
    if kind_of(path, SUBMITTED) in (FileKind.CONLL, *TOOL_KINDS):
        refuse(f"{path} has no {START} lines, so the scorer cannot read it. Use `sparta predict`.")
    subtask, *others = answered_by(path, test, (SUBMITTED, encoding))
    predictions = list(subtask.submitted_labels(path, test, encoding, report))
    with open_bytes(path) as file:
        if is_zip(path) and file.name != subtask.member:
            report(f"{path} holds {file.name}. For this subtask, name that file {subtask.member}.")
        if file.read(3) == codecs.BOM_UTF8:
            report(at(path, 1, "the scorer cannot read a byte-order mark. Save as plain UTF-8."))
    for number, line in numbered_lines(path, SUBMITTED):
        if cause := subtask.misspelling(line.rstrip("\n")):
            report(at(path, number, cause))
    labels = Counter(sorted(label for labels in predictions for label in labels))
    return Submitted(None if others else subtask, len(predictions), labels)
