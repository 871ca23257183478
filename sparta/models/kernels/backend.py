"""A device and precision, with the kernels that have proved right there."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from sparta.models.hardware import RandomState
from sparta.models.kernels.determinism import reproducible
from sparta.models.kernels.switch import kernels_are_off
from sparta.models.runs import Machine
from sparta.runtime.progress import say

PRECISIONS = {"bf16": torch.bfloat16, "fp16": torch.float16, "float32": torch.float32}
# The share of a tensor's norm that may differ. Rounding stays several times below it.
_TOLERANCES = {torch.bfloat16: 0.03, torch.float16: 0.005, torch.float32: 1e-4}

Check = Callable[[torch.device, torch.dtype], None]


class Disagreement(Exception):
    """A fast path gave another result than plain torch."""


class Unsuited(Exception):
    """A fast path is not meant for this machine or precision."""


@dataclass(frozen=True)
class Kernel:
    name: str
    devices: tuple[str, ...]
    """The types of device on which it is faster than the plain operation."""
    check: Check
    """Runs it beside the plain operation, and raises unless they agree."""


@dataclass(frozen=True)
class Verdict:
    used: bool
    why: str


@dataclass
class Backend:
    device: torch.device
    precision: str
    piece_budget: int
    """Pieces in one pass: enough to keep the device busy, few enough for XLM-R large to fit."""
    precision_reason: str = ""
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    """For each kernel that was asked about and is made for this type of device."""

    @property
    def dtype(self) -> torch.dtype:
        return PRECISIONS[self.precision]

    def uses(self, kernel: Kernel) -> bool:
        if self.device.type not in kernel.devices:
            return False
        if kernel.name not in self.verdicts:
            self.verdicts[kernel.name] = (
                Verdict(False, "SPARTA_KERNELS=plain")
                if kernels_are_off()
                else verdict_of(kernel, self.device, self.dtype)
            )
        return self.verdicts[kernel.name].used

    def record(self) -> Machine:
        return {
            "device": self.device.type,
            "precision": self.precision,
            "precision_reason": self.precision_reason,
            "kernels": {name: {"used": v.used, "why": v.why} for name, v in self.verdicts.items()},
            "piece_budget": self.piece_budget,
        }


def verdict_of(kernel: Kernel, device: torch.device, dtype: torch.dtype) -> Verdict:
    """Check it as training would run it, without moving the random streams."""
    try:
        with (
            torch.inference_mode(False),
            torch.enable_grad(),
            reproducible(device),
            RandomState(device).replayed(),
            warnings.catch_warnings(action="ignore"),
        ):
            kernel.check(device, dtype)
    except Unsuited as cause:
        return Verdict(False, str(cause))
    except Disagreement as cause:
        say(f"Not using {kernel.name}: {cause}. Please report this with `sparta doctor`'s output.")
        return Verdict(False, f"disagrees with plain torch: {cause}")
    except Exception as problem:  # A private operator may be gone, or fail in any way.
        first_line = str(problem).strip().partition("\n")[0][:200]
        return Verdict(False, f"fails with {type(problem).__name__}: {first_line}")
    return Verdict(True, "agrees with plain torch")


def examples(*shapes: tuple[int, ...], dtype: torch.dtype = torch.float32) -> list[Tensor]:
    """The same normal numbers every time, in float32 on the CPU, and exact in `dtype`."""
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(shape, generator=generator).to(dtype).float() for shape in shapes]


def outputs_and_gradients(
    operation: Callable[..., Tensor],
    inputs: Mapping[str, Tensor],
    device: torch.device,
    dtype: torch.dtype = torch.float32,
) -> dict[str, Tensor]:
    leaves = {name: x.to(device, dtype, copy=True).requires_grad_() for name, x in inputs.items()}
    outputs = operation(*leaves.values())
    # Unequal weights show a gradient that lands in the wrong place.
    weights = torch.arange(outputs.numel()).mul(0.7).cos().view(outputs.shape)
    (outputs.float() * weights.to(device)).sum().backward()
    gradients = {f"gradient of the {name}": leaf.grad for name, leaf in leaves.items()}
    return {"output": outputs.detach()} | {k: v for k, v in gradients.items() if v is not None}


def require_agreement(
    found: Mapping[str, Tensor], plain: Mapping[str, Tensor], dtype: torch.dtype
) -> None:
    for name, expected in plain.items():
        if name not in found or found[name].shape != expected.shape:
            raise Disagreement(f"the {name} is missing or has another shape")
        expected = expected.float().cpu()
        error = float((found[name].float().cpu() - expected).norm() / expected.norm())
        if not error <= _TOLERANCES[dtype]:
            raise Disagreement(f"the {name} is off by {error:.2%}")


def require_rate(masks: Sequence[Tensor], rate: float) -> None:
    """For at least 10,000 decisions, whose share then strays by 0.005 or so."""
    dropped = 1 - float(torch.cat([mask.flatten() for mask in masks]).float().mean())
    if abs(dropped - rate) > 0.03:
        raise Disagreement(f"a dropout of {rate:.0%} drops {dropped:.0%}")
