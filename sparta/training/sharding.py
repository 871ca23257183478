"""FSDP: each process keeps a slice of every encoder layer, and of its optimiser state."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard
from torch.distributed.tensor import DTensor

from sparta.errors import InputError
from sparta.models.kernels.backend import Backend
from sparta.training.optimiser import Optimiser, squared_norm


class ShardedOptimiser(Optimiser):
    """The embeddings are tied to the masked-LM head, so both stay whole in every process.

    The gradient buffer holds the whole parameters first, and then this process's slices.
    """

    def _take_masters(self, backend: Backend) -> dict[str, Tensor]:
        masters = super()._take_masters(backend)
        mesh = init_device_mesh(self.processes.device.type, (self.processes.count,))
        for prefix, layer in list(self.model.named_modules()):
            if re.search(r"\.layers?\.\d+$", prefix):
                # FSDP casts the float32 slices itself as it gathers them.
                working = next(layer.parameters()).dtype
                policy = MixedPrecisionPolicy(working, torch.float32, cast_forward_inputs=False)
                for name, parameter in layer.named_parameters(prefix):
                    parameter.data = masters.pop(name)
                fully_shard(layer, mesh=mesh, reshard_after_forward=True, mp_policy=policy)
        self._sharded: dict[str, Any] = {
            name: p for name, p in self.model.named_parameters() if isinstance(p, DTensor)
        }
        if not self._sharded:
            raise InputError(f"{self.settings.model} has no layers to shard. Launch it with DDP.")
        self._whole_size = sum(master.numel() for master in masters.values())
        return masters | {name: p.detach().to_local() for name, p in self._sharded.items()}

    def _working_copies(self) -> dict[str, Tensor]:
        return {
            name: parameter.detach()
            for name, parameter in self.parameters.items()
            if name not in self._sharded and parameter.dtype != torch.float32
        }

    def _fresh_gradients(self) -> dict[str, Tensor]:
        return {
            name: gradient.to_local() if isinstance(gradient, DTensor) else gradient
            for name, gradient in super()._fresh_gradients().items()
        }

    def _combine(self) -> Tensor:
        whole, slices = self.gradient.tensor_split([self._whole_size])
        # FSDP takes the mean over processes, but each loss is a part of the step's already.
        slices *= self.processes.count
        total = self.processes.sum
        return (squared_norm(total(whole)) + total(squared_norm(slices))).sqrt()

    def whole(self, name: str, part: Tensor) -> Tensor:
        """Every process must call it. Only the first, which writes the files, keeps the result."""
        if (like := self._sharded.get(name)) is None:
            return part
        joined = DTensor.from_local(
            part, like.device_mesh, like.placements, shape=like.shape, stride=like.stride()
        ).full_tensor()
        return joined.cpu() if self.processes.is_first else part

    def part(self, name: str, whole: Tensor) -> Tensor:
        if name in self._sharded:
            rows = -(-len(whole) // self.processes.count)
            whole = whole[rows * self.processes.rank :][:rows]
        return whole

    @contextmanager
    def in_float32(self) -> Iterator[None]:
        for name in self._sharded:
            self._put(name, nn.Parameter(self.whole(name, self.masters[name])))
        with super().in_float32():
            yield
        for name, parameter in self._sharded.items():
            self._put(name, parameter)

    def _put(self, name: str, parameter: nn.Parameter) -> None:
        module, _, attribute = name.rpartition(".")
        setattr(self.model.get_submodule(module), attribute, parameter)
