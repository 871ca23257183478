"""What a student reads: its teachers' training text and any news, without their dev text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.overlap import HeldOut, fingerprint
from sparta.formats.reading import read
from sparta.formats.splitting import split_document
from sparta.models.runs import Run
from sparta.runtime.progress import say
from sparta.runtime.stamps import stamp
from sparta.subtasks import SPANS, subtask_of
from sparta.training.dev_scores import read_dev_predictions
from sparta.training.pretraining.texts import articles_in
from sparta.training.supervision import with_coarse_labels


def training_files(teachers: Sequence[Run]) -> list[Path]:
    """Those that are still what the teachers trained on."""
    files = {
        file.path: file.sha256 for run in teachers for file in run.record.data.get("train", ())
    }
    kept = [Path(p) for p, sha256 in files.items() if Path(p).exists() and stamp(Path(p)) == sha256]
    for path in set(map(Path, files)).difference(kept):
        say(f"The teacher trained on {path}, which has changed or is gone, so it is left out.")
    return kept


def dev_documents(teachers: Sequence[Run], files: list[Path], encoding: str) -> list[Document]:
    """Those of the named files, or else those that every teacher held out."""
    if files:
        return [
            with_coarse_labels(document) if subtask_of(path, encoding) is SPANS else document
            for path in files
            for document in read(path, encoding)
        ]
    held = [[gold for gold, _ in read_dev_predictions(run.folder)] for run in teachers]
    others = [set(map(fingerprint, documents)) for documents in held[1:]]
    shared = [d for d in (held or [[]])[0] if all(fingerprint(d) in other for other in others)]
    if not shared:
        raise InputError("The teacher has no dev set for the student. Name one with --dev.")
    return shared


def texts_to_learn(
    labelled: list[Path], corpus: list[Path], dev: list[Document], encodings: tuple[str, str]
) -> tuple[list[Document], dict[str, int], dict[str, int]]:
    """The documents, how many each source gave, and how many were left out for each cause."""
    held, seen = HeldOut(dev), set()
    documents, used, left_out = [], Counter[str](), Counter[str]()
    sources = {
        "of the teacher's documents": (d for p in labelled for d in read(p, encodings[0])),
        "unlabelled articles": map(split_document, articles_in(corpus, encodings[1], explain=True)),
    }
    for unit, source in sources.items():
        for document in source:
            if not document.sentences or (key := fingerprint(document)) in seen:
                left_out["documents that are empty or repeated"] += 1
            elif held.shares_text(document):
                left_out["documents that share text with the dev set"] += 1
            else:
                seen.add(key)
                used[unit] += 1
                sentences = (replace(s, offsets=None) for s in document.sentences)
                documents.append(Document(tuple(sentences), lang=document.lang))
    if not documents:
        raise InputError("There is no text for the student to learn from. Give some with --corpus.")
    return documents, dict(used), dict(left_out)
