"""Long jobs in numbered parts: resumed after a kill, and shared among launched processes.

    with open_job(out, "stage.json", "filter", settings, files) as job:
        for index, part in job.pending(batched(items, 1000)):
            ...  # write the part's output atomically, under a name made from its index
            job.complete(index, {"kept": 7})
        if job.wait_for_others():
            job.finish(total(job.receipts()))
    result = job.result

Processes talk only through the folder, so a slow one meets no collective's timeout.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from sparta.errors import InputError
from sparta.progress import say
from sparta.storage import remove, sha256_of, write_json

VERSION = 1
WORK = ".work"
T = TypeVar("T")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    if size < 1:
        raise InputError(f"A shard size of {size} is too small. Give 1 or more.")
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def rank_and_processes() -> tuple[int, int]:
    """This process's place among those that `accelerate launch` or `torchrun` started."""
    return int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))


def read_record(path: Path) -> dict[str, Any] | None:
    """What a job has noted about itself, or None where there is no job."""
    try:
        record = json.loads(path.read_bytes())
        is_newer = record["version"] > VERSION
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged. Run the command that made it again.") from None
    if is_newer:
        raise InputError(f"{path} was written by a newer sparta. Upgrade sparta to read it.")
    return record


class Job:
    def __init__(self, record_path: Path, record: dict[str, Any]) -> None:
        self.folder = record_path.parent
        self.work = self.folder / WORK
        """Scratch space that outlives a kill and goes when the job finishes."""
        self.rank, self.processes = rank_and_processes()
        self._record_path, self._record = record_path, record
        self._parts = 0

    @property
    def result(self) -> dict[str, Any] | None:
        """What `finish` was given, in this run or an earlier one."""
        return self._record.get("result")

    def is_complete(self, index: int) -> bool:
        # Receipts go when the first process finishes the job, perhaps ahead of this one.
        return self._receipt(index).exists() or self._is_finished()

    def pending(self, parts: Iterable[T]) -> Iterator[tuple[int, T]]:
        """The parts left for this process. Every process and every run must pass the same parts."""
        if self.result is not None:
            return
        for index, part in enumerate(parts):
            self._parts = index + 1
            if index % self.processes == self.rank and not self.is_complete(index):
                yield index, part

    def complete(self, index: int, receipt: Mapping[str, Any]) -> None:
        write_json(self._receipt(index), receipt)

    def receipts(self) -> list[dict[str, Any]]:
        """The receipts of the parts completed so far by any process, in order."""
        with _opening(self.folder):
            paths = sorted(self.work.glob("[0-9]*.receipt"))
            return [json.loads(path.read_bytes()) for path in paths]

    def wait_for_others(self) -> bool:
        """Wait until every part is complete. True in the one process that should now `finish`."""
        while self.rank != 0 and not self._is_finished():
            time.sleep(0.1)
        if self._is_finished():
            return False
        missing = [index for index in range(self._parts) if not self.is_complete(index)]
        if missing:
            assert self.processes > 1, "a pending part was never completed"
            say(f"Waiting for the other processes, which must share the folder {self.folder}.")
        for index in missing:
            while not self.is_complete(index):
                time.sleep(0.1)
        return True

    def finish(self, result: Mapping[str, Any]) -> None:
        self._record |= {"status": "finished", "result": dict(result)}
        with _opening(self.folder):
            write_json(self._record_path, self._record)
            remove(self.work)

    def _is_finished(self) -> bool:
        record = read_record(self._record_path)
        if record is None or _difference(record, self._record):
            raise InputError(
                f"{self.folder} was deleted, or another process began other work in it. "
                "Give every process the same command and input."
            )
        self._record = record
        return self.result is not None

    def _receipt(self, index: int) -> Path:
        return self.work / f"{index:08}.receipt"


@contextmanager
def open_job(
    folder: Path, record_name: str, command: str, settings: Mapping[str, Any], files: Iterable[Path]
) -> Iterator[Job]:
    """Start a job in `folder`, or carry on the one there if its settings and files are the same."""
    contents = hashlib.sha256("".join(map(sha256_of, files)).encode()).hexdigest()
    plan = {
        "command": command,
        "settings": json.loads(json.dumps(settings, default=str)),
        "input": contents,
    }
    path = folder / record_name
    if folder.is_file() or (_has_files(folder) and not path.exists()):
        raise InputError(f"{folder} already holds other files. Choose a new or empty --out.")
    folder.mkdir(parents=True, exist_ok=True)
    running = FileLock(folder / f".lock-{rank_and_processes()[0]}")
    try:
        running.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another command is writing {folder}. Wait for it to end.") from None
    try:
        with _opening(folder):
            job = Job(path, _settle_record(path, plan))
            if job.result is None:
                job.work.mkdir(exist_ok=True)
        yield job
    finally:
        running.release()


def _opening(folder: Path) -> FileLock:
    return FileLock(folder / ".lock")


def _has_files(folder: Path) -> bool:
    return any(not path.name.startswith(".") for path in folder.glob("*"))


def _settle_record(path: Path, plan: dict[str, Any]) -> dict[str, Any]:
    folder, record = path.parent, read_record(path)
    has_progress = any((folder / WORK).glob("[0-9]*"))
    if record is not None and (has_progress or record["status"] == "finished"):
        if difference := _difference(record, plan):
            raise InputError(
                f"{folder} was made {difference}. Choose another --out, or delete that folder."
            )
        is_finished = record["status"] == "finished"
        say(f"{folder} is already finished." if is_finished else f"Resuming {folder}.")
        return record
    record = {"version": VERSION, "status": "unfinished", **plan}
    write_json(path, record)
    return record


def _difference(record: Mapping[str, Any], plan: Mapping[str, Any]) -> str | None:
    if record["command"] != plan["command"]:
        return f"by `{record['command']}`"
    for name, value in plan["settings"].items():
        if (earlier := record["settings"].get(name)) != value:
            return f"with {name} = {earlier!r}, not {value!r}"
    return "from other input files" if record["input"] != plan["input"] else None
