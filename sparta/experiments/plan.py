"""Every run of an experiment. No torch here.

A run's folder is named after a digest of all that decides its result: settings, the bytes of its
files and of a local model, and the runs that it builds on. So a changed run is a new run.
"""

import hashlib
import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from sparta import __version__
from sparta.errors import InputError
from sparta.experiments.differences import shown
from sparta.experiments.orders import Finetuning, Holdout, PlannedRun, Pretraining, Projecting
from sparta.experiments.stages import SETTINGS, Experiment, Stage
from sparta.formats.origins import origins_path
from sparta.languages import language_of
from sparta.models.picking import starting_model
from sparta.models.runs import read_run
from sparta.runtime.paths import existing
from sparta.runtime.progress import say
from sparta.runtime.stamps import stamp, stamp_all
from sparta.shared_task.layout import find_data, is_sample_file
from sparta.subtasks import DOCUMENTS, SPANS, subtask_of
from sparta.training.files import RunFiles, find_files
from sparta.training.recipes import MACHINE_SETTINGS, resolve, stated_names
from sparta.training.settings import FinetuneSettings, Kind, PretrainSettings
from sparta.training.unused import refuse_unused, unused_settings

MOST_RUNS = 10_000
Values = Mapping[str, Any]


def data_stamp(path: Path) -> str:
    return stamp_all(filter(Path.exists, (*existing(path), origins_path(path))))


class Planner:
    def __init__(self, experiment: Experiment, out: Path) -> None:
        self.experiment, self.out, self.values = experiment, out, experiment.values
        self._runs: dict[str, list[PlannedRun]] = {}
        self._data_stamp, self._model_stamp = cache(data_stamp), cache(_model_stamp)
        self._layout, self._find_files = (
            cache(lambda: find_data(self.values.get("data"))),
            cache(find_files),
        )
        holdout = self.values.get("holdout")
        self._share = holdout if isinstance(holdout, float) and holdout else None
        # For each key that a run takes, why no run so far uses it. None once one does.
        self._unused: dict[str, str | None] = {}
        self._folds: list[int | None] = [None]
        if folds := self.values.get("holdout_folds"):
            if folds < 2 or not self._share:
                raise InputError("holdout_folds must be 2 or more, with holdout set to a share.")
            self._folds = [*range(1, min(folds, MOST_RUNS) + 1)]

    def runs(self) -> list[PlannedRun]:
        for stage in self.experiment.stages:
            try:
                self._runs[stage.name] = list({r.folder: r for r in self._of(stage)}.values())
            except InputError as problem:
                raise InputError(f"Stage {stage.name}: {problem}") from None
        unused = {key: f"in every run {why}" for key, why in self._unused.items() if why}
        unused |= {} if self._share else {"holdout_seed": "no share is held out"}
        refuse_unused(self.experiment.stated, unused)
        return [run for runs in self._runs.values() for run in runs]

    def _of(self, stage: Stage) -> Iterator[PlannedRun]:
        if stage.command == "project" or "run" in stage.values:
            yield self._projection(stage) if stage.command == "project" else self._borrowed(stage)
            return
        folds = self._folds if stage.command == "finetune" else [None]
        axes = [*stage.grid.values(), stage.values.get("seeds", [1]), folds]
        if (count := math.prod(map(len, axes))) > MOST_RUNS:
            raise InputError(f"it has {count:,} runs, and the limit is {MOST_RUNS:,}.")
        plan = self._pretraining if stage.command == "pretrain" else self._finetuning
        for *point, seed, fold in product(*axes):
            variant = dict(zip(stage.grid, point, strict=True))
            for more, parents, model in self._starts(stage, seed, fold):
                if unknown := set(stage.values.get("choose", ())) - set(variant | more):
                    raise InputError(f"choose names {min(unknown)}, which its grid does not vary.")
                run = PlannedRun(stage.name, stage.command, variant | more, seed, fold, parents)
                yield plan(run, stage.values | variant, model)

    def _earlier(self, name: str) -> list[PlannedRun]:
        if name not in self._runs:
            raise InputError(f"there is no stage {name!r} before it.")
        return self._runs[name]

    def _starts(
        self, stage: Stage, seed: int | None, fold: int | None
    ) -> Iterator[tuple[dict[str, Any], list[PlannedRun], Path | None]]:
        """The models that it starts from, each with what tells it from the others."""
        if "from" not in stage.values:
            if stage.values.get("each_epoch"):
                raise InputError("each_epoch needs `from`, the name of a pretrain stage.")
            yield {}, [], None
            return
        # A model of another fold has trained on this fold's holdout.
        parents = [run for run in self._earlier(stage.values["from"]) if run.fold in (None, fold)]
        if len({run.seed for run in parents}) > 1:
            parents = [run for run in parents if run.seed == seed]
        if not parents or parents[0].command == "project":
            raise InputError(f"{stage.values['from']} has no model for its seed and fold.")
        for parent in parents:
            inherited = {f"from_{name}": value for name, value in parent.variant.items()}
            if not stage.values.get("each_epoch"):
                yield inherited, [parent], parent.product
                continue
            for epoch, model in _epochs_of(parent).items():
                yield inherited | {"from_epoch": epoch}, [parent], model

    def _settings(
        self, kind: type[Kind], run: PlannedRun, values: Values, model: Path | None
    ) -> tuple[Kind, set[str]]:
        """With the names of those that were stated."""
        options = {key: value for key, value in values.items() if key in SETTINGS}
        recipe = values.get("recipe", "default" if run.command == "finetune" else run.command)
        options |= {"seed": run.seed} | ({"model": str(model)} if model else {})
        return resolve(kind, recipe, options), stated_names(recipe, options)

    def _pretraining(self, run: PlannedRun, values: Values, model: Path | None) -> PlannedRun:
        settings, _ = self._settings(PretrainSettings, run, values, model)
        self._unused |= dict.fromkeys(values)
        if not (corpus := existing(values.get("corpus"))):
            corpus, root = list(self._layout().train(DOCUMENTS).values()), self._layout().root
            if not corpus or (self._layout().is_sample and self._first_named_files()):
                raise InputError("there is no text to pre-train on. Name it with --set corpus=DIR.")
            say(f"No corpus was named, so the {DOCUMENTS} training texts in {root} are used.")
        files = RunFiles(corpus, [], [], all(map(is_sample_file, corpus)))
        return self._training(run, Pretraining(settings, files, self._holdout(None, "utf-8")))

    def _finetuning(self, run: PlannedRun, values: Values, model: Path | None) -> PlannedRun:
        settings, stated = self._settings(FinetuneSettings, run, values, model)
        if settings.folds:
            raise InputError("its recipe sets folds. An experiment uses holdout_folds.")
        made = [other for name in values.get("translations", ()) for other in self._earlier(name)]
        if any(other.command != "project" for other in made):
            raise InputError("translations must name project stages.")
        run.needs += made
        settings = replace(settings, extra_train=()) if "translations" in values else settings
        train, dev, test = (tuple(values.get(role, ())) for role in ("train", "dev", "test"))
        if run.command == "prefinetune" and not train:
            raise InputError("prefinetune needs `train`, the files of the related task.")
        choice = {n: getattr(settings, n) for n in ("subtasks", "languages", "extra_train")}
        encoding, data = values.get("encoding", "utf-8"), self.values.get("data")
        files = self._find_files(FinetuneSettings(**choice), data, train, dev, test, encoding)
        unused, holdout = unused_settings(settings, files), self._holdout(run.fold, encoding)
        zips: list[Path] = []
        if run.command == "finetune":
            unused |= {"split_seed": "holdout_seed chooses the dev set"} if self._share else {}
            kinds = [
                {subtask_of(p, encoding) for p in paths} for paths in (holdout.files, files.train)
            ]
            if self.values.get("holdout") and (kinds[0] != {SPANS} or SPANS not in kinds[1]):
                raise InputError(f"a holdout scores spans, so it needs {SPANS} files.")
            if self.values.get("zips"):
                tests = existing(test) if train else self._layout().test(SPANS).values()
                wanted = (None, *settings.languages)
                zips = [path for path in tests if not wanted[1:] or language_of(path) in wanted]
        for key in values:
            self._unused[key] = self._unused.get(key, "-") and unused.get(key)
        translations = [other.product for other in made]
        return self._training(run, Finetuning(settings, stated, files, translations, holdout, zips))

    def _training(self, run: PlannedRun, order: Finetuning | Pretraining) -> PlannedRun:
        if order.files.is_sample:
            say("Training on the bundled sample, which is fictional and model-labelled.")
        model = order.settings.model
        if model.startswith("latest"):
            model = starting_model(model, order.files.is_sample)
        run.order = replace(order, settings=replace(order.settings, model=model))  # type: ignore[arg-type]
        content = asdict(order.settings) | dict.fromkeys(("extra_train", *MACHINE_SETTINGS))
        content["model"] = Path(model).name if run.has_parent else self._model_stamp(model)
        content["data"] = [run.command, order.files.encoding, *order.holdout[1:]]
        others = {"holdout": order.holdout.files, "zips": getattr(order, "zips", [])}
        return self._placed(run, content, order.files.by_role | others)

    def _holdout(self, fold: int | None, encoding: str) -> Holdout:
        if not self._share:
            return Holdout(existing(self.values.get("holdout") or []), None, None, None, 0)
        # The same pool whatever languages a stage trains on, so that all rows score alike.
        pool = existing(self._first_named_files()) or self._layout().train(SPANS).values()
        pool = [path for path in pool if subtask_of(path, encoding) is SPANS]
        folds, seed = self.values.get("holdout_folds"), self.values.get("holdout_seed", 0)
        return Holdout(pool, self._share, folds, fold, seed)

    def _first_named_files(self) -> list[str]:
        for stage in self.experiment.stages:
            if stage.command == "finetune":
                return stage.grid.get("train", [stage.values.get("train", [])])[0]
        return []

    def _projection(self, stage: Stage) -> PlannedRun:
        options = dict(stage.values)
        english = existing(options.pop("train", None) or self._layout().train(SPANS).get("en"))
        if len(english) != 1 or "lang" not in options:
            raise InputError(f"project needs `lang`, and one English {SPANS} file as `train`.")
        models = {
            k: self._model_stamp(options[k]) for k in ("translator", "aligner") if k in options
        }
        run = PlannedRun(stage.name, "project", order=Projecting(english[0], options))
        files = {"train": english, "translation": existing(options.get("translation"))}
        return self._placed(run, options | models | {"translation": None}, files)

    def _borrowed(self, stage: Stage) -> PlannedRun:
        run = read_run(stage.values["run"])
        if not run.is_finished or stage.command == "finetune":
            raise InputError(
                f"`run` takes a finished pretrain or prefinetune run, not {run.folder}."
            )
        key = self._model_stamp(str(run.folder))
        return PlannedRun(stage.name, run.record.kind, folder=run.folder, key=key)

    def _placed(
        self, run: PlannedRun, content: Values, files: Mapping[str, list[Path]]
    ) -> PlannedRun:
        run.stamps = {path: self._data_stamp(path) for paths in files.values() for path in paths}
        stamps = {role: [(language_of(p), run.stamps[p]) for p in files[role]] for role in files}
        parts = [__version__, content, stamps, [need.key for need in run.needs]]
        run.key = hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:10]
        words = [f"{name}-{Path(shown(value)).name}" for name, value in run.variant.items()]
        label = re.sub(r"[^\w.+-]", "-", "_".join(words))[:100]
        tail = [f"{n}-{v}" for n, v in (("seed", run.seed), ("fold", run.fold)) if v is not None]
        name = "_".join(filter(None, [label, *tail, run.key]))
        run.folder = self.out / run.stage.replace(" ", "-") / name
        return run


def _epochs_of(run: PlannedRun) -> dict[int | str, Path]:
    if run.command != "pretrain":
        raise InputError("each_epoch needs a pretrain stage: no other saves every epoch.")
    epochs = sorted(int(p.name) for p in run.folder.glob("epochs/*") if p.name.isdecimal())
    if isinstance(run.order, Pretraining):
        if run.order.settings.max_steps:
            return {"last": run.product}  # How many epochs fit is not known before it has run.
        epochs = [*range(1, run.order.settings.epochs + 1)]
    return {epoch: run.folder / "epochs" / str(epoch) for epoch in epochs}


def _model_stamp(name: str) -> str:
    """A hub model counts by its name."""
    path = Path(name).expanduser()
    path = path / "model" if (path / "model").is_dir() else path
    return stamp(path, sampled=True) if path.exists() else name
