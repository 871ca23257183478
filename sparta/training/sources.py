"""Which files a run reads. No torch here."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sparta.errors import InputError
from sparta.formats.checking import check
from sparta.formats.layout import find_data, is_sample_file
from sparta.formats.reading import subtask_of
from sparta.progress import say
from sparta.training.settings import FinetuneSettings

Paths = str | Path | Sequence[str | Path] | None


@dataclass(frozen=True)
class Sources:
    train: list[Path]
    dev: list[Path]
    test: list[Path]
    """Never trained on or scored: auxiliary text that occurs in them is left out."""
    is_sample: bool


def paths_of(given: Paths) -> list[Path]:
    paths = [given] if isinstance(given, str | Path) else given or []
    return list(dict.fromkeys(map(Path, paths)))


def find_sources(
    settings: FinetuneSettings, data: Paths, train: Paths, dev: Paths, test: Paths, encoding: str
) -> Sources:
    folder = next(iter(paths_of(data)), None)
    named = bool(train_files := paths_of(train))
    if named:
        _require(train_files)
        is_sample = all_or_none_from_sample(train_files + paths_of(dev))
    else:
        layout = find_data(folder)
        is_sample = layout.is_sample
        present = [subtask for subtask in (4, 1, 2) if layout.train(subtask)]
        wanted = [subtask for subtask in settings.subtasks if subtask in present]
        if not wanted and settings.subtasks == (4,):
            wanted = present
        train_files = [
            path
            for subtask in wanted
            for lang, path in layout.train(subtask).items()
            if not settings.languages or lang in settings.languages
        ]
        if not train_files:
            raise InputError(
                f"{layout.root} has no training files for subtasks {list(settings.subtasks)}"
                f"{f' in {list(settings.languages)}' if settings.languages else ''}. "
                "Name them with --train."
            )
        for subtask in set(settings.subtasks).difference(present):
            say(f"{layout.root} has no training files for subtask {subtask}.")
    for path in map(Path, settings.extra_train):
        if not path.exists():
            raise InputError(
                f"The recipe also trains on {path}, which is not there. Make it with "
                f"`sparta project FILE --lang LANG --out {path}`."
            )
        train_files.append(path)
    test_files = paths_of(test)
    _require(paths_of(dev) + test_files)
    if len({subtask_of(path, encoding) for path in train_files}) > 1:
        layout = find_data(folder)
        if layout.is_sample == is_sample:
            test_files += [path for task in (4, 1, 2) for path in layout.test(task).values()]
    return Sources(train_files, paths_of(dev), test_files, is_sample)


def check_sources(sources: Sources, encoding: str) -> None:
    """What `sparta check` would say. Overlaps go unsaid: they are removed and counted next."""
    found = check(sources.train + sources.dev, encoding=encoding)
    if not found["ok"]:
        others = found["fault_count"] - 1
        more = f" `sparta check` lists {others} more." if others else ""
        raise InputError(found["faults"][0] + more)
    for warning in found["warnings"][: len(found["warnings"]) - len(found["overlaps"])]:
        say(f"Warning: {warning}")


def _require(paths: list[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file {path}.")


def all_or_none_from_sample(paths: list[Path]) -> bool:
    from_sample = {is_sample_file(path): path for path in paths}
    if len(from_sample) > 1:
        raise InputError(
            f"{from_sample[True]} is from the fictional sample and {from_sample[False]} is not. "
            "A run uses one kind or the other."
        )
    return True in from_sample
