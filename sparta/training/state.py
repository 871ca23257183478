"""The one file that a killed run continues from."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import safe_open
from torch import Tensor

from sparta.errors import InputError
from sparta.models.checkpoint import read_tensors, write_tensors
from sparta.storage import atomic_path
from sparta.training.loss_scale import LossScale
from sparta.training.weights import Weights

FORMAT_VERSION = 2


@dataclass
class Position:
    """How far training is. Orders and dropout follow from it, so no random state is stored."""

    epoch: int = 0
    step_in_epoch: int = 0
    step: int = 0
    log_bytes: int = 0
    best: dict[str, Any] = field(default_factory=dict)
    loss_scale: LossScale = field(default_factory=LossScale)
    """For fp16. Version 1 has none."""


def save_state(path: Path, weights: Weights, best: dict[str, Tensor], position: Position) -> None:
    parts = {
        "master": weights.masters,
        "mean": weights.means,
        "square": weights.squares,
        "average": weights.averages,
        "best": best,
    }
    tensors = {
        f"{kind}/{name}": weights.whole(name, tensor)
        for kind, part in parts.items()
        for name, tensor in part.items()
    }

    def write() -> None:
        with atomic_path(path) as draft:
            write_tensors(
                draft, tensors, version=str(FORMAT_VERSION), position=json.dumps(asdict(position))
            )

    weights.processes.on_first(write)


def load_state(path: Path, weights: Weights) -> tuple[Position, dict[str, Tensor]]:
    """Restore the weights and the optimiser. Returns the position and the best weights."""
    tensors = read_tensors(path)
    with safe_open(path, "pt") as file:
        notes = file.metadata()
    if int(notes["version"]) > FORMAT_VERSION:
        raise InputError(f"{path} has format version {notes['version']}. Upgrade sparta.")
    stored = json.loads(notes["position"])
    position = Position(**stored | {"loss_scale": LossScale(**stored.get("loss_scale", {}))})

    def part(kind: str) -> dict[str, Tensor]:
        names = [name for name in weights.masters if f"{kind}/{name}" in tensors]
        return {name: weights.part(name, tensors.pop(f"{kind}/{name}")) for name in names}

    weights.load(part("master"))
    # In place, because a GPU may have no room for a second copy.
    held = {"mean": weights.means, "square": weights.squares, "average": weights.averages}
    for kind, targets in held.items():
        for name, tensor in part(kind).items():
            targets[name].copy_(tensor)
    weights.steps.fill_(position.step)
    return position, {name: tensor.clone() for name, tensor in part("best").items()}
