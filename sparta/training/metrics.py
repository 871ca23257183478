"""A run's log of losses and scores."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.formats.json_lines import json_line
from sparta.runtime.storage import writing
from sparta.training.settings import Settings

METRICS = "metrics.jsonl"
Track = Callable[[Mapping[str, Any], int], None]
"""Takes some figures and their step."""
_OPEN: dict[Path, Any] = {}


def require_tracker(settings: Settings) -> None:
    if settings.tracker and not find_spec(settings.tracker):
        raise InputError(f"--tracker {settings.tracker} needs `pip install {settings.tracker}`.")


@contextmanager
def tracking(folder: Path, settings: Settings) -> Iterator[Track]:
    """One of accelerate's trackers if the settings ask for it, which stays open for the block.

    A block inside it for the same run shares the tracker. That is how the scores that an
    experiment takes after training join the run's curves.
    """
    if not settings.tracker:
        yield lambda row, step: None
        return
    require_tracker(settings)
    with ExitStack() as ending:
        if folder not in _OPEN:
            _OPEN[folder] = _started(folder, settings.tracker)
            ending.callback(lambda: _OPEN.pop(folder).finish())
        yield lambda row, step: _OPEN[folder].log(dict(row), step=step)


def _started(folder: Path, name: str) -> Any:
    from accelerate import PartialState
    from accelerate.tracking import TensorBoardTracker, WandBTracker

    PartialState()
    if name == "tensorboard":  # It names a run by its path.
        tracker = TensorBoardTracker("tensorboard", folder)
    else:
        project, (*group, own) = os.environ.get("WANDB_PROJECT") or "sparta", _place(folder)
        named = {"name": "/".join([*group, own])}
        if group:
            named["group"] = "/".join(filter(None, [os.environ.get("WANDB_RUN_GROUP"), *group]))
        tracker = WandBTracker(project, dir=folder, **named)
    tracker.start()
    return tracker


def _place(folder: Path) -> tuple[str, ...]:
    """The run's name, after those of its experiment and row, or of the run that it is a fold of."""
    folder = folder.resolve()
    if (folder.parent.parent / "experiment.json").is_file():
        return folder.parts[-3:]
    return folder.parts[-2:] if (folder.parent / "run.json").is_file() else (folder.name,)


class MetricsLog:
    """`metrics.jsonl`, and the run's tracker."""

    def __init__(self, folder: Path, settings: Settings, earlier: bytes) -> None:
        """`earlier` is the log up to the saved state. The steps after it are taken again."""
        self._path, self.content = folder / METRICS, bytearray(earlier)
        with writing(self._path):
            self._path.write_bytes(earlier)
        self._ending = ExitStack()
        self._track = self._ending.enter_context(tracking(folder, settings))
        if settings.tracker:
            # TensorBoard takes numbers, switches and text, but neither lists nor None.
            values = asdict(settings).items()
            _OPEN[folder].store_init_configuration(
                {k: v if isinstance(v, int | float) else str(v) for k, v in values}
            )

    def add(self, row: Mapping[str, Any]) -> None:
        self.content += (line := json_line(dict(row)))
        with writing(self._path), self._path.open("ab") as file:
            file.write(line)
        self._track(row, row["step"])

    def close(self) -> None:
        self._ending.close()
