"""The data files and predictions that an experiment writes into a run's folder. No torch here."""

import json
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from sparta.document import Document
from sparta.experiments.outcomes import NO_LANGUAGE, HoldoutFile
from sparta.formats.kinds import COLUMN_KINDS, FileKind, kind_of
from sparta.formats.writing import write_documents
from sparta.subtasks import Subtask


def is_columns(paths: list[Path], encoding: str) -> bool:
    return all(kind_of(path, encoding) in COLUMN_KINDS for path in paths)


def write_copy(
    subtask: Subtask, documents: list[Document], stem: Path, as_columns: bool, encoding: str
) -> Path:
    """What came in columns stays in columns, which the official scorer reads."""
    path = stem.with_name(stem.name + (".txt" if as_columns else ".jsonl"))
    if as_columns:
        write_documents(path, documents, FileKind.CASE)
    else:
        subtask.write(path, documents)
    if encoding != "utf-8":  # A run reads all of its files in one encoding.
        text = path.read_bytes().decode()
        if not as_columns:  # JSON may hold letters that the encoding lacks.
            text = re.sub(r"[^\0-\x7f]+", lambda letters: json.dumps(letters[0])[1:-1], text)
        path.write_bytes(text.encode(encoding))
    return path


def write_scored(
    subtask: Subtask, documents: list[Document], folder: Path, as_columns: bool, encoding: str
) -> list[HoldoutFile]:
    groups = defaultdict(list)
    for document in documents:
        # Rows with a class and no span at all would be read back as a classifier's file.
        bare = replace(document, label=None, probability=None)
        groups[document.lang].append(bare if subtask.is_labelled(bare) else document)
    files = []
    for lang, group in groups.items():
        parts = [quote(lang or "", safe=""), "" if as_columns else f"subtask{subtask.number}"]
        stem = folder / "-".join(filter(None, [*parts, "holdout"]))
        path = write_copy(subtask, group, stem, as_columns, encoding)
        files.append(HoldoutFile(subtask.number, lang or NO_LANGUAGE, path.name))
    return files
