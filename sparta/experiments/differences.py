"""What sets runs apart: their settings, their files and their software. No torch here."""

import json
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from sparta.models.runs import Run
from sparta.training.settings import DistilSettings, FinetuneSettings, PretrainSettings

_SETTINGS_OF = {"pretrain": PretrainSettings, "distil": DistilSettings}
Differences = dict[str, dict[str, Any]]
"""For each setting, its value in each run that has such a setting."""


def shown(value: Any) -> str:
    if isinstance(value, list):
        return "+".join(map(shown, value))
    return value if isinstance(value, str) else json.dumps(value)


def settings_of(run: Run) -> dict[str, Any]:
    """An older record lacks the newer settings, and may have those of other commands."""
    kind = _SETTINGS_OF.get(run.record.kind, FinetuneSettings)
    usual: dict[str, Any] = {
        one.name: [] if one.default == () else one.default for one in fields(kind)
    }
    return {name: run.record.settings.get(name, value) for name, value in usual.items()}


def differences_of(runs: Sequence[Run]) -> Differences:
    values: Differences = {}
    for run in runs:
        facts = {"command": run.record.kind, **settings_of(run)}
        facts |= {f"{name} version": one for name, one in run.record.versions.items()}
        for name, value in facts.items():
            values.setdefault(name, {})[str(run.folder)] = value
    # An average records no files of its own.
    trained = [run for run in runs if run.record.data]
    roles = dict.fromkeys(role for run in trained for role in run.record.data)
    values |= {f"{role} files": _own_files(trained, role) for role in roles}
    return {name: own for name, own in values.items() if _varies([*own.values()])}


def _varies(values: list[Any]) -> bool:
    return any(value != values[0] for value in values)


def _own_files(runs: Sequence[Run], role: str) -> dict[str, list[str]]:
    """Those that not all runs have. Files count by their content, since many share a name."""
    files = {str(run.folder): run.record.data.get(role, []) for run in runs}
    contents = [{file.sha256 for file in own} for own in files.values()]
    common = set.intersection(*contents) if contents else set()
    names = {f.sha256: f"{Path(f.path).name}@{f.sha256[:6]}" for own in files.values() for f in own}
    return {
        folder: [names[file.sha256] for file in own if file.sha256 not in common]
        for folder, own in files.items()
    }
