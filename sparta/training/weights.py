"""Float32 master weights behind a model that computes in bf16, and AdamW on them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from sparta.models.hardware import compute_dtype, has_onednn
from sparta.models.linear import Linear
from sparta.models.masked import TiedTable
from sparta.training.processes import Processes
from sparta.training.settings import Settings


class Weights:
    """Weights are cast once a step instead of at every use, as autocast would.

    Gradients add up in one flat float32 buffer, which crosses processes in a single
    all-reduce however many micro-batches each of them had.
    """

    def __init__(self, model: Any, settings: Settings, processes: Processes) -> None:
        self.model, self.settings, self.processes = model, settings, processes
        model.to(processes.device)
        self.masters = self._take_masters(compute_dtype(processes.device, settings.precision))
        self.parameters: dict[str, nn.Parameter] = dict(model.named_parameters())
        sizes = [master.numel() for master in self.masters.values()]
        self.gradient = torch.zeros(sum(sizes), device=processes.device)
        parts = zip(self.masters.items(), self.gradient.split(sizes), strict=True)
        self.gradients = {name: part.view_as(master) for (name, master), part in parts}
        self._collected_parts = dict(self.gradients)
        # These modules add to the buffer by themselves, so there is nothing of them to collect.
        self._lent, self._packed = [], []
        packs = has_onednn(processes.device) and not processes.shards
        for name, module in model.named_modules():
            if isinstance(module, TiedTable):
                module.gradient = self._collected_parts.pop(f"{name}.rows")
            elif packs and isinstance(module, Linear):
                module.gradient = self._collected_parts.pop(f"{name}.weight")
                module.weight.data = self.masters[f"{name}.weight"]
                self._packed.append(module)
            else:
                continue
            self._lent.append(module.gradient)
        self._working = self._working_copies()
        self.refresh()
        self._collected = False
        self.learning_rate = settings.learning_rate
        if settings.rate_by_width:
            # Narrow encoders need larger steps: the rate as written is for a width of 1,024.
            self.learning_rate *= (1024 / max(model.encoder.width, 256)) ** 2
        self._groups = self._grouped()
        self.means = {name: torch.zeros_like(master) for name, master in self.masters.items()}
        self.squares = {name: torch.zeros_like(master) for name, master in self.masters.items()}
        self.steps = torch.zeros((), device=processes.device)
        self.averages = self.copy() if settings.average else {}

    def _take_masters(self, dtype: torch.dtype) -> dict[str, Tensor]:
        masters = {name: parameter.detach() for name, parameter in self.model.named_parameters()}
        self.model.compute_in(dtype)
        return masters

    def _working_copies(self) -> dict[str, Tensor]:
        """The parameters that no longer share their master's memory."""
        return {
            name: parameter.detach()
            for name, parameter in self.parameters.items()
            if parameter.data_ptr() != self.masters[name].data_ptr()
        }

    def _grouped(self) -> dict[tuple[float, float], list[str]]:
        """Parameter names by peak learning rate and weight decay."""
        settings, depths = self.settings, {name: _depth(name) for name in self.masters}
        top = max(depths.values())
        # At a 12-layer encoder's decay, the lower half of 24 layers would hardly learn.
        per_layer = settings.layer_decay ** (12 / max(top, 12))
        # A linear head on a mean of states sees mostly their common direction, and a high rate
        # only makes it swing.
        fast = "heads." if settings.architecture == "multitask" else "heads.words."
        groups = defaultdict(list)
        for name, master in self.masters.items():
            rate = self.learning_rate
            if name.startswith(fast):
                rate = settings.head_learning_rate or rate
            elif name.startswith("encoder."):
                rate *= per_layer ** (top - depths[name])
            groups[rate, settings.weight_decay if master.dim() > 1 else 0.0].append(name)
        return groups

    def _fresh_gradients(self) -> dict[str, Tensor]:
        return {name: p.grad for name, p in self.parameters.items() if p.grad is not None}

    def collect(self) -> None:
        """Move a micro-batch's gradients into the buffer."""
        fresh = self._fresh_gradients()
        if self._collected:
            for name, gradient in fresh.items():
                self._collected_parts[name].add_(gradient)
        else:
            _copy(self._collected_parts, fresh)
            for name in self._collected_parts.keys() - fresh.keys():
                self._collected_parts[name].zero_()
        for parameter in self.parameters.values():
            parameter.grad = None
        self._collected = True

    def _combine(self) -> Tensor:
        """Sum the gradient over processes, and give its norm."""
        return squared_norm(self.processes.sum(self.gradient)).sqrt()

    def step(self, rate_factor: float, average_rate: float) -> Tensor:
        """Update from the collected gradients. Returns their norm, without waiting for it."""
        if not self._collected:
            self.gradient.zero_()
        self._collected = False
        norm = self._combine()
        # The kernel divides by this as it reads, which clips without a pass of its own.
        excess = (norm / self.settings.clip).clamp(min=1)
        self.steps += 1
        parts = (self.masters, self.gradients, self.means, self.squares)
        for (rate, decay), names in self._groups.items():
            masters, gradients, means, squares = ([part[n] for n in names] for part in parts)
            # torch.optim.AdamW(fused=True) calls this too, after seconds of importing the compiler.
            torch._fused_adamw_(
                masters, gradients, means, squares, [], [self.steps] * len(names),
                lr=rate * rate_factor, beta1=self.settings.beta1, beta2=self.settings.beta2,
                weight_decay=decay, eps=self.settings.epsilon, amsgrad=False, maximize=False,
                grad_scale=excess,
            )  # fmt: skip
        for gradient in self._lent:
            gradient.zero_()
        self.refresh()
        if self.averages:
            torch._foreach_lerp_([*self.averages.values()], [*self.masters.values()], average_rate)
        return norm

    def refresh(self) -> None:
        _copy(self._working, {name: self.masters[name] for name in self._working})
        for linear in self._packed:
            linear.pack()

    def copy(self, into: dict[str, Tensor] | None = None) -> dict[str, Tensor]:
        if not into:
            return {name: master.clone() for name, master in self.masters.items()}
        _copy(into, self.masters)
        return into

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Within this block the model holds the running average, where one is kept."""

        def exchange() -> None:
            for name, average in self.averages.items():
                held = self.masters[name].clone()
                self.masters[name].copy_(average)
                average.copy_(held)
            if self.averages:
                self.refresh()

        exchange()
        yield
        exchange()

    @contextmanager
    def in_float32(self) -> Iterator[None]:
        """Within this block the model's parameters are the whole masters, for saving."""
        for name in self._working:
            self.parameters[name].data = self.masters[name]
        yield
        for name, working in self._working.items():
            self.parameters[name].data = working

    def load(self, masters: Mapping[str, Tensor]) -> None:
        _copy(self.masters, masters)
        self.refresh()

    def whole(self, name: str, part: Tensor) -> Tensor:
        """A tensor shaped like this process's master, joined across processes if sharded."""
        return part

    def part(self, name: str, whole: Tensor) -> Tensor:
        return whole.to(self.processes.device, copy=True)


def squared_norm(flat: Tensor) -> Tensor:
    if flat.is_cuda:
        return torch.linalg.vector_norm(flat).square()
    # One float32 sum over so many numbers would lose digits on a CPU.
    return torch.stack([torch.dot(part, part) for part in flat.split(2**20)]).sum()


def _copy(targets: Mapping[str, Tensor], sources: Mapping[str, Tensor]) -> None:
    # On a GPU, each list of one type takes a single kernel launch.
    by_type = defaultdict(list)
    for name, source in sources.items():
        by_type[source.dtype, targets[name].dtype].append(name)
    for names in by_type.values():
        torch._foreach_copy_([targets[n] for n in names], [sources[n] for n in names])


def _depth(name: str) -> int:
    """0 for embeddings, then 1 for the first layer and so on."""
    layer = re.search(r"\.layers?\.(\d+)\.", name)
    return int(layer[1]) + 1 if layer else 0
