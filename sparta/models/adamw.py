"""The optimiser's arithmetic on lists of tensors."""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor


@dataclass(frozen=True)
class AdamW:
    """One update of some parameters. `torch.optim` spends seconds on importing the compiler."""

    rate: float
    weight_decay: float
    beta1: float
    beta2: float
    epsilon: float
    step: Tensor
    """Which update this is, from 1."""
    divisor: Tensor
    """What the gradients are divided by first, for clipping and loss scaling."""

    def __call__(
        self,
        weights: Sequence[Tensor],
        gradients: Sequence[Tensor],
        first_moments: Sequence[Tensor],
        second_moments: Sequence[Tensor],
    ) -> None:
        first_correction = 1 - self.beta1**self.step
        second_correction = (1 - self.beta2**self.step).sqrt()
        tensors = zip(weights, gradients, first_moments, second_moments, strict=True)
        for weight, gradient, first, second in tensors:
            gradient.div_(self.divisor)
            first.lerp_(gradient, 1 - self.beta1)
            second.mul_(self.beta2).addcmul_(gradient, gradient, value=1 - self.beta2)
            spread = second.sqrt().div_(second_correction).add_(self.epsilon).mul_(first_correction)
            weight.mul_(1 - self.rate * self.weight_decay).addcdiv_(first, spread, value=-self.rate)


class TensorLists:
    """Operations on each pair of two lists."""

    def copy(self, targets: Sequence[Tensor], sources: Sequence[Tensor]) -> None:
        for target, source in zip(targets, sources, strict=True):
            target.copy_(source)

    def lerp(self, targets: Sequence[Tensor], sources: Sequence[Tensor], share: float) -> None:
        for target, source in zip(targets, sources, strict=True):
            target.lerp_(source, share)
