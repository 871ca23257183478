"""Which files a fine-tuning run reads. No torch here."""

from dataclasses import dataclass
from pathlib import Path

from sparta.errors import InputError
from sparta.runtime.paths import Paths, existing
from sparta.runtime.progress import say
from sparta.shared_task.checking import check, describe_overlap
from sparta.shared_task.layout import Layout, find_data, is_sample_file
from sparta.subtasks import SPANS, SUBTASKS, numbered, subtask_of
from sparta.training.settings import FinetuneSettings


@dataclass(frozen=True)
class RunFiles:
    train: list[Path]
    dev: list[Path]
    test: list[Path]
    """Never trained on or scored: auxiliary text that occurs in them is left out."""
    is_sample: bool
    encoding: str = "utf-8"

    @property
    def by_role(self) -> dict[str, list[Path]]:
        return {"train": self.train, "dev": self.dev, "test": self.test}


def find_files(
    settings: FinetuneSettings,
    data: str | Path | None,
    train: Paths,
    dev: Paths,
    test: Paths,
    encoding: str,
) -> RunFiles:
    train_files, dev_files, test_files = existing(train), existing(dev), existing(test)
    if train_files:
        is_sample = all_or_none_from_sample(train_files + dev_files)
    else:
        layout = find_data(data)
        is_sample, train_files = layout.is_sample, _official_files(layout, settings)
    for path in map(Path, settings.extra_train):
        if not path.exists():
            raise InputError(
                f"The recipe also trains on {path}, which is not there. Make it with "
                f"`sparta project FILE --lang LANG --out {path}`."
            )
        train_files.append(path)
    if len({subtask_of(path, encoding) for path in train_files}) > 1:
        layout = find_data(data)
        if layout.is_sample == is_sample:
            test_files += [path for task in SUBTASKS for path in layout.test(task).values()]
    return RunFiles(train_files, dev_files, test_files, is_sample, encoding)


def _official_files(layout: Layout, settings: FinetuneSettings) -> list[Path]:
    present = [subtask for subtask in SUBTASKS if layout.train(subtask)]
    wanted = list(map(numbered, settings.subtasks)) or ([SPANS] if SPANS in present else present)
    paths = [
        path
        for subtask in wanted
        for lang, path in layout.train(subtask).items()
        if not settings.languages or lang in settings.languages
    ]
    if not paths:
        raise InputError(
            f"{layout.root} has no training files for {' or '.join(map(str, wanted or SUBTASKS))}"
            f"{f' in {list(settings.languages)}' if settings.languages else ''}. "
            "Name them with --train."
        )
    for subtask in (subtask for subtask in wanted if subtask not in present):
        say(f"{layout.root} has no training files for {subtask}.")
    return paths


def check_files(files: RunFiles) -> set[int]:
    """Say what `sparta check` would, but for overlaps, which are removed and counted next.

    Gives the classes that the training files' rows of spans carry.
    """
    found = check(files.train + files.dev, encoding=files.encoding)
    if not found["ok"]:
        others = found["fault_count"] - 1
        more = f" `sparta check` lists {others} more." if others else ""
        raise InputError(found["faults"][0] + more)
    overlaps = set(map(describe_overlap, found["overlaps"]))
    for warning in (warning for warning in found["warnings"] if warning not in overlaps):
        say(f"Warning: {warning}")
    training = (file for file in found["files"] if Path(file["path"]) in files.train)
    return {label for file in training for label in file["classes"]}


def all_or_none_from_sample(paths: list[Path]) -> bool:
    from_sample = {is_sample_file(path): path for path in paths}
    if len(from_sample) > 1:
        raise InputError(
            f"{from_sample[True]} is from the fictional sample and {from_sample[False]} is not. "
            "A run uses one kind or the other."
        )
    return True in from_sample
