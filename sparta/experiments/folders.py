"""Readable names for the folders of rows and runs: `OUT/dice_span-share=0.5/seed-1`. No torch here.

A run is known by the digests in its `place.json`, not by its name. So a changed run is a new run,
and it gets the first name that is free: `dice`, then `dice_v2`.
"""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import ClassVar

from msgspec import Struct

from sparta.errors import InputError
from sparta.experiments.differences import shown
from sparta.experiments.orders import PlannedRun
from sparta.runtime.paths import files_under
from sparta.runtime.progress import say
from sparta.runtime.records import read_record, write_record

PLACE, LOGS = "place.json", "logs"


class RunPlace(Struct):
    VERSION: ClassVar[int] = 1
    row: str
    run: str


def row_name(run: PlannedRun) -> str:
    words = [f"{k.replace('_', '-')}={Path(shown(v)).name}" for k, v in run.variant.items()]
    return re.sub(r"[^\w.+=-]", "-", "_".join([run.stage, *words]))[:100].rstrip(".")


def mark_folder(run: PlannedRun) -> None:
    write_record(run.folder / PLACE, RunPlace(run.row_key, run.key))


class Folders:
    def __init__(self, out: Path) -> None:
        self._out, self._rows, self._runs = out, dict[str, Path](), dict[str, Path]()
        self._taken = {_folded(out / LOGS)}
        for path in sorted(out.glob(f"*/*/{PLACE}")):
            try:
                place = read_record(path, RunPlace)
            except InputError as problem:
                say(f"Passing over a run: {problem}")
                continue
            if place:
                self._rows.setdefault(place.row, path.parent.parent)
                self._runs.setdefault(place.run, path.parent)

    def of(self, run: PlannedRun) -> Path:
        if run.row_key not in self._rows:
            self._rows[run.row_key] = self._free(self._out, row_name(run))
        if run.key not in self._runs:
            parts = [
                f"{n}-{v}" for n, v in (("seed", run.seed), ("fold", run.fold)) if v is not None
            ]
            self._runs[run.key] = self._free(self._rows[run.row_key], "_".join(parts) or "run")
        return self._runs[run.key]

    def _free(self, parent: Path, name: str) -> Path:
        path = next(path for path in _versions(parent, name) if not self._is_taken(path))
        self._taken.add(_folded(path))
        return path

    def _is_taken(self, path: Path) -> bool:
        return _folded(path) in self._taken or path.is_file() or any(files_under(path))


def _versions(parent: Path, name: str) -> Iterator[Path]:
    yield parent / name
    yield from (parent / f"{name}_v{number}" for number in count(2))


def _folded(path: Path) -> str:
    """Some disks do not tell capitals from small letters."""
    return str(path).casefold()
