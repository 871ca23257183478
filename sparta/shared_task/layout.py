"""Finds the task's files in the layout that the organisers distribute."""

import filecmp
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sparta.errors import InputError
from sparta.languages import NAMES, TEST_ONLY, any_code, known_code, language_of
from sparta.runtime.paths import files_by_folder, files_under
from sparta.runtime.progress import say
from sparta.subtasks import BY_NUMBER, SPANS, Subtask, subtask_of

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
    subtask: Subtask
    lang: str


@dataclass(frozen=True, slots=True)
class Layout:
    root: Path
    is_sample: bool
    files: tuple[TaskFile, ...]

    def train(self, subtask: Subtask) -> dict[str, Path]:
        return self._by_language("train", subtask)

    def test(self, subtask: Subtask) -> dict[str, Path]:
        return self._by_language("test", subtask)

    def gold(self, subtask: Subtask) -> dict[str, Path]:
        return self._by_language("gold", subtask)

    def _by_language(self, role: str, subtask: Subtask) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for file in self.files:
            if (file.role, file.subtask) != (role, subtask):
                continue
            first = found.setdefault(file.lang, file.path)
            if first != file.path and not filecmp.cmp(first, file.path, shallow=False):
                raise InputError(
                    f"Two different {role} files are there for {subtask} in "
                    f"{NAMES.get(file.lang, file.lang).title()}: {first} and {file.path}. "
                    "Remove one, or give --data the folder that holds the right one."
                )
        return {lang: found[lang] for lang in [*NAMES, *sorted(found)] if lang in found}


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
        filecmp.cmp(path, original, shallow=False) for original in _sample_files()
    )


@cache
def _sample_files() -> list[Path]:
    return list(files_under(sample_dir()))


def named_role(path: Path) -> str | None:
    """`train`, `test` or `gold`, for a file that is named as the task's files are."""
    name = _FILE_NAME.fullmatch(path.name.lower())
    return name[2] if name and (not name[1] or known_code(name[1])) else None


def is_task_file(path: Path) -> bool:
    """Whether it is named and filed as the organisers' files are."""
    return bool(named_role(path) and number_in_path(path))


def split_of(path: Path) -> str:
    """`train`, `dev` or `test`, by the file's name. A name that tells nothing counts as train."""
    words = set(re.findall("[a-z]+", path.name.lower()))
    found = (split for split, names in _SPLITS.items() if words & names)
    return next(found, "train")


def number_in_path(path: Path) -> int | None:
    """The subtask that the file's folder is named for."""
    named = _SUBTASK_FOLDER.match(path.absolute().parent.name.lower())
    return int(named[1]) if named else None


def language_in_layout(path: Path) -> str | None:
    """The language of `turkish/subtask1-Document/test.json` or `tr-test.json`, whatever it is."""
    if not (name := _FILE_NAME.fullmatch(path.name.lower())):
        return None
    code = any_code(name[1] or path.absolute().parent.parent.name)
    is_filed = number_in_path(path) is not None and code.isalpha() and len(name[1] or "") <= 3
    return code if is_filed or code in TEST_ONLY.values() else None


def _task_files(root: Path) -> Iterator[TaskFile]:
    for path in files_by_folder(root):
        name, number = _FILE_NAME.fullmatch(path.name.lower()), number_in_path(path)
        if not name or number not in (None, *BY_NUMBER):
            continue
        lang = known_code(name[1]) if name[1] else language_of(path)
        if not lang and name[2] != "train" and (name[1] or path.parent.parent != root):
            lang = language_in_layout(path)
        if lang is None:
            if number is not None:
                known = f"none of the training languages ({', '.join(NAMES)})"
                cause = known if name[2] == "train" else f"no language, as es-{name[2]} would"
                say(f"Ignoring {path}: its path names {cause}.")
        elif number is not None:
            yield TaskFile(path, name[2], BY_NUMBER[number], lang)
        else:
            subtask = SPANS if path.suffix.lower() == ".txt" else subtask_of(path)
            yield TaskFile(path, name[2], subtask, lang)
