"""The processes of one run, as `accelerate launch` or `torchrun` starts them."""

import atexit
import os
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch.distributed as distributed
from torch import Tensor

from sparta.errors import InputError
from sparta.inputs.batches import share_out, within_budget
from sparta.models.devices import best_device
from sparta.runtime.ranks import process_count

Value = TypeVar("Value")


class Processes:
    def __init__(self) -> None:
        self.device, self.rank, self.count = best_device(), 0, 1
        if process_count() > 1:
            from accelerate import PartialState

            state = PartialState(cpu=self.device.type == "cpu")
            self.rank, self.count = state.process_index, state.num_processes
            # Left to the interpreter's exit, gloo's threads sometimes abort a finished run.
            atexit.register(_leave_group)
        self.is_first = self.rank == 0
        self.shards = self.count > 1 and os.environ.get("ACCELERATE_USE_FSDP", "") == "true"

    def sum(self, values: Tensor) -> Tensor:
        """Add up in place across processes."""
        if self.count > 1:
            distributed.all_reduce(values)
        return values

    def gather(self, value: Value) -> list[Value]:
        values: list[Any] = [value] * self.count
        if self.count > 1:
            distributed.all_gather_object(values, value)
        return values

    def on_first(self, work: Callable[[], Value]) -> Value:
        """Do it once, and give every process its result or its refusal."""
        outcome: Any = None
        if self.is_first:
            try:
                outcome = work()
            except (InputError, OSError) as problem:
                outcome = problem
        outcome = self.gather(outcome)[0]
        if isinstance(outcome, InputError | OSError):
            raise outcome
        return outcome

    def passes(
        self, step: Sequence[Value], size: Callable[[Value], int], budget: int
    ) -> list[tuple[list[Value], float]]:
        """This process's share of a step, in batches within the budget, each with its weight."""
        shares = [list(within_budget(s, size, budget)) for s in share_out(step, size, self.count)]
        own = [(batch, 1.0) for batch in shares[self.rank]]
        # Sharded layers are gathered by all processes together, so none may skip a pass.
        idle = max(map(len, shares)) - len(own) if self.shards else 0
        return own + [([min(step, key=size)], 0.0)] * idle


def _leave_group() -> None:
    if distributed.is_initialized():
        # Gloo's threads free the last collective's tensors, and need the interpreter for that.
        time.sleep(0.1)
        distributed.destroy_process_group()
