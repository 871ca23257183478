"""Float32 master weights behind a model that computes in half precision, and AdamW on them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from sparta.models.adamw import AdamW, TensorLists
from sparta.models.encoder import depth_of
from sparta.models.kernels.backend import Backend
from sparta.models.kernels.linear import GRADIENT_SUMS, TRAINED_LINEAR, TrainedProduct
from sparta.models.kernels.optimiser import FUSED_ADAMW, FUSED_LISTS, FusedAdamW, FusedTensorLists
from sparta.models.linear import Linear
from sparta.models.table import TiedTable
from sparta.training.processes import Processes
from sparta.training.settings import Settings


class Optimiser:
    """Weights are cast once a step instead of at every use, as autocast would.

    Gradients add up in one flat float32 buffer, which crosses processes in a single
    all-reduce however many micro-batches each of them had.
    """

    def __init__(
        self, model: Any, settings: Settings, processes: Processes, backend: Backend
    ) -> None:
        self.model, self.settings, self.processes = model, settings, processes
        model.to(processes.device)
        self.masters = self._take_masters(backend)
        names = [name for name, one in model.named_parameters() if not one.requires_grad]
        # Frozen weights are kept in float32 only to be saved as they came.
        self._frozen = {name: self.masters.pop(name) for name in names}
        self._adamw = FusedAdamW if backend.uses(FUSED_ADAMW) else AdamW
        self._lists = FusedTensorLists() if backend.uses(FUSED_LISTS) else TensorLists()
        self.parameters: dict[str, nn.Parameter] = dict(model.named_parameters())
        sizes = [master.numel() for master in self.masters.values()]
        self.gradient = torch.zeros(sum(sizes), device=processes.device)
        parts = zip(self.masters.items(), self.gradient.split(sizes), strict=True)
        self.gradients = {name: part.view_as(master) for (name, master), part in parts}
        self._collected_parts = dict(self.gradients)
        # These modules add to the buffer by themselves, so there is nothing of them to collect.
        self._lent: list[Tensor] = []
        self._products: list[TrainedProduct] = []
        for name, module in model.named_modules():
            if isinstance(module, TiedTable):
                module.gradient = self._lend(f"{name}.rows")
            elif (
                isinstance(module, Linear) and not processes.shards and backend.uses(TRAINED_LINEAR)
            ):
                self._take_over(f"{name}.weight", module, backend)
        self._working = self._working_copies()
        self.refresh()
        self._collected = False
        self._groups = self._grouped()
        self.first_moments = {
            name: torch.zeros_like(master) for name, master in self.masters.items()
        }
        self.second_moments = {
            name: torch.zeros_like(master) for name, master in self.masters.items()
        }
        self.steps = torch.zeros((), device=processes.device)
        self.averages = {
            n: master.clone() for n, master in self.masters.items() if settings.average
        }

    def _take_masters(self, backend: Backend) -> dict[str, Tensor]:
        masters = {name: parameter.detach() for name, parameter in self.model.named_parameters()}
        self.model.compute_on(backend)
        return masters

    def _take_over(self, name: str, linear: Linear, backend: Backend) -> None:
        is_frozen = name in self._frozen
        linear.weight.data = master = (self._frozen if is_frozen else self.masters)[name]
        gradient = master.new_empty(0) if is_frozen else self._lend(name)
        sums = backend.dtype == torch.float32 and backend.uses(GRADIENT_SUMS)
        linear.product = product = TrainedProduct(master, gradient, backend.dtype, sums)
        if is_frozen:
            product.refresh()
        else:
            self._products.append(product)

    def _lend(self, name: str) -> Tensor:
        self._lent.append(self._collected_parts.pop(name))
        return self._lent[-1]

    def _working_copies(self) -> dict[str, Tensor]:
        """The parameters that no longer share their master's memory."""
        return {
            name: parameter.detach()
            for name, parameter in self.parameters.items()
            if name in self.masters and parameter.data_ptr() != self.masters[name].data_ptr()
        }

    def _grouped(self) -> dict[tuple[float, float], list[str]]:
        """Parameter names by peak learning rate and weight decay."""
        settings, depths = self.settings, {name: depth_of(name) for name in self.masters}
        top = max(depths.values())
        # At a 12-layer encoder's decay, the lower half of 24 layers would hardly learn.
        per_layer = settings.layer_decay ** (12 / max(top, 12))
        groups = defaultdict(list)
        for name, master in self.masters.items():
            rate = settings.learning_rate
            if name.startswith("heads."):
                rate = settings.head_rate(name) or rate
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
            self._copy(self._collected_parts, fresh)
            for name in self._collected_parts.keys() - fresh.keys():
                self._collected_parts[name].zero_()
        for parameter in self.parameters.values():
            parameter.grad = None
        self._collected = True

    def _combine(self) -> Tensor:
        """Sum the gradient over processes, and give its norm."""
        return squared_norm(self.processes.sum(self.gradient)).sqrt()

    def gradient_norm(self) -> Tensor:
        """Finish the collected gradient, and give its norm without waiting for it."""
        if not self._collected:
            self.gradient.zero_()
        return self._combine()

    def forget_gradient(self) -> None:
        self._collected = False
        for gradient in self._lent:
            gradient.zero_()
        for parameter in self.parameters.values():
            parameter.grad = None

    def step(self, divisor: Tensor, rate_factor: float, average_rate: float) -> None:
        """Update from the finished gradient, divided by `divisor`."""
        self.steps += 1
        parts = (self.masters, self.gradients, self.first_moments, self.second_moments)
        moments = (self.settings.beta1, self.settings.beta2, self.settings.epsilon)
        for (rate, decay), names in self._groups.items():
            update = self._adamw(rate * rate_factor, decay, *moments, self.steps, divisor)
            update(*([part[name] for name in names] for part in parts))
        self.forget_gradient()
        self.refresh()
        if self.averages:
            self._lists.lerp([*self.averages.values()], [*self.masters.values()], average_rate)

    def refresh(self) -> None:
        self._copy(self._working, {name: self.masters[name] for name in self._working})
        for product in self._products:
            product.refresh()

    def _copy(self, targets: Mapping[str, Tensor], sources: Mapping[str, Tensor]) -> None:
        self._lists.copy([targets[name] for name in sources], [*sources.values()])

    def copy(self, into: dict[str, Tensor] | None = None) -> dict[str, Tensor]:
        """The masters, in the host's memory, where they take no room from a GPU."""
        if not into:
            return {name: master.to("cpu", copy=True) for name, master in self.masters.items()}
        for name, master in self.masters.items():
            into[name].copy_(master)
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
        whole = self._frozen | {name: self.masters[name] for name in self._working}
        held = {name: self.parameters[name].data for name in whole}
        for name, master in whole.items():
            self.parameters[name].data = master
        yield
        for name, working in held.items():
            self.parameters[name].data = working

    def release(self) -> None:
        """Free what only training needs."""
        for spent in (self.averages, self.first_moments, self.second_moments):
            spent.clear()

    def load(self, masters: Mapping[str, Tensor]) -> None:
        for name, tensor in masters.items():
            self.masters[name].copy_(tensor)
        self.refresh()

    def whole(self, name: str, part: Tensor) -> Tensor:
        """A tensor shaped like this process's master, joined across processes if sharded."""
        return part

    def part(self, name: str, whole: Tensor) -> Tensor:
        """This process's part of such a tensor."""
        return whole


def squared_norm(flat: Tensor) -> Tensor:
    if flat.is_cuda:
        return torch.linalg.vector_norm(flat).square()
    # Elsewhere, one float32 sum over so many numbers would lose digits.
    return torch.stack([torch.dot(part, part) for part in flat.split(2**20)]).sum()
