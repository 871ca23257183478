"""Run folders. No torch here."""

import hashlib
import json
import platform
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sparta import __version__
from sparta.errors import InputError
from sparta.formats.layout import files_under
from sparta.progress import is_first_process, say
from sparta.storage import remove, sha256_of, write_json
from sparta.training.settings import Settings, names_of, settings_type

FORMAT_VERSION = 2
RUNS = Path("runs")


@dataclass
class Run:
    folder: Path
    record: dict[str, Any]

    @property
    def is_finished(self) -> bool:
        return self.record["status"] == "finished"

    @property
    def result(self) -> dict[str, Any]:
        return {"run": str(self.folder), **self.record["result"]}

    def files(self, role: str) -> list[Path]:
        return [Path(file["path"]) for file in self.record["data"].get(role, [])]

    def save(self) -> None:
        write_json(self.folder / "run.json", self.record)

    def note(self, **facts: Any) -> None:
        self.record |= facts
        self.save()

    def use(self, settings: Settings) -> "Run":
        """Record the settings as they train, and under `requested` what they were adapted from."""
        before, now = json.loads(json.dumps([self.record["settings"], asdict(settings)]))
        changed = {name: value for name, value in before.items() if now[name] != value}
        self.note(settings=now, requested=changed | self.record.get("requested", {}))
        return self

    def finish(self, result: Mapping[str, Any]) -> None:
        self.record |= {"status": "finished", "finished": _now(), "result": dict(result)}
        self.save()
        remove(self.folder / "state.safetensors")
        for draft in self.folder.glob(".*.partial"):
            remove(draft)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep a second command from training in the same folder."""
        lock = FileLock(self.folder / ".lock")
        try:
            if is_first_process():
                lock.acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another process is training {self.folder} right now.") from None
        try:
            yield
        finally:
            lock.release()


def read_run(folder: str | Path) -> Run:
    path = Path(folder) / "run.json"
    if not path.is_file():
        raise InputError(f"{folder} is not a run: it has no run.json.")
    try:
        record = json.loads(path.read_bytes())
        if record["version"] <= FORMAT_VERSION:
            return Run(Path(folder), _from_version_1(record) if record["version"] == 1 else record)
    except (ValueError, KeyError, TypeError) as problem:
        raise InputError(f"{path} is damaged: {problem}") from None
    raise InputError(f"{path} has format version {record['version']}. Upgrade sparta to open it.")


def _from_version_1(record: dict[str, Any]) -> dict[str, Any]:
    """There one seed also chose the dev set, heads were fresh, and all commands shared settings."""
    kind = settings_type(record["kind"])
    then = {"split_seed": record["settings"]["seed"], "keep_heads": False}
    then = {name: value for name, value in then.items() if name in names_of(kind)}
    settings = {k: v for k, v in record["settings"].items() if k in names_of(kind)} | then
    requested = {name: getattr(kind(), name) for name in then}
    return record | {"version": 2, "settings": settings, "requested": requested}


def all_runs(*kinds: str) -> list[Run]:
    """The runs of these kinds directly under runs/, newest first."""
    runs = []
    for path in RUNS.glob("*/run.json"):
        try:
            runs.append(read_run(path.parent))
        except InputError as problem:
            say(f"Skipping a run: {problem}")
    runs = [run for run in runs if run.record["kind"] in kinds]
    return sorted(runs, key=lambda r: r.record.get("finished", r.record["started"]), reverse=True)


def run_of(model: str | Path) -> Run | None:
    """The run that a local model belongs to: RUN, RUN/model or RUN/epochs/N."""
    path = Path(model).expanduser().resolve()
    if path.parent.name == "epochs":
        path = path.parent
    folder = path.parent if path.name in ("model", "epochs") else path
    return read_run(folder) if (folder / "run.json").is_file() else None


def open_run(
    kind: str,
    resumed: Run | None,
    out: str | Path | None,
    settings: Settings,
    files: Mapping[str, Sequence[Path]],
    notes: Mapping[str, Any],
) -> Run:
    """Record a new run, or make sure that a resumed one has the data that it started with."""
    data = {
        role: [{"path": str(path.resolve()), "sha256": _digest(path)} for path in paths]
        for role, paths in files.items()
    }
    if resumed:
        for role, now in data.items():
            if [f["sha256"] for f in now] != [f["sha256"] for f in resumed.record["data"][role]]:
                raise InputError(
                    f"The {role} files differ from those that {resumed.folder} was started with "
                    f"({shlex.join(map(str, resumed.files(role))) or 'none'}, as they were then). "
                    "Restore them, or start a new run."
                )
        return resumed
    libraries = ("torch", "transformers", "tokenizers", "accelerate", "numpy")
    versions = {"sparta": __version__, "python": platform.python_version()}
    record = {
        "version": FORMAT_VERSION,
        "kind": kind,
        "status": "running",
        "started": _now(),
        "settings": asdict(settings),
        "data": data,
        "versions": versions | {name: version(name) for name in libraries},
        **notes,
    }
    run = Run(Path(out) if out else new_folder(kind), record)
    run.save()
    return run


def new_folder(kind: str) -> Path:
    """Reserve runs/KIND-1, or the next number."""
    RUNS.mkdir(exist_ok=True)
    suffixes = (path.name.removeprefix(f"{kind}-") for path in RUNS.glob(f"{kind}-*"))
    number = max((int(suffix) for suffix in suffixes if suffix.isdecimal()), default=0)
    while True:
        number += 1
        try:
            (folder := RUNS / f"{kind}-{number}").mkdir()
        except FileExistsError:
            continue
        return folder


def require_space(folder: str | Path | None, needed: int) -> None:
    target = Path(folder or RUNS).absolute()
    existing = next(path for path in (target, *target.parents) if path.exists())
    if (free := shutil.disk_usage(existing).free) < needed:
        raise InputError(
            f"This run needs about {needed / 1e9:.1f} GB for its model and resume state, and "
            f"{existing} has {free / 1e9:.1f} GB free. Free some, or choose another --out."
        )


def _digest(path: Path) -> str:
    if path.is_file():
        return sha256_of(path)
    return hashlib.sha256("".join(map(sha256_of, files_under(path))).encode()).hexdigest()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
