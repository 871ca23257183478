"""Whether a command starts a run or continues one, and with which settings."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.progress import say
from sparta.training.metrics import require_tracker
from sparta.training.processes import Processes
from sparta.training.recipes import given, overridden, resolve
from sparta.training.runs import RUNS, Run, all_runs, read_run
from sparta.training.settings import Kind, settings_from

# They change how a run is computed or watched, so a resumed run may set them anew.
_MACHINE_SETTINGS = ("piece_budget", "tracker")


def start_or_resume(
    command: str,
    kind: type[Kind],
    out: str | Path | None,
    resume: bool,
    recipe: str | Path | None,
    options: Mapping[str, Any],
    encoding: str | None,
    processes: Processes,
) -> tuple[Run | None, Kind, str]:
    """The run to continue, if any, with the settings and the files' encoding that then hold."""
    resumed = processes.on_first(lambda: run_to_resume(command, out, resume))
    if resumed:
        _require_agreement(resumed, kind, recipe, given(options))
        settings = resumed_settings(resumed, kind, options)
    else:
        settings = resolve(
            kind, recipe or ("default" if command == "finetune" else command), options
        )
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


def resumed_settings(run: Run, kind: type[Kind], options: Mapping[str, Any]) -> Kind:
    machine = {name: options[name] for name in _MACHINE_SETTINGS if name in given(options)}
    return settings_from(kind, run.record["settings"] | machine)


def _require_agreement(
    run: Run, kind: type[Kind], recipe: str | Path | None, options: Mapping[str, Any]
) -> None:
    """The options must give the settings that the run trains with, or those that it was given."""

    def difference(stored: dict[str, Any]) -> str | None:
        was = asdict(settings_from(kind, stored))
        asked = (
            resolve(kind, recipe, options)
            if recipe
            else settings_from(kind, overridden(was, options))
        )
        for name, value in asdict(asked).items():
            if name == "model" and ("model" not in options or _same_model(value, was[name])):
                continue
            if value != was[name] and name not in _MACHINE_SETTINGS:
                return f"{name} = {was[name]}, not {value}"
        return None

    used = run.record["settings"]
    if difference(used) and (found := difference(used | run.record.get("requested", {}))):
        raise InputError(
            f"{run.folder} was started with {found}. "
            "Resume it as it was, or start a new run with another --out."
        )


def _same_model(name: str, other: str) -> bool:
    return name.startswith("latest") or Path(name).resolve() == Path(other).resolve()
