"""Recipes: TOML files of settings, each written over another, with the options on top."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import reduce
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.formats.toml import read_toml
from sparta.models.runs import Run
from sparta.training.settings import Kind, names_of, settings_from

RECIPES = Path(__file__).parents[1] / "recipes"
# Stating the first resets the second: a rate is then the rate, a number of reordered copies is all
# the reordering, a context is kept, and a model has all its layers.
_RESETS: dict[str, dict[str, object]] = {
    "learning_rate": {"rate_by_width": False},
    "reorder": {"fresh_order": False},
    "context": {"native_context": False},
    "model": {"layers": None},
}
# They change how a run is computed or watched, so a resumed run may set them anew.
MACHINE_SETTINGS = ("piece_budget", "tracker")


def resolve(kind: type[Kind], recipe: str | Path, options: Mapping[str, Any]) -> Kind:
    layers = [values for _, values in _lineage(recipe)]
    return settings_from(kind, reduce(overridden, [*layers, given(options)]))


def settings_for(
    kind: type[Kind],
    resumed: Run | None,
    recipe: str | Path | None,
    usual_recipe: str,
    options: Mapping[str, Any],
) -> Kind:
    """A new run's settings, or a resumed run's own once the options are found to agree."""
    if not resumed:
        return resolve(kind, recipe or usual_recipe, options)

    def difference(stored: Mapping[str, Any]) -> str | None:
        was = asdict(_stored(kind, stored))
        asked = settings_from(kind, overridden(was, given(options)))
        for name, value in asdict(resolve(kind, recipe, options) if recipe else asked).items():
            if name == "model" and (not options.get(name) or _same_model(value, was[name])):
                continue
            if value != was[name] and name not in MACHINE_SETTINGS:
                return f"{name} = {was[name]}, not {value}"
        return None

    # The options may give the settings that it trains with, or those that it was asked for.
    used = resumed.record.settings
    if difference(used) and (found := difference(used | resumed.record.requested)):
        raise InputError(
            f"{resumed.folder} was started with {found}. "
            "Resume it as it was, or start a new run with another --out."
        )
    return resumed_settings(kind, resumed, options)


def resumed_settings(kind: type[Kind], run: Run, options: Mapping[str, Any]) -> Kind:
    machine = {name: options[name] for name in MACHINE_SETTINGS if name in given(options)}
    return _stored(kind, run.record.settings | machine)


def _stored(kind: type[Kind], values: Mapping[str, Any]) -> Kind:
    """Version 1 of `run.json` has the settings of all commands."""
    return kind(**{name: values[name] for name in names_of(kind) if name in values})


def _same_model(name: str, other: str) -> bool:
    return name.startswith("latest") or Path(name).resolve() == Path(other).resolve()


def stated_names(recipe: str | Path | None, options: Mapping[str, Any]) -> set[str]:
    """The settings that the user wrote, as options or in recipes of their own."""
    lineage = _lineage(recipe) if recipe else []
    own = (values for path, values in lineage if path.parent != RECIPES)
    return set(given(options)).union(*own)


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were set."""
    return {name: value for name, value in options.items() if value is not None}


def overridden(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    off = {other: value for name in above for other, value in _RESETS.get(name, {}).items()}
    return {name: off.get(name, value) for name, value in below.items()} | dict(above)


def _lineage(recipe: str | Path, seen: tuple[Path, ...] = ()) -> list[tuple[Path, dict[str, Any]]]:
    """A bundled recipe by name, or a TOML file, after the recipes that it `extends`."""
    bundled = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = bundled.get(str(recipe).lower(), Path(recipe))
    if not path.is_file():
        raise InputError(f"There is no recipe {recipe}. Give a TOML file or: {', '.join(bundled)}.")
    if path.resolve() in seen:
        raise InputError(f"The recipe {path} extends itself.")
    written = read_toml(path, 'Start it with extends = "default".')
    values = {name.replace("-", "_"): value for name, value in written.items()}
    if (parent := values.pop("extends", None)) is None:
        return [(path, values)]
    parent = parent if str(parent).lower() in bundled else path.parent / str(parent)
    return [*_lineage(parent, (*seen, path.resolve())), (path, values)]
