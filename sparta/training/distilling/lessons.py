"""A teacher's probabilities for each document, computed once and kept until the run ends."""

from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from sparta.document import Document
from sparta.inference.decoding import Probabilities
from sparta.inference.predictor import Predictor
from sparta.runtime.jobs import batched, open_job
from sparta.runtime.progress import progress_bar
from sparta.runtime.storage import atomic_path
from sparta.training.examples import TEACHER

_PART_DOCUMENTS = 500
_LEVELS = [level.name for level in fields(Probabilities)]


def taught(
    documents: list[Document], teacher: Predictor, folder: Path, inputs: list[Path]
) -> list[Document]:
    """The documents with the teacher's labels, and with its probabilities in their `meta`."""
    parts, settings = list(batched(documents, _PART_DOCUMENTS)), {"documents": len(documents)}
    settings_and_models = settings | {"teacher": [model.stamp for model in teacher.checkpoints]}
    with open_job(folder / "lessons.json", "teach", settings_and_models, inputs) as job:
        done = sum(receipt["documents"] for receipt in job.receipts())
        with progress_bar("Teacher", "documents", len(documents), done) as bar:
            for index, part in job.pending(parts):
                _store(path := _part_path(folder, index), teacher.probabilities(part))
                job.complete(index, {"documents": len(part)}, [path])
                bar.update(len(part))
        if job.wait_for_others():
            job.finish({})
    teacher.unload()
    found = [one for i, part in enumerate(parts) for one in _load(_part_path(folder, i), len(part))]
    labelled = zip(teacher.decode(documents, found), found, strict=True)
    return [replace(document, meta={TEACHER: chances}) for document, chances in labelled]


def _part_path(folder: Path, index: int) -> Path:
    return folder / f"{index:08}.safetensors"


def _store(path: Path, found: list[Probabilities]) -> None:
    arrays = {
        f"{index}/{level}": np.array(values, np.float32)
        for index, chances in enumerate(found)
        for level in _LEVELS
        if (values := getattr(chances, level)) is not None
    }
    with atomic_path(path) as draft:
        save_file(arrays, draft)


def _load(path: Path, count: int) -> Iterator[Probabilities]:
    arrays = load_file(path)
    return (Probabilities(*(arrays.get(f"{i}/{level}") for level in _LEVELS)) for i in range(count))
