"""What happens when a GPU runs out of memory."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import torch

from sparta.errors import InputError
from sparta.runtime.progress import say

Value = TypeVar("Value")
# A window is never cut, so a pass this small is one window, or a few words.
_LEAST_PIECE_BUDGET = 16


def _is_out_of_memory(problem: RuntimeError) -> bool:
    # Only CUDA's allocator raises the type. Apple's GPU, cuBLAS and cuDNN say it in words.
    signs = ("out of memory", "_STATUS_ALLOC_FAILED")
    return isinstance(problem, torch.OutOfMemoryError) or any(s in str(problem) for s in signs)


@contextmanager
def out_of_memory_explained(
    advice: str = "Close other programs that use it, choose a smaller --model such as "
    "FacebookAI/xlm-roberta-base, or set ACCELERATE_USE_CPU=true to use the CPU.",
) -> Iterator[None]:
    try:
        yield
    except RuntimeError as problem:
        if not _is_out_of_memory(problem):
            raise
        raise InputError(f"The GPU has too little free memory for this model. {advice}") from None


def within_memory(encoder: Any, work: Callable[[], Value]) -> Value:
    """Do the work, and redo it with half the encoder's piece budget while memory runs out."""
    first_budget = encoder.piece_budget
    with out_of_memory_explained():
        while True:
            try:
                value = work()
                break
            except RuntimeError as problem:
                if not _is_out_of_memory(problem) or encoder.piece_budget <= _LEAST_PIECE_BUDGET:
                    raise
            # Only here has the traceback let go of the failed pass's tensors.
            gc.collect()
            encoder.piece_budget //= 2
    if encoder.piece_budget < first_budget:
        say(f"The GPU ran out of memory, so a pass now holds {encoder.piece_budget} pieces.")
    return value
