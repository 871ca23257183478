"""The one file that a killed run continues from."""

import json
from pathlib import Path
from typing import Any, ClassVar

import msgspec
import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor

from sparta.errors import InputError
from sparta.models.checkpoint import read_tensors, write_tensors
from sparta.runtime.records import parse_record
from sparta.runtime.storage import atomic_path
from sparta.training.loss_scale import LossScale
from sparta.training.metrics import METRICS
from sparta.training.optimiser import Optimiser


class Position(msgspec.Struct):
    """How far training is. Orders and dropout follow from it, so no random state is stored."""

    VERSION: ClassVar[int] = 2
    epoch: int = 0
    step_in_epoch: int = 0
    step: int = 0
    best: dict[str, Any] = {}
    loss_scale: LossScale = msgspec.field(default_factory=LossScale)
    log_bytes: int = 0
    """Version 1 stored how long the metrics' log was, where version 2 stores the log."""

    @staticmethod
    def migrated(stored: dict[str, Any], version: int) -> dict[str, Any]:
        return stored


def _held_by(optimiser: Optimiser) -> dict[str, dict[str, Tensor]]:
    moments = {"mean": optimiser.first_moments, "square": optimiser.second_moments}
    return {"master": optimiser.masters, **moments, "average": optimiser.averages}


def save_state(
    path: Path, optimiser: Optimiser, best: dict[str, Tensor], position: Position, log: bytes
) -> None:
    tensors = {
        f"{kind}/{name}": optimiser.whole(name, tensor)
        for kind, part in (_held_by(optimiser) | {"best": best}).items()
        for name, tensor in part.items()
    }
    tensors["log"] = torch.from_numpy(np.frombuffer(log, np.uint8).copy())

    def write() -> None:
        stored = msgspec.json.encode(position).decode()
        with atomic_path(path) as draft:
            write_tensors(draft, tensors, version=str(Position.VERSION), position=stored)

    optimiser.processes.on_first(write)


def load_state(path: Path, optimiser: Optimiser) -> tuple[Position, dict[str, Tensor], bytes]:
    """Restore the optimiser. Returns the position, the best weights and the metrics so far."""
    tensors = read_tensors(path)
    with safe_open(path, "pt") as file:
        notes = file.metadata()
    stored = json.loads(notes["position"]) | {"version": int(notes["version"])}
    position = parse_record(json.dumps(stored), Position, path)

    def part(kind: str) -> dict[str, Tensor]:
        names = [name for name in optimiser.masters if f"{kind}/{name}" in tensors]
        return {name: optimiser.part(name, tensors.pop(f"{kind}/{name}")) for name in names}

    # In place, because a GPU may have no room for a second copy.
    for kind, targets in _held_by(optimiser).items():
        for name, tensor in part(kind).items():
            targets[name].copy_(tensor)
    optimiser.refresh()
    optimiser.steps.fill_(position.step)
    best = {name: tensor.clone() for name, tensor in part("best").items()}
    if "log" in tensors:
        return position, best, tensors["log"].numpy().tobytes()
    metrics = path.with_name(METRICS)
    if not metrics.is_file() or metrics.stat().st_size < position.log_bytes:
        raise InputError(f"{metrics} is missing or cut short. Restore it, or start a new run.")
    return position, best, metrics.read_bytes()[: position.log_bytes]
