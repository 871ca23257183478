"""An experiment's TOML file, with its overrides, as checked stages. No torch here."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.formats.toml import read_toml
from sparta.subtasks import BY_NUMBER, NUMBERS
from sparta.training.recipes import RECIPES
from sparta.training.settings import FinetuneSettings, PretrainSettings, names_of

SHIPPED = Path(__file__).parent / "shipped"
_FINETUNING = set(names_of(FinetuneSettings)) - {"seed", "folds", "fold"}
_PRETRAINING = set(names_of(PretrainSettings)) - {"seed"}
SETTINGS = _FINETUNING | _PRETRAINING
_LISTS = ("subtasks", "languages", "extra_train")
_FILES = ("train", "dev", "test", "corpus", "extra_train")
_PLACES = ("data", "run", "translation", "model", "recipe", "translator", "aligner")
_TRAINING = {"recipe", "from", "each_epoch", "grid", "seeds", "run"}
_ACCEPTED = {
    "finetune": _TRAINING
    | _FINETUNING
    | {"train", "dev", "test", "encoding", "translations", "choose"},
    "prefinetune": _TRAINING | _FINETUNING | {"train", "dev", "encoding"},
    "pretrain": _TRAINING | _PRETRAINING | {"corpus"},
    "project": {
        "train",
        "encoding",
        "lang",
        "translation",
        "translator",
        "aligner",
        "rule",
        "keep_all",
    },
}
_OF_STAGES = set().union(*_ACCEPTED.values())
_OF_HOLDOUT = {"holdout", "holdout_folds", "holdout_seed", "holdout_subtasks"}
_OF_EXPERIMENT = _OF_HOLDOUT | {"title", "data", "zips", "keep", "by_label"}
_TYPES: dict[type, tuple[str, str]] = {
    str: (
        "text",
        "title data recipe from run encoding lang translation translator aligner rule keep",
    ),
    bool: ("true or false", "each_epoch zips keep_all by_label"),
    int: ("a whole number", "holdout_folds holdout_seed"),
    dict: ("a table of settings, each with a list of values", "grid"),
}
_RENAMED = {"seed": "seeds", "folds": "holdout_folds", "fold": "holdout_folds"}


@dataclass(frozen=True)
class Stage:
    name: str
    command: str
    values: dict[str, Any]
    grid: dict[str, list[Any]]


@dataclass(frozen=True)
class Experiment:
    name: str
    values: dict[str, Any]
    stages: list[Stage]
    stated: set[str]
    """The keys that the user wrote, as options or in a file of their own."""


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}


def read_experiment(name: str | Path, overrides: Mapping[str, Any]) -> Experiment:
    """`overrides` hold for every stage that takes them, or for one if named `STAGE.KEY`."""
    path = shipped().get(str(name), Path(name))
    if not path.is_file():
        raise InputError(
            f"There is no experiment {name}. Give a TOML file or: {', '.join(shipped())}."
        )
    written = read_toml(path, "docs/experiments.md shows what to write.")
    tables = written.pop("stage", None) or [{"name": "finetune"}]
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"In {path}, each stage must begin with [[stage]].")
    # A shipped file's paths are the working folder's. Anyone else's are next to the file.
    base = Path() if path.parent == SHIPPED else path.parent
    common = _checked(written, _OF_EXPERIMENT | _ACCEPTED["finetune"], str(path), base)
    general = {key: value for key, value in overrides.items() if "." not in key}
    general = _checked(general, _OF_EXPERIMENT | _OF_STAGES, "the options", Path())

    stages: dict[str, Stage] = {}
    for table in tables:
        stage = _overridden(_stage(table, common, stages, str(path), base), general, False)
        prefix = f"{stage.name}."
        own = {k.removeprefix(prefix): v for k, v in overrides.items() if k.startswith(prefix)}
        own = _checked(own, _ACCEPTED[stage.command], f"stage {stage.name}", Path())
        stages[stage.name] = _overridden(stage, own, True)
    for key in overrides:
        if "." in key and key.rpartition(".")[0] not in stages:
            raise InputError(f"{key} names no stage. There are: {', '.join(stages)}.")
    for key in general.keys() - _OF_EXPERIMENT:
        if not any(key in _ACCEPTED[stage.command] for stage in stages.values()):
            raise InputError(f"No stage of {path.stem} takes {key}.")
    values = {key: value for key, value in (common | general).items() if key in _OF_EXPERIMENT}
    if values.get("keep", "all") not in ("all", "best", "none"):
        raise InputError(f"keep is {values['keep']!r}, but must be all, best or none.")
    stated = {key.rpartition(".")[2].replace("-", "_") for key in overrides}
    if path.parent != SHIPPED:
        stated |= {
            key for part in (values, *(s.values | s.grid for s in stages.values())) for key in part
        }
    return Experiment(path.stem, values, list(stages.values()), stated)


def _stage(
    table: dict[str, Any], common: dict[str, Any], earlier: Mapping, file: str, base: Path
) -> Stage:
    command = table.pop("command", "finetune")
    name = table.pop("name", command)
    if not isinstance(command, str) or command not in _ACCEPTED:
        raise InputError(f"{file} has the command {command!r}. Use {', '.join(_ACCEPTED)}.")
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w +-]*", name) or name in earlier:
        raise InputError(
            f"{file} has a stage named {name!r}. Give each stage a name of its own, made of "
            "letters, digits, spaces, + and -."
        )
    own = _checked(table, _ACCEPTED[command], f"stage {name} of {file}", base)
    inherited = {k: v for k, v in common.items() if k in _OF_STAGES and command == "finetune"}
    shared_grid = {k: v for k, v in inherited.pop("grid", {}).items() if k not in own}
    grid = shared_grid | own.pop("grid", {})
    return Stage(name, command, inherited | own, grid)


def _overridden(stage: Stage, overrides: Mapping[str, Any], by_name: bool) -> Stage:
    values, grid = dict(stage.values), dict(stage.grid)
    # Files and lists of values are meant for the table's runs, not for the stages before them.
    is_meant = by_name or stage.command == "finetune"
    for key, value in overrides.items():
        if key not in _ACCEPTED[stage.command]:
            continue
        if key == "grid":
            grid |= value if is_meant else {}
        elif key in SETTINGS | {"recipe"} and key not in _LISTS and isinstance(value, list):
            grid |= {key: value} if is_meant else {}
        elif is_meant or key not in ("train", "dev", "recipe", "seeds", "run", "from"):
            values[key] = value
            grid |= {key: [value]} if key in grid else {}
    return replace(stage, values=values, grid=grid)


def _checked(table: Mapping[str, Any], known: set[str], where: str, base: Path) -> dict[str, Any]:
    checked = {}
    for typed, value in table.items():
        key = typed.replace("-", "_")
        if key not in known:
            close = difflib.get_close_matches(_RENAMED.get(key, key), known, 1)
            hint = f"Did you mean {close[0]}?" if close else "docs/experiments.md lists the keys."
            raise InputError(f"There is no key {typed!r} for {where}. {hint}")
        try:
            checked[key] = _value(key, value, base)
        except TypeError as wanted:
            raise InputError(f"In {where}, {typed} is {value!r}, but must be {wanted}.") from None
    return checked


def _value(key: str, value: Any, base: Path) -> Any:
    value = str(value) if isinstance(value, Path) else value
    value = list(value) if isinstance(value, tuple | range) else value
    if value == []:
        if key not in (*_LISTS, "translations", "choose", "dev", "test"):
            raise TypeError("given a value")
        return value
    for kind, (wanted, keys) in _TYPES.items():
        if key in keys.split() and type(value) is not kind:
            raise TypeError(wanted)
    if key == "grid":
        axes = {name.replace("-", "_"): options for name, options in value.items()}
        if not all(isinstance(options, list) and options for options in axes.values()):
            raise TypeError(_TYPES[dict][0])
        known = SETTINGS | {"recipe", "train"}
        return {
            name: [_checked({name: one}, known, "a grid", base)[name] for one in options]
            for name, options in axes.items()
        }
    if key == "seeds":
        seeds = list(range(1, value + 1)) if type(value) is int else value
        if not isinstance(seeds, list) or not seeds or any(type(s) is not int for s in seeds):
            raise TypeError("a number of seeds, or a list of whole numbers")
        return list(dict.fromkeys(seeds))
    if key == "holdout_subtasks":
        numbers = value if isinstance(value, list) else [value]
        if not all(type(number) is int and number in BY_NUMBER for number in numbers):
            raise TypeError(f"a list of subtasks, of {NUMBERS}")
        return numbers
    if key == "holdout" and isinstance(value, int | float):
        if not 0 <= value < 1:
            raise TypeError("a share below 1, or labelled files")
        return value
    if key in (*_FILES, "holdout", "translations", "choose"):
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str | Path) for item in items):
            raise TypeError("text, or a list of texts")
        is_name = key in ("translations", "choose")
        return items if is_name else [str(base / Path(item).expanduser()) for item in items]
    if key in _PLACES and isinstance(value, str):
        # Hub models and bundled recipes have names, not paths.
        is_recipe = key == "recipe" and (RECIPES / f"{value}.toml").is_file()
        place = base / Path(value).expanduser()
        if key in ("data", "run", "translation") or (place.exists() and not is_recipe):
            return str(place)
    return value
