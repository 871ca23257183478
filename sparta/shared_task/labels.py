"""Whether predicted labels are those that a test file of the shared task is scored on."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from sparta.formats.reading import read
from sparta.runtime.stamps import stamp
from sparta.shared_task.layout import is_sample_file, named_role, number_in_path
from sparta.subtasks import SPANS, subtask_of

CASE_LABELS = frozenset("etime fname organizer participant place target trigger".split())  # noqa: SIM905


def foreign_labels(labels: Iterable[str], test: Path, encoding: str = "utf-8") -> str | None:
    """Why spans with these labels cannot score on this test file, if they cannot."""
    if not (foreign := set(labels) - (wanted := _labels_of(test, encoding))) or not wanted:
        return None
    return (
        f"the labels {', '.join(sorted(foreign))}, but {test} is scored on "
        f"{', '.join(sorted(wanted))}. If it is a test file for labels of your own, keep their "
        "training file beside it, named like en-train.txt"
    )


def _labels_of(test: Path, encoding: str) -> frozenset[str]:
    """Those of the task, or of a team's own files in the task's layout. None for other files."""
    if is_sample_file(test):
        return CASE_LABELS
    is_in_layout = number_in_path(test) == SPANS.number
    if not is_in_layout and (named_role(test) != "test" or test.stem.lower() == "test"):
        return frozenset()
    # The layout keeps training files in ROOT/subtask4-token and test files in ROOT/LANG/subtask4.
    folder = test.absolute().parent
    near = [*folder.glob("*.txt"), *folder.glob("[Ss]ubtask*4*/*.txt")]
    near += folder.parent.parent.glob("[Ss]ubtask*4*/*.txt") if is_in_layout else []
    labelled = {test, *(path for path in near if named_role(path) in ("train", "gold"))}
    own = frozenset().union(*(_labels_in(path, stamp(path), encoding) for path in labelled))
    return CASE_LABELS if own <= CASE_LABELS else own


@lru_cache(maxsize=64)
def _labels_in(path: Path, _stamp: str, encoding: str) -> frozenset[str]:
    """Each language's test file asks about the same training files."""
    documents = read(path, encoding) if subtask_of(path, encoding) is SPANS else ()
    return frozenset(span.label for document in documents for span in document.spans)
