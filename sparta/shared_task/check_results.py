"""What `check` returns."""

from typing import TypedDict


class CheckedFile(TypedDict):
    path: str
    subtask: int
    lang: str | None
    split: str
    labelled: bool
    documents: int
    sentences: int | None
    words: int | None
    labels: dict[str, int]
    classes: list[int]
    duplicates: int
    conflicts: int


class LanguageCounts(TypedDict):
    subtask: int
    lang: str
    split: str
    documents: int
    labels: dict[str, int]


class Overlap(TypedDict):
    """How much of the file `b` occurs in the earlier file `a`."""

    a: str
    b: str
    documents: int
    sentences: int


class CheckedSubmission(TypedDict):
    path: str
    test: str | None
    subtask: int | None
    documents: int
    labels: dict[str, int]


class Checked(TypedDict):
    ok: bool
    faults: list[str]
    fault_count: int
    warnings: list[str]
    files: list[CheckedFile]
    languages: list[LanguageCounts]
    overlaps: list[Overlap]
    submissions: list[CheckedSubmission]
    against: str | None
