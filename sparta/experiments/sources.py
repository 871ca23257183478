"""The files that each run of an experiment trains on, holds out and predicts. No torch here."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from sparta.errors import InputError
from sparta.experiments.orders import Holdout
from sparta.experiments.stages import SETTINGS, Experiment, Stage
from sparta.languages import language_of
from sparta.runtime.paths import existing
from sparta.shared_task.layout import Layout, find_data, language_in_layout
from sparta.shared_task.zips import zip_name
from sparta.subtasks import SPANS, SUBTASKS, Subtask, numbered, subtask_of
from sparta.training.files import RunFiles, find_files
from sparta.training.recipes import resolve, stated_names
from sparta.training.settings import FinetuneSettings
from sparta.training.supervision import heads_for

MOST_RUNS = 10_000
Values = Mapping[str, Any]


class Training(NamedTuple):
    """What the runs of one row have in common."""

    settings: FinetuneSettings
    stated: set[str]
    files: RunFiles
    named: list[Path]
    """The training files, where they are not the official ones."""
    heads: list[Subtask]
    """The first chooses the epoch."""


@contextmanager
def blamed_on(stage: Stage) -> Iterator[None]:
    try:
        yield
    except InputError as problem:
        raise InputError(f"Stage {stage.name}: {problem}") from None


def variants_of(stage: Stage, runs_each: int = 1) -> list[dict[str, Any]]:
    if (count := runs_each * prod(map(len, stage.grid.values()))) > MOST_RUNS:
        raise InputError(f"it has {count:,} runs, and the limit is {MOST_RUNS:,}.")
    return [dict(zip(stage.grid, point, strict=True)) for point in product(*stage.grid.values())]


def options_in(values: Values) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key in SETTINGS}


class ExperimentFiles:
    def __init__(self, experiment: Experiment) -> None:
        self._stages, self._values = experiment.stages, experiment.values
        self._find_files = cache(find_files)
        holdout = self._values.get("holdout")
        self.share = holdout if isinstance(holdout, float) and holdout else None

    @cached_property
    def layout(self) -> Layout:
        return find_data(self._values.get("data"))

    @cached_property
    def rows(self) -> list[Training]:
        rows = []
        for stage in (s for s in self._stages if s.command == "finetune" and "run" not in s.values):
            with blamed_on(stage):
                rows += [self.training("finetune", stage.values | v) for v in variants_of(stage)]
        return rows

    def training(self, command: str, values: Values) -> Training:
        options = options_in(values)
        recipe = values.get("recipe", SPANS.recipe if command == "finetune" else command)
        settings = resolve(FinetuneSettings, recipe, options)
        if settings.folds:
            raise InputError("its recipe sets folds. An experiment uses holdout_folds.")
        train, dev, test = (tuple(values.get(role, ())) for role in ("train", "dev", "test"))
        if command == "prefinetune" and not train:
            raise InputError("prefinetune needs `train`, the files of the related task.")
        extra = () if "translations" in values else settings.extra_train
        choice = FinetuneSettings(
            subtasks=settings.subtasks, languages=settings.languages, extra_train=extra
        )
        encoding, data = values.get("encoding", "utf-8"), self._values.get("data")
        files = self._find_files(choice, data, train, dev, test, encoding)
        present = {subtask_of(path, encoding) for path in files.train}
        if "recipe" not in values and SPANS not in present:
            recipe = heads_for(settings, present)[0].recipe
            settings = resolve(FinetuneSettings, recipe, options)
        main, has_head = heads_for(settings, present)
        heads = [main, *(task for task in SUBTASKS if has_head[task] and task is not main)]
        settings, stated = replace(settings, extra_train=extra), stated_names(recipe, options)
        return Training(settings, stated, files, existing(train), heads)

    @cached_property
    def _encoding(self) -> str:
        return self.rows[0].files.encoding if self.rows else "utf-8"

    @cached_property
    def _pools(self) -> dict[Subtask, list[Path]]:
        """For each subtask that is scored, the files that its holdout comes from."""
        if not self.share:
            files = existing(self._values.get("holdout") or [])
            pools = {task: _of(task, files, self._encoding) for task in SUBTASKS}
            for task in (task for task in pools if pools[task]):
                if self.rows and not any(task in row.heads for row in self.rows):
                    raise InputError(
                        f"no row has a head for the holdout {pools[task][0]} ({task})."
                    )
            return {task: pool for task, pool in pools.items() if pool}
        wanted = {row.heads[0] for row in self.rows} or {SPANS}
        wanted |= set(map(numbered, self._values.get("holdout_subtasks", ())))
        return {task: self._pool(task) for task in SUBTASKS if task in wanted}

    def _pool(self, subtask: Subtask) -> list[Path]:
        """The same whatever languages a row trains on, so that all rows are scored alike."""
        for row in self.rows:
            if subtask in row.heads and _of(subtask, row.files.train, row.files.encoding):
                named = _of(subtask, row.named, row.files.encoding)
                return named or list(self.layout.train(subtask).values())
        if self.rows:
            raise InputError(f"holdout_subtasks names {subtask}, but no row trains on its files.")
        return list(self.layout.train(subtask).values())

    def scored(self, training: Training) -> list[Subtask]:
        found = [subtask for subtask in training.heads if subtask in self._pools]
        if self._pools and not found:
            raise InputError(
                f"the holdout has no {training.heads[0]} file to score it on. Add one."
            )
        return found

    @cached_property
    def _is_shared(self) -> bool:
        """Whether one subtask's holdout could reach a model that is scored on another."""
        is_joint = any(len(self._pools.keys() & row.heads) > 1 for row in self.rows)
        return is_joint or any("from" in stage.values for stage in self._stages)

    def holdout(self, fold: int | None, scored: list[Subtask]) -> Holdout:
        """A run that is scored on nothing prepares others, and may see no holdout."""
        subtasks = scored if scored and not self._is_shared else self._pools
        files = [path for subtask in subtasks for path in self._pools[subtask]]
        folds, seed = self._values.get("holdout_folds"), self._values.get("holdout_seed", 0)
        return Holdout(files, self._encoding, self.share, folds, fold, seed)

    def zips(self, training: Training, values: Values) -> dict[str, Path]:
        """The test files that its heads can answer, by the names of their zips."""
        zips: dict[str, Path] = {}
        languages, test = training.settings.languages, values.get("test")
        for subtask in training.heads if self._values.get("zips") else ():
            paths = _of(subtask, existing(test), training.files.encoding)
            for path in paths if test or training.named else self.layout.test(subtask).values():
                lang = language_of(path) or language_in_layout(path)
                if lang and languages and lang not in languages:
                    continue
                name = zip_name(subtask, lang or path.stem)
                if zips.setdefault(name, path) != path:
                    raise InputError(f"{zips[name]} and {path} would both be {name}. Keep one.")
        return zips


def _of(subtask: Subtask, paths: list[Path], encoding: str) -> list[Path]:
    return [path for path in paths if subtask_of(path, encoding) is subtask]
