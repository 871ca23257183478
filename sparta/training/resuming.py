"""Whether a command starts a run or continues one, and with which settings."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.progress import say
from sparta.training.metrics import require_tracker
from sparta.training.processes import Processes
from sparta.training.runs import RUNS, Run, all_runs, read_run
from sparta.training.settings import Settings, given, resolve, settings_from

# They change how a run is computed or watched, so a resumed run may set them anew.
_MACHINE_SETTINGS = ("piece_budget", "tracker")


def start_or_resume(
    kind: str,
    out: str | Path | None,
    resume: bool,
    recipe: str | Path | None,
    options: Mapping[str, Any],
    encoding: str | None,
    processes: Processes,
) -> tuple[Run | None, Settings, str]:
    """The run to continue, if any, with the settings and the files' encoding that then hold."""
    resumed = processes.on_first(lambda: run_to_resume(kind, out, resume))
    settings = _settings_for(kind, resumed, recipe, options)
    require_tracker(settings)
    return resumed, settings, encoding or (resumed.record["encoding"] if resumed else "utf-8")


def run_to_resume(kind: str, out: str | Path | None, resume: bool) -> Run | None:
    """The run to continue, or None if a new one may start."""
    if out is None:
        if not resume:
            return None
        if not (runs := all_runs(kind)):
            say(f"No {kind} run is under {RUNS}/ to resume, so a new one starts.")
            return None
        return next((run for run in runs if not run.is_finished), runs[0])
    folder = Path(out)
    if resume and (folder / "run.json").is_file():
        run = read_run(folder)
        if run.record["kind"] != kind:
            raise InputError(f"{folder} is a `sparta {run.record['kind']}` run.")
        return run
    if folder.is_file() or folder.is_dir() and any(_is_content(p) for p in folder.iterdir()):
        hint = ", or add --resume to continue it" if (folder / "run.json").is_file() else ""
        raise InputError(
            f"{folder} already exists and is never overwritten. Choose another --out{hint}."
        )
    return None


def _is_content(path: Path) -> bool:
    return path.name != ".run.json.partial"


def _settings_for(
    kind: str, run: Run | None, recipe: str | Path | None, options: Mapping[str, Any]
) -> Settings:
    """A new run's settings, or a resumed run's own once the options are found to agree."""
    if run is None:
        return resolve(recipe or ("default" if kind == "finetune" else kind), options)
    stored = settings_from(run.record["settings"])
    asked = resolve(recipe, options) if recipe else settings_from(asdict(stored) | given(options))
    machine = {name: options[name] for name in _MACHINE_SETTINGS if name in given(options)}
    for name, value in asdict(asked).items():
        was = getattr(stored, name)
        if name == "model" and (not options.get("model") or _same_model(value, was)):
            continue
        if value != was and name not in _MACHINE_SETTINGS:
            raise InputError(
                f"{run.folder} was started with {name} = {was}, not {value}. "
                "Resume it as it was, or start a new run with another --out."
            )
    return settings_from(asdict(stored) | machine)


def _same_model(name: str, other: str) -> bool:
    return name.startswith("latest") or Path(name).resolve() == Path(other).resolve()
