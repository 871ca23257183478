"""Worker processes, spread over the GPUs. No torch here."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

import sparta


def visible_gpus() -> list[str]:
    """Each GPU as CUDA_VISIBLE_DEVICES would name it."""
    if os.environ.get("ACCELERATE_USE_CPU", "").lower() == "true":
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
    gpus = visible_gpus()
    count = workers or len(gpus) or 1
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = {}
    if count > 1 and "OMP_NUM_THREADS" not in os.environ:
        threads = {"OMP_NUM_THREADS": str(max(1, (usable or 1) // count))}
    return [
        threads | ({"CUDA_VISIBLE_DEVICES": gpus[index % len(gpus)]} if gpus else {})
        for index in range(count)
    ]


class Worker:
    """Its process starts with the first order, and again after one that killed it."""

    def __init__(self, environment: dict[str, str]) -> None:
        self._environment = environment
        self._process: subprocess.Popen[bytes] | None = None
        self._lock, self._is_closed = Lock(), False

    def run(self, order: dict[str, Any]) -> str | None:
        """Wait for the run. Returns the cause if it failed."""
        with self._lock:
            if self._is_closed:
                return "The experiment was stopped."
            if self._process is None or self._process.poll() is not None:
                self._end()
                self._process = self._start()
            process = self._process
        assert process.stdin and process.stdout
        line = b""
        with suppress(OSError, ValueError):  # A dead process takes no order and gives no answer.
            process.stdin.write(json.dumps(order).encode() + b"\n")
            process.stdin.flush()
            line = process.stdout.readline()
        if not line:
            return f"Its process died with exit code {process.wait()}. Memory may have run out."
        answer = json.loads(line)
        if not answer["is_sound"]:
            with self._lock:
                self._end()
        return answer["error"]

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._end()

    def _start(self) -> subprocess.Popen[bytes]:
        # This very package, even if a script found it by a path of its own.
        start = "import sys; sys.path[:] = sys.argv[1:]; "
        start += "from sparta.experiments.worker import main; main()"
        places = [*sys.path, str(Path(sparta.__file__).parents[1])]
        return subprocess.Popen(
            [sys.executable, "-c", start, *places],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | self._environment,
        )

    def _end(self) -> None:
        if self._process:
            self._process.kill()
            with suppress(OSError), self._process:  # Leaving closes its pipes and reaps it.
                self._process = None
