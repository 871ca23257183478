"""Time and peak memory of a whole command."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Measured:
    seconds: float
    gigabytes: float
    """Peak memory of the GPU if there is one, else of the process."""
    result: dict
    """The last line of its output, if that is JSON."""


def measure(*arguments: object) -> Measured:
    """Run Python with these arguments."""
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        watcher = None
        if shutil.which("nvidia-smi"):
            watcher = subprocess.Popen([*query, "-lms", "250"], stdout=subprocess.PIPE)
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=out, stderr=err)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        if watcher:
            watcher.terminate()
            peak = max(map(int, watcher.communicate()[0].split()), default=0) * 2**20
        out.seek(0)
        err.seek(0)
        if status:
            raise SystemExit(f"{arguments} failed:\n{err.read().decode()[-2000:]}")
        last = b"".join(out.read().splitlines()[-1:])
        return Measured(seconds, peak / 1e9, json.loads(last) if last.startswith(b'{"') else {})


def sparta(*arguments: object) -> Measured:
    return measure("-m", "sparta", *arguments, "--json")
