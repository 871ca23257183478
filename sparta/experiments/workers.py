"""Worker processes that take run after run, spread over the GPUs. No torch here."""

import gc
import os
import shutil
import subprocess
import sys
import traceback
from concurrent.futures import BrokenExecutor, Future
from pathlib import Path

import loky

from sparta.errors import InputError
from sparta.experiments.orders import PlannedRun
from sparta.runtime.allocator import reuse_freed_memory
from sparta.runtime.ranks import is_kept_off_gpus
from sparta.runtime.workers import lone_worker


def visible_gpus() -> list[str]:
    """Each GPU as CUDA_VISIBLE_DEVICES would name it."""
    if is_kept_off_gpus():
        return []
    if (named := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in named.replace(" ", "").split(",") if name not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
    listing = subprocess.run(query, capture_output=True, text=True)
    return listing.stdout.split() if listing.returncode == 0 else []


def environments(workers: int | None) -> list[dict[str, str]]:
    """What sets each worker apart: its GPU, and its share of the cores."""
    gpus, threads = visible_gpus(), {}
    count = workers or len(gpus) or 1
    if count > 1 and "OMP_NUM_THREADS" not in os.environ:
        threads = {"OMP_NUM_THREADS": str(max(1, loky.cpu_count() // count))}
    return [
        threads | ({"CUDA_VISIBLE_DEVICES": gpus[index % len(gpus)]} if gpus else {})
        for index in range(count)
    ]


class Worker:
    """Its process starts with the first run, and again after one that spoilt or killed it."""

    def __init__(self, environment: dict[str, str]) -> None:
        self._environment = environment
        self._process: loky.ProcessPoolExecutor | None = None
        self._latest: Future[None] | None = None

    def start(self, run: PlannedRun, log: Path) -> Future[None]:
        self._process = self._process or lone_worker(self._environment)
        self._latest = self._process.submit(_logged, run, log)
        return self._latest

    def failure(self, done: Future[None]) -> str | None:
        problem = done.exception()
        if problem is None or isinstance(problem, InputError | OSError):
            return None if problem is None else str(problem)
        self.close()  # A CUDA error spoils every later call in its process.
        if isinstance(problem, BrokenExecutor):
            return "Its process died. Memory may have run out."
        return f"{type(problem).__name__}: {problem}"

    def close(self) -> None:
        if self._process:
            self._process.shutdown(kill_workers=not (self._latest and self._latest.done()))
            self._process = None


def _logged(run: PlannedRun, log: Path) -> None:
    """In a worker."""
    reuse_freed_memory()
    with log.open("ab") as file:
        for descriptor in (1, 2):
            os.dup2(file.fileno(), descriptor)
    try:
        from sparta.experiments.running import carry_out

        carry_out(run)
    except Exception:
        traceback.print_exc()
        raise
    finally:
        sys.stdout.flush()
        gc.collect()
