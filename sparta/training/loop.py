"""The one training loop. It knows no task."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from sparta.errors import InputError
from sparta.models.devices import backend_for
from sparta.models.kernels.determinism import reproducible
from sparta.models.memory import out_of_memory_explained, within_memory
from sparta.models.runs import Run
from sparta.runtime.allocator import release_freed_memory
from sparta.runtime.progress import progress_bar, say
from sparta.training.metrics import MetricsLog
from sparta.training.optimiser import Optimiser
from sparta.training.processes import Processes
from sparta.training.settings import Settings
from sparta.training.state import Position, load_state, save_state

# Reading a loss makes the host wait for the GPU, so it is read once in this many steps.
_GPU_STEPS_PER_READ = 20
# A state is saved once this many times its cost has been spent on training.
_WORK_PER_SAVE = 50
_DISK_BYTES_PER_SECOND = 500e6
_LEAST_SECONDS_BETWEEN_SAVES = 60


class Task(Protocol):
    model: Any
    """A module with `encoder`, `heads` and `compute_on(backend)`."""

    def steps(self, epoch: int) -> Sequence[Sequence[Any]]:
        """The examples of each optimiser step. The same in every process and on every call."""

    def size(self, example: Any) -> int:
        """Its pieces."""

    def count(self, step: Sequence[Any]) -> Any:
        """What the summed losses of this whole step are divided by."""

    def loss(self, examples: Sequence[Any], count: Any) -> Tensor:
        """A micro-batch's part of the step's loss."""

    def evaluate(self) -> dict[str, float]:
        """`dev_loss`, and `dev_f1` if the task has one. Empty if it has no dev set."""


class BestEpoch(NamedTuple):
    epoch: int
    step: int
    scores: dict[str, float]


def rate_factor(settings: Settings, progress: float) -> float:
    if progress < settings.warmup:
        return progress / settings.warmup
    return (1 - progress) / (1 - settings.warmup) if settings.schedule == "linear" else 1.0


class Trainer:
    """Trains a task in a run's folder, from the state there if it has one."""

    def __init__(self, task: Task, settings: Settings, processes: Processes, folder: Path) -> None:
        self.task, self.settings, self.processes, self.folder = task, settings, processes, folder
        self.backend = backend_for(processes.device, settings.precision)
        self._encoder = task.model.encoder
        self._encoder.piece_budget = settings.piece_budget or self.backend.piece_budget
        kind = Optimiser
        if processes.shards:
            from sparta.training.sharding import ShardedOptimiser

            kind = ShardedOptimiser
        with out_of_memory_explained():
            self.optimiser = kind(task.model, settings, processes, self.backend)
        self.state_path = folder / "state.safetensors"
        self.position = Position()
        self.best_weights: dict[str, Tensor] = {}
        self._earlier_log = b""
        if self.state_path.is_file():
            loaded = load_state(self.state_path, self.optimiser)
            self.position, self.best_weights, self._earlier_log = loaded
            say(f"Continuing after step {self.position.step}.")
        self._log: MetricsLog | None = None
        self._unread: list[tuple[dict[str, float], Tensor, Tensor]] = []
        self._losses: list[float] = []
        self._saved_at = time.monotonic()

    def train(self, run: Run, save_epoch: Callable[[int], None] | None = None) -> BestEpoch:
        """Returns the best epoch's scores. The model is left with that epoch's weights,
        unless `save_epoch` stores every epoch's."""
        settings, position = self.settings, self.position
        total = settings.epochs * len(self.task.steps(0))
        self._stops_early = settings.max_steps is not None and settings.max_steps < total
        self._total = min(total, settings.max_steps or total)
        self._note_machine(run)
        if self.processes.is_first:
            self._log = MetricsLog(self.folder, settings, self._earlier_log)
        self._bar = progress_bar("Training", "steps", self._total, position.step)
        try:
            with reproducible(self.processes.device), out_of_memory_explained():
                while not self._is_done():
                    self._train_epoch()
                    self._close_epoch(save_epoch)
                    if not self._is_done():
                        self._save_if_due(at_epoch_end=True)
        finally:
            self._bar.close()
            if self._log:
                self._log.close()
        if self.best_weights:
            self.optimiser.load(self.best_weights)
        self.best_weights.clear()  # Saving the model needs room for the whole embedding table.
        self.optimiser.release()
        self._note_machine(run)
        release_freed_memory()
        scores = dict(position.best)
        return BestEpoch(int(scores.pop("epoch")), int(scores.pop("step")), scores)

    def _note_machine(self, run: Run) -> None:
        run.record.machine = self.backend.record() | {"piece_budget": self._encoder.piece_budget}
        self.processes.on_first(run.save)

    def _is_done(self) -> bool:
        is_over = self.position.epoch >= self.settings.epochs
        return is_over or self._is_cut_short() or self._has_lost_patience()

    def _has_lost_patience(self) -> bool:
        position, patience = self.position, self.settings.epochs_without_gain
        return position.epoch - position.best.get("epoch", 0) >= patience

    def _is_cut_short(self) -> bool:
        return self._stops_early and self.position.step >= self._total

    def _train_epoch(self) -> None:
        position, settings = self.position, self.settings
        steps = self.task.steps(position.epoch)
        steps_per_read = 1 if self.processes.device.type == "cpu" else _GPU_STEPS_PER_READ
        self.task.model.train()
        while position.step_in_epoch < len(steps) and not self._is_cut_short():
            # Epochs differ in length when reordering changes the windows.
            epochs_done = position.epoch + (position.step_in_epoch + 0.5) / len(steps)
            progress = epochs_done / settings.epochs
            if self._stops_early:
                progress = (position.step + 0.5) / self._total
            self.take_step(steps[position.step_in_epoch], rate_factor(settings, progress))
            if len(self._unread) >= steps_per_read:
                self._read_losses()
                self._save_if_due(at_epoch_end=False)
        self._read_losses()

    def take_step(self, step: Sequence[Any], factor: float) -> None:
        position, settings = self.position, self.settings
        loss, norm, scale = self._gradient(step)
        position.step += 1
        position.step_in_epoch += 1
        divisor = scale * (norm / settings.clip).clamp(min=1)
        # The average forgets at a rate that makes it span `average` of the steps so far.
        self.optimiser.step(divisor, factor, 1 / max(1.0, settings.average * position.step))
        row = {"step": position.step, "epoch": position.epoch + 1}
        self._unread.append((row | {"learning_rate": factor * settings.learning_rate}, loss, norm))

    def _gradient(self, step: Sequence[Any]) -> tuple[Tensor, Tensor, float]:
        """The loss, the gradient's true norm, and the scale that the collected gradient has.

        In fp16 a step that overflows is taken again at a lower scale, so no example is skipped.
        """
        scaling = self.position.loss_scale if self.backend.precision == "fp16" else None
        while True:
            scale = scaling.factor if scaling else 1.0
            loss = self._accumulate_within_memory(step, scale)
            norm = self.optimiser.gradient_norm() / scale
            if scaling and norm.isfinite():
                scaling.count_good_step()
            elif scaling and scaling.lower():
                self.optimiser.forget_gradient()
                continue
            return loss, norm, scale

    def _accumulate_within_memory(self, step: Sequence[Any], scale: float) -> Tensor:
        def attempt() -> Tensor:
            seeds = [self.settings.seed, self.position.step, self.processes.rank]
            torch.manual_seed(int(np.random.SeedSequence(seeds).generate_state(1)[0]))
            try:
                return self.accumulate(step, scale)
            except RuntimeError:
                self.optimiser.forget_gradient()
                raise

        if not self.processes.shards:
            return within_memory(self._encoder, attempt)
        # The other processes are waiting for this one's slices, so it cannot start again alone.
        half = self._encoder.piece_budget // 2
        with out_of_memory_explained(f"Go on with --resume --set piece_budget={half}."):
            return attempt()

    def accumulate(self, step: Sequence[Any], scale: float = 1.0) -> Tensor:
        """Collect the gradient of this process's share of a step. Returns its part of the loss."""
        task, processes = self.task, self.processes
        count = task.count(step)
        batches = processes.passes(step, task.size, self._encoder.piece_budget)
        total = torch.zeros((), device=processes.device)
        for batch, weight in batches:
            loss = task.loss(batch, count) * weight
            (loss * scale).backward()
            self.optimiser.collect()
            total += loss.detach()
        return total

    def _read_losses(self) -> None:
        if not self._unread:
            return
        rows, losses, norms = zip(*self._unread, strict=True)
        self._unread = []
        summed = self.processes.sum(torch.stack(losses)).tolist()
        for row, loss, norm in zip(rows, summed, torch.stack(norms).tolist(), strict=True):
            self._require_finite(loss + norm, row["step"])
            self._losses.append(loss)
            if self._log:
                self._log.add(row | {"loss": loss, "gradient_norm": norm})
        shown = {"loss": f"{np.mean(self._losses[-20:]):.4f}"}
        if "dev_f1" in self.position.best:
            shown["best dev F1"] = f"{self.position.best['dev_f1']:.2f}"
        self._bar.set_postfix(shown, refresh=False)
        self._bar.update(len(rows))

    def _require_finite(self, value: float, step: int) -> None:
        if not math.isfinite(value):
            kept = f"The last good state is kept in {self.state_path}. "
            wider = " or with --set precision=float32" * (self.backend.precision == "fp16")
            raise InputError(
                f"The loss or its gradient is not finite at step {step}, so training stopped. "
                f"{kept if self.state_path.is_file() else ''}Start a run with a lower "
                f"--learning-rate{wider}."
            )

    def _close_epoch(self, save_epoch: Callable[[int], None] | None) -> None:
        position = self.position
        position.epoch, position.step_in_epoch = position.epoch + 1, 0
        self.task.model.eval()
        with self.optimiser.averaged():
            scores = self.task.evaluate()
            self._require_finite(scores.get("dev_loss", 0), position.step)
            row = {"step": position.step, "epoch": position.epoch} | scores
            if not (position.best and scores) or _merit(row) > _merit(position.best):
                position.best = row
                if not save_epoch:
                    self.best_weights = self.optimiser.copy(self.best_weights)
            if save_epoch:
                with self.optimiser.in_float32():
                    self.processes.on_first(lambda: save_epoch(position.epoch))
        if self._log:
            self._log.add(row)
        parts = [f"loss {np.mean(self._losses):.4f}"] if self._losses else []
        parts += [f"dev loss {scores['dev_loss']:.4f}"] if scores else []
        parts += [f"dev F1 {scores['dev_f1']:.2f}"] if "dev_f1" in scores else []
        self._losses = []
        done = self._bar.n - self._bar.initial if self.processes.is_first else 0
        if done and not self._is_done():
            left = self._bar.format_dict["elapsed"] / done * max(0, self._total - position.step)
            parts.append(f"{self._bar.format_interval(left)} left")
        say(f"Epoch {position.epoch}/{self.settings.epochs}: {', '.join(parts)}")
        if self._has_lost_patience() and position.epoch < self.settings.epochs:
            say(f"Stopping early: no epoch since epoch {position.best['epoch']} has been better.")

    def _save_if_due(self, at_epoch_end: bool) -> None:
        cost = 16 * self.optimiser.gradient.numel() / _DISK_BYTES_PER_SECOND
        wait = _WORK_PER_SAVE * cost
        due = time.monotonic() - self._saved_at > (
            wait if at_epoch_end else max(2 * wait, _LEAST_SECONDS_BETWEEN_SAVES)
        )
        if self.processes.gather(due)[0]:
            log = bytes(self._log.content if self._log else b"")
            save_state(self.state_path, self.optimiser, self.best_weights, self.position, log)
            self._saved_at = time.monotonic()


def _merit(scores: dict[str, float]) -> tuple[float, float]:
    return scores.get("dev_f1", 0.0), -scores["dev_loss"]
