"""Work spread over the cores of one machine."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from itertools import chain, islice
from threading import Thread
from typing import TypeVar

import loky

from sparta.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

# One process feeds the workers and stores their results, and it cannot keep up with more.
_MOST_BY_DEFAULT = 16


def worker_count(workers: int | None) -> int:
    if workers is not None and workers < 1:
        raise InputError(f"{workers} workers are too few. Give --workers 1 or more.")
    return workers or min(loky.cpu_count(), _MOST_BY_DEFAULT)


def worker_pool(workers: int) -> Executor:
    # Unlike multiprocessing's, loky's workers need no `__main__` guard in a user's script,
    # and they leave by themselves once idle, so that killing a stage strands none.
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}
    return loky.get_reusable_executor(workers, timeout=10, env=one_thread)


def lone_worker(environment: dict[str, str]) -> loky.ProcessPoolExecutor:
    """One process for long tasks, with its own variables. It ends when this process does."""
    return loky.ProcessPoolExecutor(
        1, initializer=_follow, initargs=(os.getpid(),), env=environment
    )


def _follow(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def map_parts(
    work: Callable[[T], R], parts: Iterable[tuple[int, T]], workers: int
) -> Iterator[tuple[int, R]]:
    """`work` on each numbered part, in order, with only a few parts in memory at a time."""
    parts = iter(parts)
    first = list(islice(parts, 2))
    is_small, parts = len(first) < 2, chain(iter(first), parts)
    del first
    if is_small or workers == 1:
        yield from ((index, work(part)) for index, part in parts)
        return
    running: deque[tuple[int, Future[R]]] = deque()
    pool = worker_pool(workers)
    for index, part in parts:
        running.append((index, pool.submit(work, part)))
        if len(running) > workers + 1:
            oldest, future = running.popleft()
            yield oldest, future.result()
    yield from ((index, future.result()) for index, future in running)
