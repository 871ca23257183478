"""Loss scaling, which keeps small gradients from rounding to zero in fp16."""

from dataclasses import dataclass

_STEPS_BEFORE_GROWTH = 200
_LARGEST = 2.0**24


@dataclass
class LossScale:
    """What the loss is multiplied by before its backward pass. The update divides by it again."""

    factor: float = 2.0**16
    good_steps: int = 0

    def lower(self) -> bool:
        """After an overflow. False if the factor is 1 already, so that it was not the cause."""
        if self.factor == 1:
            return False
        self.factor, self.good_steps = self.factor / 2, 0
        return True

    def count_good_step(self) -> None:
        self.good_steps += 1
        if self.good_steps == _STEPS_BEFORE_GROWTH:
            self.factor, self.good_steps = min(2 * self.factor, _LARGEST), 0
