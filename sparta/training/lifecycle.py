"""A run's folder from its claim to its end: starting, resuming and stopping."""

import json
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sparta.errors import InputError, Interrupted
from sparta.models.checkpoint import Checkpoint
from sparta.models.runs import RUNS, InputFile, Result, Run, RunRecord, all_runs, find_run, now
from sparta.runtime.claims import Taken, claim_folder, has_results
from sparta.runtime.progress import say
from sparta.runtime.records import typed
from sparta.runtime.stamps import stamp
from sparta.runtime.storage import atomic_path, remove
from sparta.runtime.versions import versions
from sparta.training.processes import Processes
from sparta.training.settings import Settings


class RunFolder:
    """A claimed place for a run. Without `--out`, a new run gets its folder only in `start`."""

    def __init__(self, command: str, claims: ExitStack) -> None:
        self.command, self._claims, self.processes = command, claims, Processes()
        self.path: Path | None = None
        self.resumed: Run | None = None
        self.started: Run | None = None
        self.scratch = Path(claims.enter_context(TemporaryDirectory(prefix="sparta-"))).resolve()
        """Data files that are made here move into the run's folder when it starts."""

    def claim(self, out: Path | None, resume: bool, is_inside_a_job: bool) -> None:
        def on_first() -> tuple[Path | None, Run | None]:
            if out is not None:
                return out, self._claim_named(out, resume, is_inside_a_job)
            run = self._claim_newest() if resume else None
            return run.folder if run else None, run

        self.path, self.resumed = self.processes.on_first(on_first)

    def _claim_named(self, folder: Path, resume: bool, is_inside_a_job: bool) -> Run | None:
        self._claims.enter_context(claim_folder(folder))
        if resume and (run := find_run(folder)):
            if run.record.kind != self.command:
                raise InputError(f"{folder} is a `sparta {run.record.kind}` run.")
            return run
        if has_results(folder) and not is_inside_a_job:
            hint = ", or add --resume to continue it" if (folder / "run.json").is_file() else ""
            raise InputError(
                f"{folder} already exists and is never overwritten. Choose another --out{hint}."
            )
        return None

    def _claim_newest(self) -> Run | None:
        """The newest unfinished run that nobody holds, or else the newest finished one."""
        if not (runs := all_runs(self.command)):
            say(f"No {self.command} run is under {RUNS}/ to resume, so a new one starts.")
            return None
        candidates = [run for run in runs if not run.is_finished] or runs[:1]
        for run in candidates:
            with suppress(Taken):
                # Read again under the claim, since it may have finished a moment ago.
                return self._claim_named(run.folder, resume=True, is_inside_a_job=False)
        raise Taken(
            f"Another command is training {candidates[0].folder}, so none is left to resume."
        )

    def _claim_numbered(self) -> Path:
        RUNS.mkdir(exist_ok=True)
        suffixes = (path.name.removeprefix(f"{self.command}-") for path in RUNS.iterdir())
        for number in count(1 + max((int(s) for s in suffixes if s.isdecimal()), default=0)):
            folder = RUNS / f"{self.command}-{number}"
            with suppress(InputError):  # Another command took that number a moment ago.
                self._claim_named(folder, resume=False, is_inside_a_job=False)
                break
        return folder

    def finished_result(
        self, files: Mapping[str, Sequence[Path]], kind: type[Result]
    ) -> Result | None:
        if not self.resumed or not self.resumed.is_finished:
            return None
        _require_same_files(self.resumed, _stamped(files))
        say(f"{self.resumed.folder} has finished already.")
        return typed(self.resumed.result, kind, self.resumed.folder / "run.json")

    def start(
        self,
        asked: Settings,
        used: Settings,
        files: Mapping[str, Sequence[Path]],
        checkpoint: Checkpoint | None,
        **facts: Any,
    ) -> Run:
        """Record a new run, or make sure that a resumed one has what it started with."""

        def on_first() -> Run:
            data = _stamped(files)
            if run := self.resumed:
                _require_same_files(run, data)
            else:
                record = RunRecord(self.command, "running", now(), {}, data, versions(), **facts)
                run = Run(self.path or self._claim_numbered(), record)
            if checkpoint and run.record.model_stamp not in (None, checkpoint.stamp):
                raise InputError(
                    f"{checkpoint.name} is no longer the model that {run.folder} started from. "
                    "Restore it, or start a new run."
                )
            before, after = json.loads(json.dumps([asdict(asked), asdict(used)]))
            adapted = {name: value for name, value in before.items() if after[name] != value}
            run.record.settings, run.record.requested = after, adapted | run.record.requested
            run.record.status = "running"
            run.record.model_stamp = checkpoint.stamp if checkpoint else None
            run.save()
            self._keep_made_files(run)
            return run

        self.started = self.processes.on_first(on_first)
        return self.started

    def _keep_made_files(self, run: Run) -> None:
        for file in (file for files in run.record.data.values() for file in files):
            if (made := Path(file.path)).parent == self.scratch:
                with atomic_path(kept := run.folder.resolve() / "data" / made.name) as draft:
                    shutil.copyfile(made, draft)
                file.path = str(kept)
                run.save()

    def abandon(self) -> None:
        """Delete the started run. Hidden files, such as an earlier `.git`, are not its own."""
        assert self.started
        for path in self.started.folder.glob("[!.]*"):
            remove(path)
        self.started = None

    def require_space(self, needed: int) -> None:
        target = (self.path or RUNS).absolute()
        existing = next(path for path in (target, *target.parents) if path.exists())
        if (free := shutil.disk_usage(existing).free) < needed:
            raise InputError(
                f"This run needs about {needed / 1e9:.1f} GB for its model and resume state, and "
                f"{existing} has {free / 1e9:.1f} GB free. Free some, or choose another --out."
            )


@contextmanager
def run_folder(
    command: str, out: str | Path | None, resume: bool, is_inside_a_job: bool = False
) -> Iterator[RunFolder]:
    """Claim the folder before anything is read from it or written to it.

    A larger job may have put files of its own into the folder of one of its runs.
    """
    with ExitStack() as claims:
        folder = RunFolder(command, claims)
        folder.claim(Path(out) if out else None, resume, is_inside_a_job)
        try:
            yield folder
        except BaseException as cause:
            run = folder.started
            if not run or run.is_finished or not run.folder.exists():
                raise
            run.record.status = "stopped"
            if folder.processes.is_first:
                with suppress(InputError, OSError):
                    run.save()
            if isinstance(cause, KeyboardInterrupt):
                raise Interrupted(command, "--resume", "--out", str(run.folder)) from None
            raise


def _stamped(files: Mapping[str, Sequence[Path]]) -> dict[str, list[InputFile]]:
    return {role: [InputFile(str(p.resolve()), stamp(p)) for p in files[role]] for role in files}


def _require_same_files(run: Run, data: Mapping[str, list[InputFile]]) -> None:
    for role, files in data.items():
        if [file.sha256 for file in files] != [file.sha256 for file in run.record.data[role]]:
            raise InputError(
                f"The {role} files differ from those that {run.folder} was started with "
                f"({shlex.join(map(str, run.files(role))) or 'none'}, as they were then). "
                "Restore them, or start a new run."
            )
