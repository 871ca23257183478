"""Recipes: TOML files of settings, each written over another, with the options on top."""

from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.formats.toml import read_toml
from sparta.training.settings import Kind, settings_from

RECIPES = Path(__file__).parents[1] / "recipes"
# A rate that is stated is the rate, and a number of reordered copies is all the reordering.
_SWITCHES_OFF = {"learning_rate": "rate_by_width", "reorder": "fresh_order"}


def resolve(kind: type[Kind], recipe: str | Path, options: Mapping[str, Any]) -> Kind:
    layers = [values for _, values in _lineage(recipe)]
    return settings_from(kind, reduce(overridden, [*layers, given(options)]))


def stated_names(recipe: str | Path | None, options: Mapping[str, Any]) -> set[str]:
    """The settings that the user wrote, as options or in recipes of their own."""
    lineage = _lineage(recipe) if recipe else []
    own = (values for path, values in lineage if path.parent != RECIPES)
    return set(given(options)).union(*own)


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were set."""
    return {name: value for name, value in options.items() if value is not None}


def overridden(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    off = {switch: False for name, switch in _SWITCHES_OFF.items() if name in above}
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
