"""Training data that a Python program gives in memory. No torch here.

It is written to files, so that it is checked, stamped and resumed as any other data is.
"""

from collections import defaultdict
from pathlib import Path

from sparta.errors import InputError
from sparta.formats.memory import Data, as_documents, items_of, with_ids
from sparta.runtime.paths import Paths
from sparta.subtasks import DOCUMENTS, SUBTASKS, Subtask


def as_files(given: Paths | Data, role: str, folder: Path) -> list[str | Path]:
    """Paths stay as they are. Documents and rows become one file for each subtask in `folder`."""
    items = [] if given is None else list(items_of(given))
    paths = [item for item in items if isinstance(item, str | Path)]
    for path in paths:
        if " " in str(path) and (len(str(path)) > 250 or not Path(path).exists()):
            raise InputError(
                f"{str(path)[:60]!r} is not the path of a file. If it is a text, it has no labels: "
                'give a dict such as {"text": ..., "spans": [...]} or {"text": ..., "label": 1}.'
            )
    groups: defaultdict[Subtask, list] = defaultdict(list)
    documents = as_documents([item for item in items if not isinstance(item, str | Path)])
    for document in (document for document in documents if document.sentences):
        labelled = (s for s in SUBTASKS if s.is_labelled(document))
        if (subtask := next(labelled, DOCUMENTS if role == "test" else None)) is None:
            raise InputError(f"The {role} document {document!r:.80} has no labels.")
        groups[subtask].append(document)
    for subtask, group in groups.items():
        paths.append(folder / f"{role}-{subtask.name}s.jsonl")
        subtask.write(Path(paths[-1]), with_ids(group))
    if given is not None and role == "train" and not paths:
        raise InputError("The training data is empty. Leave `train` out to use the task's files.")
    return paths
