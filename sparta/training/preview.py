"""What `finetune --dry-run` shows of a run that it does not start."""

from dataclasses import asdict
from typing import Any, TypedDict

from sparta.models.devices import backend_for
from sparta.training.files import RunFiles
from sparta.training.labelling import Labelling
from sparta.training.supervision import Supervision

# Python, torch, the tokenizer and the allocator's slack.
_BASE_BYTES = 1e9
# The numbers that a transformer layer keeps for its backward pass, for each unit of its width.
_KEPT_BY_A_LAYER = 17


class Preview(TypedDict):
    dry_run: bool
    settings: dict[str, Any]
    files: dict[str, list[str]]
    subtasks: list[int]
    labels: list[str]
    trained_on: dict[str, int]
    left_out: dict[str, int]
    dev_documents: int
    steps: int
    pieces_in_an_epoch: int
    device: str
    precision: str
    memory_gb: float


def preview(task: Labelling, supervision: Supervision, files: RunFiles) -> Preview:
    settings, network, steps = task.settings, task.model, task.steps(0)
    backend = backend_for(task.processes.device, settings.precision)
    sizes, item = [sum(map(task.size, step)) for step in steps], backend.dtype.itemsize
    # Beside two copies of a weight: its gradient, two moments, the best epoch's, and an average.
    learning_bytes = 4 * (4 + bool(settings.average))
    pieces = min(settings.piece_budget or backend.piece_budget, max(sizes))
    layers = network.checkpoint.config.get("num_hidden_layers", 12)
    needed = (
        _BASE_BYTES
        + sum(p.numel() * (8 + learning_bytes * p.requires_grad) for p in network.parameters())
        + pieces * layers * (1 - settings.freeze) * network.encoder.width * _KEPT_BY_A_LAYER * item
        + 4 * network.checkpoint.config.get("vocab_size", 0) * network.encoder.width
    )
    total = settings.epochs * len(steps)
    return Preview(
        dry_run=True,
        settings=asdict(settings),
        files={role: list(map(str, paths)) for role, paths in files.by_role.items()},
        subtasks=sorted(subtask.number for subtask in network.description.subtasks),
        labels=network.description.labels,
        trained_on=supervision.used,
        left_out=supervision.left_out,
        dev_documents=len(supervision.dev),
        steps=min(total, settings.max_steps or total),
        pieces_in_an_epoch=sum(sizes),
        device=backend.device.type,
        precision=backend.precision,
        memory_gb=round(needed / 1e9, 1),
    )
