import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from sparta.experiments.workers import environments
from sparta.models.runs import read_run


def test_workers_are_spread_over_the_visible_gpus(monkeypatch):
    monkeypatch.delenv("ACCELERATE_USE_CPU", raising=False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,5")
    assert [e["CUDA_VISIBLE_DEVICES"] for e in environments(None)] == ["2", "5"]
    assert [e["CUDA_VISIBLE_DEVICES"] for e in environments(3)] == ["2", "5", "2"]
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert environments(None) == [{}]


def until(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.02)
    pytest.fail("It never happened.")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def workers_of(parent):
    children = psutil.Process(parent.pid).children()
    return [child for child in children if "LokyProcess" in " ".join(child.cmdline())]


def test_a_worker_takes_run_after_run_is_replaced_and_ends_with_its_parent(grid, tmp_path):
    epochs = {"killed": 99999, "a": 1, "b": 1, "orphan": 99999}
    path = grid("".join(f'[[stage]]\nname = "{k}"\nepochs = {n}\n' for k, n in epochs.items()))
    command = [sys.executable, "-m", "sparta", "experiment", path, "--workers", "1"]
    logs = tmp_path / "runs" / "grid" / "logs"
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as parent:
        try:
            until(lambda: list(logs.glob("killed_*")))
            workers_of(parent)[0].kill()
            until(lambda: list(logs.glob("a_*")))
            (worker,) = workers_of(parent)
            until(lambda: list(logs.parent.glob("orphan/*/metrics.jsonl")))
            assert workers_of(parent) == [worker]
        finally:
            parent.kill()
        until(lambda: has_ended(worker))
        assert "Its process died" in parent.stderr.read()
    outcomes = sorted(Path(logs.parent).glob("*/*/outcome.json"))
    assert [read_run(path.parent).result["best_epoch"] for path in outcomes] == [1, 1]
