"""Finds the task's files in the layout that the organisers distribute."""

import filecmp
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sparta.errors import InputError
from sparta.formats.kinds import data_kind_of
from sparta.languages import NAMES, language_code
from sparta.progress import say

_FILE_NAME = re.compile(r"(?:([a-z]+)[-_])?(train|test|gold)\.(?:txt|jsonl?)")
_SPLITS = {
    "train": {"train", "training"},
    "dev": {"dev", "valid", "validation", "testa"},
    "test": {"test", "testb", "gold", "submission"},
}
_SUBTASK_FOLDER = re.compile(r"subtask[-_ ]?(\d)")


@dataclass(frozen=True, slots=True)
class TaskFile:
    path: Path
    role: str
    subtask: int
    lang: str


@dataclass(frozen=True, slots=True)
class Layout:
    root: Path
    is_sample: bool
    files: tuple[TaskFile, ...]

    def train(self, subtask: int) -> dict[str, Path]:
        return self._by_language("train", subtask)

    def test(self, subtask: int) -> dict[str, Path]:
        return self._by_language("test", subtask)

    def gold(self, subtask: int) -> dict[str, Path]:
        return self._by_language("gold", subtask)

    def _by_language(self, role: str, subtask: int) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for file in self.files:
            if (file.role, file.subtask) != (role, subtask):
                continue
            first = found.setdefault(file.lang, file.path)
            if first != file.path and not filecmp.cmp(first, file.path, shallow=False):
                raise InputError(
                    f"Two different {role} files are there for subtask {subtask} in "
                    f"{NAMES[file.lang].title()}: {first} and {file.path}. "
                    "Remove one, or give --data the folder that holds the right one."
                )
        return {lang: found[lang] for lang in NAMES if lang in found}


def find_data(data_dir: str | Path | None = None) -> Layout:
    """The official files under `data_dir`. With none given, those under ./data or the sample."""
    root = Path("data" if data_dir is None else data_dir)
    if data_dir is not None and not root.is_dir():
        raise InputError(f"{root} is not a folder. Give --data the folder of the task's files.")
    files = tuple(_task_files(root))
    official = tuple(
        file
        for file in files
        if not file.path.is_relative_to(root / "sample") and not is_sample_file(file.path)
    )
    if official:
        return Layout(root, False, official)
    if data_dir is None:
        return Layout(sample_dir(), True, tuple(_task_files(sample_dir())))
    if not files:
        raise InputError(
            f"{root} holds none of the task's files. They have names such as "
            "subtask4-token/en-train.txt, spanish/subtask4-Token/test.txt or es-test.txt. "
            "Name other files with --train or --test."
        )
    return Layout(root, True, files)


def sample_dir() -> Path:
    package = Path(__file__).resolve().parents[1]
    in_wheel = package / "sample"
    return in_wheel if in_wheel.is_dir() else package.parent / "data" / "sample"


def is_sample_file(path: str | Path) -> bool:
    """Whether it is in the bundled sample, or is a copy of files there."""
    path = Path(path)
    if path.resolve().is_relative_to(sample_dir()):
        return True
    if path.is_dir():
        return any(files_under(path)) and all(map(is_sample_file, files_under(path)))
    return path.is_file() and any(
        filecmp.cmp(path, original, shallow=False) for original in files_under(sample_dir())
    )


def language_of(path: str | Path) -> str | None:
    """The one language in the file's name, or else the name of one of the two folders above."""
    path = Path(path).absolute()
    named = {_language(part) for part in re.split(r"[-_. ]", path.name)} - {None}
    if named:
        return named.pop() if len(named) == 1 else None
    return _language(path.parent.name) or _language(path.parent.parent.name)


def _language(name: str) -> str | None:
    with suppress(InputError):
        return language_code(name)
    return None


def files_under(root: Path) -> Iterator[Path]:
    """Every visible file in a fixed order, following links to folders once."""
    seen = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        real = Path(folder).resolve()
        if real in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__")))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def named_role(path: Path) -> str | None:
    """`train`, `test` or `gold`, for a file that is named as the task's files are."""
    name = _FILE_NAME.fullmatch(path.name.lower())
    return name[2] if name and (not name[1] or _language(name[1])) else None


def split_of(path: Path) -> str:
    """`train`, `dev` or `test`, by the file's name. A name that tells nothing counts as train."""
    words = set(re.findall("[a-z]+", path.name.lower()))
    found = (split for split, names in _SPLITS.items() if words & names)
    return next(found, "train")


def subtask_in_path(path: Path) -> int | None:
    named = _SUBTASK_FOLDER.match(path.absolute().parent.name.lower())
    return int(named[1]) if named else None


def _task_files(root: Path) -> Iterator[TaskFile]:
    for path in files_under(root):
        name = _FILE_NAME.fullmatch(path.name.lower())
        subtask = subtask_in_path(path)
        if not name or subtask not in (None, 1, 2, 4):
            continue
        lang = _language(name[1]) if name[1] else language_of(path)
        if lang is None:
            if subtask is not None:
                say(f"Ignoring {path}: its path names no language, as es-{name[2]} would.")
            continue
        if subtask is None:
            subtask = 4 if path.suffix.lower() == ".txt" else data_kind_of(path)[1]
        yield TaskFile(path, name[2], subtask, lang)
