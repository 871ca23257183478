"""A run's log of losses and scores."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.formats.json_lines import json_line
from sparta.runtime.storage import writing
from sparta.training.settings import Settings

METRICS = "metrics.jsonl"


def require_tracker(settings: Settings) -> None:
    if settings.tracker and not find_spec(settings.tracker):
        raise InputError(f"--tracker {settings.tracker} needs `pip install {settings.tracker}`.")


class MetricsLog:
    """`metrics.jsonl`, and one of accelerate's trackers if the settings ask for it."""

    def __init__(self, folder: Path, settings: Settings, earlier: bytes) -> None:
        """`earlier` is the log up to the saved state. The steps after it are taken again."""
        self._path, self.content = folder / METRICS, bytearray(earlier)
        with writing(self._path):
            self._path.write_bytes(earlier)
        self._tracker: Any = None
        if settings.tracker:
            from accelerate import PartialState, tracking

            PartialState()
            if settings.tracker == "tensorboard":
                self._tracker = tracking.TensorBoardTracker("tensorboard", folder)
            else:
                project = os.environ.get("WANDB_PROJECT") or "sparta"
                self._tracker = tracking.WandBTracker(project, name=folder.name, dir=folder)
            self._tracker.start()
            # TensorBoard takes numbers, switches and text, but neither lists nor None.
            self._tracker.store_init_configuration(
                {
                    k: v if isinstance(v, int | float) else str(v)
                    for k, v in asdict(settings).items()
                }
            )

    def add(self, row: Mapping[str, Any]) -> None:
        self.content += (line := json_line(dict(row)))
        with writing(self._path), self._path.open("ab") as file:
            file.write(line)
        if self._tracker:
            self._tracker.log(dict(row), step=row["step"])

    def close(self) -> None:
        if self._tracker:
            self._tracker.finish()
