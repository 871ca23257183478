"""Every run of an experiment. No torch here.

A run is known by a digest of all that decides its result: settings, the bytes of its files and of
a local model, and the runs that it builds on.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from sparta import __version__
from sparta.errors import InputError
from sparta.experiments.folders import Folders, row_name
from sparta.experiments.orders import Finetuning, PlannedRun, Pretraining, Projecting
from sparta.experiments.sources import (
    MOST_RUNS,
    ExperimentFiles,
    Values,
    blamed_on,
    options_in,
    variants_of,
)
from sparta.experiments.stages import Experiment, Stage
from sparta.formats.origins import origins_path
from sparta.languages import language_of
from sparta.models.picking import starting_model
from sparta.models.runs import read_run
from sparta.runtime.paths import existing
from sparta.runtime.progress import say
from sparta.runtime.stamps import stamp, stamp_all
from sparta.shared_task.layout import is_sample_file
from sparta.subtasks import DOCUMENTS, SPANS
from sparta.training.files import RunFiles
from sparta.training.recipes import MACHINE_SETTINGS, resolve
from sparta.training.settings import PretrainSettings
from sparta.training.unused import refuse_unused, unused_settings


def data_stamp(path: Path) -> str:
    return stamp_all(filter(Path.exists, (*existing(path), origins_path(path))))


class Planner:
    def __init__(self, experiment: Experiment, out: Path) -> None:
        self.experiment, self._folders = experiment, Folders(out)
        self._files = ExperimentFiles(experiment)
        self._runs: dict[str, list[PlannedRun]] = {}
        self._data_stamp, self._model_stamp = cache(data_stamp), cache(_model_stamp)
        # For each key that a run takes, why no run so far uses it. None once one does.
        self._unused: dict[str, str | None] = {}
        self._folds: list[int | None] = [None]
        if folds := experiment.values.get("holdout_folds"):
            if folds < 2 or not self._files.share:
                raise InputError("holdout_folds must be 2 or more, with holdout set to a share.")
            self._folds = [*range(1, min(folds, MOST_RUNS) + 1)]

    def runs(self) -> list[PlannedRun]:
        self._files.rows  # noqa: B018  Read first, so that a mistake in a row names its own stage.
        for stage in self.experiment.stages:
            with blamed_on(stage):
                self._runs[stage.name] = list({r.folder: r for r in self._of(stage)}.values())
        unused = {key: f"in every run {why}" for key, why in self._unused.items() if why}
        if not self._files.share:
            unused |= dict.fromkeys(("holdout_seed", "holdout_subtasks"), "no share is held out")
        refuse_unused(self.experiment.stated, unused)
        return [run for runs in self._runs.values() for run in runs]

    def _of(self, stage: Stage) -> Iterator[PlannedRun]:
        if stage.command == "project" or "run" in stage.values:
            yield self._projection(stage) if stage.command == "project" else self._borrowed(stage)
            return
        folds = self._folds if stage.command == "finetune" else [None]
        repeats = list(product(stage.values.get("seeds", [1]), folds))
        plan = self._pretraining if stage.command == "pretrain" else self._finetuning
        for variant, (seed, fold) in product(variants_of(stage, len(repeats)), repeats):
            for more, parents, model in self._starts(stage, seed, fold):
                if unknown := set(stage.values.get("choose", ())) - set(variant | more):
                    raise InputError(f"choose names {min(unknown)}, which its grid does not vary.")
                run = PlannedRun(stage.name, stage.command, variant | more, seed, fold, parents)
                own = {"seed": seed} | ({"model": str(model)} if model else {})
                yield plan(run, stage.values | variant, own)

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

    def _pretraining(self, run: PlannedRun, values: Values, own: Values) -> PlannedRun:
        recipe = values.get("recipe", run.command)
        settings = resolve(PretrainSettings, recipe, {**options_in(values), **own})
        self._unused |= dict.fromkeys(values)
        if not (corpus := existing(values.get("corpus"))):
            layout, has_own_files = self._files.layout, any(row.named for row in self._files.rows)
            corpus = list(layout.train(DOCUMENTS).values())
            if not corpus or (layout.is_sample and has_own_files):
                raise InputError("there is no text to pre-train on. Name it with --set corpus=DIR.")
            say(
                f"No corpus was named, so the {DOCUMENTS} training texts in {layout.root} are used."
            )
        files = RunFiles(corpus, [], [], all(map(is_sample_file, corpus)))
        return self._training(run, Pretraining(settings, files, self._files.holdout(None, [])))

    def _finetuning(self, run: PlannedRun, values: Values, own: Values) -> PlannedRun:
        training = self._files.training(run.command, values)
        settings, files = replace(training.settings, **own), training.files
        made = [other for name in values.get("translations", ()) for other in self._earlier(name)]
        if any(other.command != "project" for other in made):
            raise InputError("translations must name project stages.")
        run.needs += made
        if values.get("choose") and not (settings.dev_share or files.dev):
            raise InputError("choose goes by dev F1, and dev_share = 0 leaves no dev set.")
        unused, scored, zips = unused_settings(settings, files), [], {}
        if run.command == "finetune":
            scored, zips = self._files.scored(training), self._files.zips(training, values)
            if self._files.share:
                unused["split_seed"] = "holdout_seed chooses the dev set"
        for key in values:
            self._unused[key] = self._unused.get(key, "-") and unused.get(key)
        order = Finetuning(
            settings=settings,
            stated=training.stated | set(own),
            files=files,
            translations=[other.product for other in made],
            holdout=self._files.holdout(run.fold, scored),
            heads=training.heads,
            scored=scored,
            zips=zips,
        )
        return self._training(run, order)

    def _training(self, run: PlannedRun, order: Finetuning | Pretraining) -> PlannedRun:
        if order.files.is_sample:
            say("Training on the bundled sample, which is fictional and model-labelled.")
        model = order.settings.model
        if model.startswith("latest"):
            model = starting_model(model, order.files.is_sample)
        run.order = replace(order, settings=replace(order.settings, model=model))  # type: ignore[arg-type]
        content = asdict(order.settings) | dict.fromkeys(("seed", "extra_train", *MACHINE_SETTINGS))
        content["model"] = Path(model).name if run.has_parent else self._model_stamp(model)
        content["data"] = [
            run.command,
            order.files.encoding,
            *order.holdout._replace(fold=None)[1:],
        ]
        zips = list(order.zips.values()) if isinstance(order, Finetuning) else []
        others = {"holdout": order.holdout.files, "zips": zips}
        return self._placed(run, content, order.files.by_role | others)

    def _projection(self, stage: Stage) -> PlannedRun:
        options = dict(stage.values)
        english = existing(options.pop("train", None) or self._files.layout.train(SPANS).get("en"))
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
        return PlannedRun(stage.name, run.record.kind, folder=run.folder, key=key, row_key=key)

    def _placed(
        self, run: PlannedRun, content: Values, files: Mapping[str, list[Path]]
    ) -> PlannedRun:
        run.stamps = {path: self._data_stamp(path) for paths in files.values() for path in paths}
        stamps = {role: [(language_of(p), run.stamps[p]) for p in files[role]] for role in files}
        parents = [need.row_key for need in run.needs]
        run.row_key = _digest([__version__, row_name(run), run.stage, content, stamps, parents])
        run.key = _digest([run.row_key, run.seed, run.fold, [need.key for need in run.needs]])
        run.folder = self._folders.of(run)
        return run


def _digest(parts: list[Any]) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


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
