"""Work that is done in numbered parts, so that it resumes and spreads over processes.

A part is complete once its receipt is on disk. Processes talk only through the folder.
"""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from msgspec import Struct, structs

from sparta.errors import InputError, Interrupted
from sparta.runtime.claims import claim, claim_folder, has_results
from sparta.runtime.progress import say
from sparta.runtime.ranks import process_count, rank
from sparta.runtime.records import read_record, write_record
from sparta.runtime.stamps import stamp, stamp_all
from sparta.runtime.storage import remove, tidy, write_json

# More inputs than this are checked for changes at the end only, not after every part.
_MOST_WATCHED = 1000
Part = TypeVar("Part")


class JobRecord(Struct, omit_defaults=True):
    VERSION: ClassVar[int] = 1
    status: str
    command: str
    settings: dict[str, Any]
    input: str
    """The stamp of the input files."""
    result: dict[str, Any] | None = None

    def difference(self, asked: "JobRecord") -> str | None:
        if self.command != asked.command:
            return f"by `{self.command}`"
        for name, value in asked.settings.items():
            if (earlier := self.settings.get(name)) != value:
                return f"with {name} = {earlier!r}, not {value!r}"
        return "from other input files" if self.input != asked.input else None


def batched(items: Iterable[Part], size: int) -> Iterator[list[Part]]:
    if size < 1:
        raise InputError(f"A shard size of {size} is too small. Give 1 or more.")
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


class Job:
    record: JobRecord

    def __init__(self, record_path: Path, inputs: Sequence[Path]) -> None:
        self.folder, self._record_path = record_path.parent, record_path
        self.work = self.folder / ".work"
        """Scratch space that outlives a kill and goes when the job finishes."""
        self._inputs = {path: _size_and_time(path) for path in inputs}
        self._parts = 0
        self._completed: list[int] = []

    @property
    def result(self) -> dict[str, Any] | None:
        """What `finish` was given, in this run or an earlier one."""
        return self.record.result

    def is_complete(self, index: int) -> bool:
        # Receipts go when the first process finishes the job, perhaps ahead of this one.
        return self._receipt(index).exists() or self._is_finished()

    def pending(self, parts: Iterable[Part]) -> Iterator[tuple[int, Part]]:
        """The parts left for this process. Every process and every run must pass the same parts."""
        if self.result is not None:
            return
        for index, part in enumerate(parts):
            self._parts = index + 1
            if index % process_count() == rank() and not self.is_complete(index):
                yield index, part

    def complete(self, index: int, receipt: Mapping[str, Any], files: Iterable[Path] = ()) -> None:
        """`files` are the part's results. A resumed job redoes the part if they have changed."""
        if len(self._inputs) <= _MOST_WATCHED:
            self._require_same_inputs(redo=[])
        stamps = {path.relative_to(self.folder).as_posix(): stamp(path) for path in files}
        write_json(self._receipt(index), {**receipt, "files": stamps})
        self._completed.append(index)

    def receipts(self) -> list[dict[str, Any]]:
        """The receipts of the parts completed so far by any process, in order."""
        with self._exclusive():
            return [json.loads(path.read_bytes()) for path in self._receipt_paths()]

    def wait_for_others(self) -> bool:
        """Wait until every part is complete. True in the one process that should now `finish`."""
        self._require_same_inputs(redo=self._completed * (len(self._inputs) > _MOST_WATCHED))
        while rank() != 0 and not self._is_finished():
            time.sleep(0.1)
        if self._is_finished():
            return False
        missing = [index for index in range(self._parts) if not self.is_complete(index)]
        if missing:
            assert process_count() > 1, "a pending part was never completed"
            say(f"Waiting for the other processes, which must share the folder {self.folder}.")
        for index in missing:
            while not self.is_complete(index):
                time.sleep(0.1)
        return True

    def finish(self, result: Mapping[str, Any]) -> None:
        self.record.status, self.record.result = "finished", dict(result)
        with self._exclusive():
            write_record(self._record_path, self.record)
            remove(self.work)
        tidy(self.folder)

    def open(self, asked: Sequence[JobRecord], in_order: bool) -> None:
        """Go on with the stored job if it is one of `asked`. Start the first if there is none."""
        with self._exclusive():
            stored = read_record(self._record_path, JobRecord)
            if stored and (stored.result is not None or any(self.work.glob("[0-9]*"))):
                if all(differences := [stored.difference(plan) for plan in asked]):
                    raise InputError(
                        f"{self.folder} was made {differences[0]}. "
                        "Choose another --out, or delete that folder."
                    )
                self.record = stored
                self._forget_damaged_parts(in_order)
                news = "Resuming {}." if stored.result is None else "{} is already finished."
                say(news.format(self.folder))
            else:
                self.record = asked[0]
                write_record(self._record_path, self.record)
            if self.result is None:
                self.work.mkdir(exist_ok=True)

    def _forget_damaged_parts(self, in_order: bool) -> None:
        is_after_damage = False
        for receipt in self._receipt_paths():
            is_whole = False
            with suppress(OSError, ValueError):
                files = json.loads(receipt.read_bytes()).get("files", {})
                is_whole = all(stamp(self.folder / name) == files[name] for name in files)
            if not is_whole:
                say(f"Part {int(receipt.stem)} in {self.folder} is damaged, so it is done again.")
            if not is_whole or is_after_damage:
                receipt.unlink()
                is_after_damage = in_order

    def _require_same_inputs(self, redo: Iterable[int]) -> None:
        for path, then in self._inputs.items():
            if _size_and_time(path) != then:
                for index in redo:
                    self._receipt(index).unlink(missing_ok=True)
                raise InputError(
                    f"{path} changed while it was being read. Restore it and run the same command "
                    "again, or choose another --out."
                )

    def _is_finished(self) -> bool:
        stored = read_record(self._record_path, JobRecord)
        if stored is None or stored.difference(self.record):
            raise InputError(
                f"{self.folder} was deleted, or another process began other work in it. "
                "Give every process the same command and input."
            )
        self.record = stored
        return self.result is not None

    def _exclusive(self) -> AbstractContextManager[None]:
        """A moment in which no other process of this command opens or finishes the job."""
        return claim(self.folder, self.folder / ".lock", wait=True)

    def _receipt(self, index: int) -> Path:
        return self.work / f"{index:08}.receipt"

    def _receipt_paths(self) -> list[Path]:
        return sorted(self.work.glob("[0-9]*.receipt"))


@contextmanager
def open_job(
    record_path: Path,
    command: str,
    settings: Mapping[str, Any],
    inputs: Sequence[Path],
    *,
    in_order: bool = False,
    former_settings: Mapping[str, Any] | None = None,
) -> Iterator[Job]:
    """Claim the record's folder, and start a job there or go on with the same one.

    With `in_order`, each part depends on those before it. `former_settings` are the same settings
    as an earlier release stored them.
    """
    folder = record_path.parent
    with claim_folder(folder):
        if has_results(folder) and not record_path.exists():
            raise InputError(f"{folder} already holds other files. Choose a new or empty --out.")
        job, plan = (
            Job(record_path, inputs),
            JobRecord("unfinished", command, {}, stamp_all(inputs)),
        )
        forms = json.loads(json.dumps([settings, former_settings or settings], default=str))
        job.open([structs.replace(plan, settings=form) for form in forms], in_order)
        try:
            yield job
        except KeyboardInterrupt:
            raise Interrupted from None


def _size_and_time(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None
