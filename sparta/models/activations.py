"""The range of each linear layer's inputs, which `--fast` needs in order to round them well."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from sparta.models.flat import LINEAR_PARTS, FlatEncoder

STORED_RANGES = "ranges.safetensors"


def ranges_of(inputs: Tensor) -> Tensor:
    """Each channel's least value, largest value, mean and spread."""
    # Along the first dimension, torch's `aminmax` and `std` take many times as long as these.
    spread = (inputs - (mean := inputs.mean(0))).square_().mean(0).sqrt()
    return torch.stack([inputs.amin(0), inputs.amax(0), mean, spread])


@torch.no_grad()
def input_ranges(encoder: FlatEncoder, windows: Sequence[np.ndarray]) -> dict[str, Tensor]:
    """By layer and part."""
    ranges = {}

    def note(name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        ranges[name] = ranges_of(inputs[0].float())

    hooks = [
        getattr(layer, part).register_forward_pre_hook(partial(note, f"{index}.{part}"))
        for index, layer in enumerate(encoder.layers)
        for part in LINEAR_PARTS
    ]
    encoder.encode(windows, None)
    for hook in hooks:
        hook.remove()
    return ranges
