"""Which of the files that `check` reads share documents or sentences."""

from collections import Counter, defaultdict

from sparta.formats.census import Census
from sparta.shared_task.check_results import Overlap
from sparta.subtasks import Subtask

# Without these bounds, a text that a thousand files share would make half a million pairs.
_MOST_HOLDERS, _MOST_OVERLAPS = 10, 100


def overlaps_of(counted: list[tuple[Subtask, Census]]) -> tuple[list[Overlap], int]:
    """How many of each later file's documents and sentences occur in an earlier one.

    Only the first pairs are listed, so the number of the other overlapping files comes too.
    """
    censuses = [census for _, census in counted]
    documents = _shared([census.identities for census in censuses])
    sentences = _shared([[(key,) for key in census.sentence_keys] for census in censuses])
    found: list[Overlap] = [
        {
            "a": str(censuses[a].path),
            "b": str(censuses[b].path),
            "documents": documents[a, b],
            "sentences": sentences[a, b],
        }
        for a, b in sorted(documents.keys() | sentences.keys())
        if not _is_expected(*counted[a], *counted[b])
    ]
    listed = found[:_MOST_OVERLAPS]
    return listed, len({one["b"] for one in found} - {one["b"] for one in listed})


def _shared(files: list[list[tuple[str, ...]]]) -> Counter[tuple[int, int]]:
    holders: defaultdict[str, list[int]] = defaultdict(list)
    shared: Counter[tuple[int, int]] = Counter()
    for index, items in enumerate(files):
        for names in items if index else ():
            for other in {other for name in names for other in holders.get(name, ())}:
                shared[other, index] += 1
        if index < len(files) - 1:
            for name in {name for names in items for name in names}:
                if len(holders[name]) < _MOST_HOLDERS:
                    holders[name].append(index)
    return shared


def _is_expected(of_a: Subtask, a: Census, of_b: Subtask, b: Census) -> bool:
    """A test file is its gold file without labels, and the subtasks share their articles."""
    in_training = ["train" in census.path.name.lower() for census in (a, b)]
    if of_a is not of_b:
        return in_training[0] == in_training[1]
    return not any(in_training) and a.labelled != b.labelled and a.identities == b.identities


def describe_overlap(overlap: Overlap) -> str:
    return (
        f"{overlap['b']} overlaps {overlap['a']} (documents: {overlap['documents']:,}, sentences: "
        f"{overlap['sentences']:,}). Training on one would flatter a score on the other."
    )
