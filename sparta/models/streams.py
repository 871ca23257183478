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
    """The budget, lowered so that all streams get about the same work."""
    pieces, usual_window = int(lengths.sum()), int(lengths.mean())
    streams = _streams(math.ceil(pieces / budget))
    passes = streams * math.ceil(pieces / budget / streams)
    return min(budget, math.ceil(pieces / passes) + usual_window // 2)


def in_streams(encode: Callable[..., Tensor], passes: Sequence[tuple[Any, ...]]) -> list[Tensor]:
    """The states of each pass, without gradients."""
    if (streams := _streams(len(passes))) == 1:
        return list(starmap(encode, passes))
    share = torch.get_num_threads() // streams
    pool = ThreadPoolExecutor(streams, initializer=torch.set_num_threads, initargs=(share,))
    with threads_limited(share), pool:
        return list(pool.map(torch.inference_mode()(encode), *zip(*passes, strict=True)))
