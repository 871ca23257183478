"""Passes side by side on a CPU. Cores that each take a pass never wait for one another."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import starmap
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sparta.models.hardware import threads_limited

# Each stream needs the memory of a pass, and they all share Python's one lock.
_MOST_STREAMS = 4


def _streams(passes: int) -> int:
    """As many as get equal numbers of threads."""
    threads = torch.get_num_threads()
    return max(n for n in range(1, min(passes, _MOST_STREAMS) + 1) if threads % n == 0)


def even_budget(lengths: np.ndarray, budget: int) -> int:
    """The budget, lowered to give an even number of equal passes.

    It ignores the number of cores, because the cuts between passes decide the rounding.
    """
    pieces, usual_window = int(lengths.sum()), int(lengths.mean())
    passes = 2 * math.ceil(pieces / budget / 2) if pieces > budget else 1
    return min(budget, math.ceil(pieces / passes) + usual_window // 2)


def in_streams(encode: Callable[..., Tensor], passes: Sequence[tuple[Any, ...]]) -> list[Tensor]:
    """The states of each pass, without gradients."""
    if (streams := _streams(len(passes))) == 1:
        return list(starmap(encode, passes))
    share = torch.get_num_threads() // streams
    pool = ThreadPoolExecutor(streams, initializer=torch.set_num_threads, initargs=(share,))
    with threads_limited(share), pool:
        return list(pool.map(torch.inference_mode()(encode), *zip(*passes, strict=True)))
