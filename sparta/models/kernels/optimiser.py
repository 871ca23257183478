"""The optimiser's arithmetic with one call for a whole list of tensors."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

from sparta.models.adamw import AdamW, TensorLists
from sparta.models.kernels.backend import Kernel, examples, require_agreement

_DEVICES = ("cpu", "cuda", "mps")
_CHECKED_SHAPES = ((70, 33), (5,))


class FusedAdamW(AdamW):
    """It divides the gradients as it reads them, which clips without a pass of its own."""

    def __call__(
        self,
        weights: Sequence[Tensor],
        gradients: Sequence[Tensor],
        first_moments: Sequence[Tensor],
        second_moments: Sequence[Tensor],
    ) -> None:
        torch._fused_adamw_(
            [*weights], [*gradients], [*first_moments], [*second_moments], [],
            [self.step] * len(weights), lr=self.rate, beta1=self.beta1, beta2=self.beta2,
            weight_decay=self.weight_decay, eps=self.epsilon, amsgrad=False, maximize=False,
            grad_scale=self.divisor,
        )  # fmt: skip


class FusedTensorLists(TensorLists):
    def copy(self, targets: Sequence[Tensor], sources: Sequence[Tensor]) -> None:
        # On a GPU, each list of one type takes a single launch.
        by_type = defaultdict(list)
        for target, source in zip(targets, sources, strict=True):
            by_type[target.dtype, source.dtype].append((target, source))
        for pairs in by_type.values():
            torch._foreach_copy_([pair[0] for pair in pairs], [pair[1] for pair in pairs])

    def lerp(self, targets: Sequence[Tensor], sources: Sequence[Tensor], share: float) -> None:
        torch._foreach_lerp_([*targets], [*sources], share)


def _check_adamw(device: torch.device, _: torch.dtype) -> None:
    def updated(kind: type[AdamW]) -> dict[str, Tensor]:
        tensors = [tensor.to(device) for tensor in examples(*_CHECKED_SHAPES * 4)]
        weights, gradients, first, second = (tensors[at : at + 2] for at in range(0, 8, 2))
        second = [moment.square() for moment in second]
        step, divisor = torch.full((), 3.0, device=device), torch.full((), 2.0, device=device)
        # Large values, so that every term shows in the result.
        kind(0.5, 0.2, 0.8, 0.9, 0.1, step, divisor)(weights, gradients, first, second)
        parts = {"weight": weights, "first moment": first, "second moment": second}
        return {name: _joined(part) for name, part in parts.items()}

    require_agreement(updated(FusedAdamW), updated(AdamW), torch.float32)


def _check_lists(device: torch.device, dtype: torch.dtype) -> None:
    def results(lists: TensorLists) -> dict[str, Tensor]:
        tensors = [tensor.to(device) for tensor in examples(*_CHECKED_SHAPES * 2)]
        targets, sources = tensors[:2], tensors[2:]
        narrow = [torch.zeros_like(source, dtype=dtype) for source in sources]
        wide = [torch.zeros_like(source) for source in sources]
        lists.copy(narrow, sources)
        lists.copy(wide, narrow)
        lists.lerp(targets, sources, 0.3)
        return {"copy": _joined(wide), "average": _joined(targets)}

    require_agreement(results(FusedTensorLists()), results(TensorLists()), torch.float32)


def _joined(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([tensor.flatten() for tensor in tensors])


FUSED_ADAMW = Kernel("fused AdamW", _DEVICES, _check_adamw)
FUSED_LISTS = Kernel("fused copies and averages", _DEVICES, _check_lists)
