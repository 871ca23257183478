"""Every run of an experiment. No torch here.

A run's folder is named after a digest of all that decides its result: settings, the bytes of its
files and of a local model, and the runs that it builds on. So a changed run is a new run.
"""

import hashlib
import json
import math
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from sparta import __version__
from sparta.errors import InputError
from sparta.experiments.stages import SETTINGS, Experiment, Stage
from sparta.formats.layout import files_under, find_data, is_sample_file, language_of
from sparta.formats.reading import subtask_of
from sparta.formats.sources import sources_path
from sparta.progress import say
from sparta.storage import sha256_of
from sparta.training.picking import starting_model
from sparta.training.recipes import resolve, stated_names
from sparta.training.runs import read_run
from sparta.training.settings import FinetuneSettings, PretrainSettings, Settings
from sparta.training.sources import find_sources
from sparta.training.unused import refuse_unused, unused_settings

MOST_RUNS = 10_000
OUTCOME = "outcome.json"


@dataclass(eq=False)
class Job:
    stage: str
    variant: dict[str, Any]
    """Its place in the stage's grid."""
    folder: Path
    order: dict[str, Any]
    """All that a worker needs, as JSON."""
    key: str
    seed: int | None = None
    fold: int | None = None
    needs: list["Job"] = field(default_factory=list)
    is_borrowed: bool = False
    """Whether it is a finished run from outside, which the experiment only reads."""

    @property
    def is_done(self) -> bool:
        return self.is_borrowed or (self.folder / OUTCOME).is_file()


def shown(value: Any) -> str:
    if isinstance(value, list):
        return "+".join(map(shown, value))
    return value if isinstance(value, str) else json.dumps(value)


class Planner:
    def __init__(self, experiment: Experiment, out: Path) -> None:
        self.experiment, self.out, self.values = experiment, out, experiment.values
        self._jobs: dict[str, list[Job]] = {}
        self._digest, self._layout = cache(digest_of), cache(find_data)
        self._sources, self._start = cache(find_sources), cache(starting_model)
        # For each key that a run takes, why no run so far uses it. None once one does.
        self._unused: dict[str, str | None] = {}
        self._folds: list[int | None] = [None]
        if folds := self.values.get("holdout_folds"):
            if folds < 2 or not isinstance(self.values.get("holdout"), float):
                raise InputError("holdout_folds must be 2 or more, with holdout set to a share.")
            self._folds = [*range(1, min(folds, MOST_RUNS) + 1)]

    def jobs(self) -> list[Job]:
        for stage in self.experiment.stages:
            try:
                self._jobs[stage.name] = list({j.folder: j for j in self._of(stage)}.values())
            except InputError as problem:
                raise InputError(f"Stage {stage.name}: {problem}") from None
        unused = {key: f"in every run {why}" for key, why in self._unused.items() if why}
        if not isinstance(self.values.get("holdout"), float) or not self.values["holdout"]:
            unused["holdout_seed"] = "no share is held out"
        refuse_unused(self.experiment.stated, unused)
        return [job for jobs in self._jobs.values() for job in jobs]

    def _of(self, stage: Stage) -> Iterator[Job]:
        if stage.command == "project":
            yield self._projection(stage)
            return
        if folder := stage.values.get("run"):
            yield self._borrowed(stage, Path(folder))
            return
        seeds = stage.values.get("seeds", [1])
        folds = self._folds if stage.command == "finetune" else [None]
        axes = [*stage.grid.values(), seeds, folds]
        if (count := math.prod(map(len, axes))) > MOST_RUNS:
            raise InputError(f"it has {count:,} runs, and the limit is {MOST_RUNS:,}.")
        for *point, seed, fold in product(*axes):
            variant = dict(zip(stage.grid, point, strict=True))
            for more, parent, model in self._starts(stage, seed, fold):
                place = variant | more
                if unknown := set(stage.values.get("choose", ())) - set(place):
                    raise InputError(f"choose names {min(unknown)}, which its grid does not vary.")
                needs = [parent] if parent else []
                job = Job(stage.name, place, self.out, {}, "", seed, fold, needs)
                yield self._training(job, stage.command, stage.values | variant, model)

    def _earlier(self, name: str) -> list[Job]:
        if name not in self._jobs:
            raise InputError(f"there is no stage {name!r} before it.")
        return self._jobs[name]

    def _starts(
        self, stage: Stage, seed: int | None, fold: int | None
    ) -> Iterator[tuple[dict[str, Any], Job | None, Path | None]]:
        """The models that it starts from, each with what tells it from the others."""
        if "from" not in stage.values:
            if stage.values.get("each_epoch"):
                raise InputError("each_epoch needs `from`, the name of a pretrain stage.")
            yield {}, None, None
            return
        # A model of another fold has trained on this fold's holdout.
        parents = [job for job in self._earlier(stage.values["from"]) if job.fold in (None, fold)]
        if len({job.seed for job in parents}) > 1:
            parents = [job for job in parents if job.seed == seed]
        if not parents or parents[0].order["command"] == "project":
            raise InputError(f"{stage.values['from']} has no model for its seed and fold.")
        for parent in parents:
            inherited = {f"from_{name}": value for name, value in parent.variant.items()}
            if not stage.values.get("each_epoch"):
                yield inherited, parent, parent.folder / "model"
                continue
            if parent.order["command"] != "pretrain":
                raise InputError("each_epoch needs a pretrain stage: no other saves every epoch.")
            if parent.order["settings"]["max_steps"] and not parent.is_borrowed:
                # How many epochs fit into those steps is not known before it has run.
                yield inherited | {"from_epoch": "last"}, parent, parent.folder / "model"
                continue
            for epoch in parent.order["epochs"]:
                yield inherited | {"from_epoch": epoch}, parent, parent.folder / f"epochs/{epoch}"

    def _training(self, job: Job, command: str, values: dict[str, Any], model: Path | None) -> Job:
        options = {key: value for key, value in values.items() if key in SETTINGS}
        recipe = values.get("recipe", "default" if command == "finetune" else command)
        options["seed"] = job.seed
        order: dict[str, Any] = {"command": command, "encoding": values.get("encoding", "utf-8")}
        settings: Settings
        if command == "pretrain":
            settings = resolve(PretrainSettings, recipe, options)
            self._unused |= dict.fromkeys(values)
            order["epochs"] = list(range(1, settings.epochs + 1))
            order["corpus"] = values.get("corpus") or self._usual_corpus()
            order["recipe"], order["options"] = recipe, options
            files, how = self._holdout(order["encoding"])
            order |= files | how | {"fold": None}
            files["corpus"] = order["corpus"]
            is_sample = all(map(is_sample_file, order["corpus"]))
        else:
            settings = resolve(FinetuneSettings, recipe, options)
            if settings.folds:
                raise InputError(
                    f"the recipe {recipe} sets folds. An experiment uses holdout_folds."
                )
            if "translations" in values:
                settings = replace(settings, extra_train=())
            made = [j for name in values.get("translations", ()) for j in self._earlier(name)]
            if any(j.order["command"] != "project" for j in made):
                raise InputError("translations must name project stages.")
            job.needs += made
            files, notes = self._files(command, values, settings, order["encoding"])
            order |= files | notes | {"fold": job.fold}
            order["translations"] = [j.order["out"] for j in made]
            order["stated"], is_sample = sorted(stated_names(recipe, options)), notes["sample"]
        start = str(model or settings.model)
        if model is None:
            start = self._start(start, is_sample) if start.startswith("latest") else start
            order["named_model"] = start
        options["model"], order["settings"] = start, asdict(replace(settings, model=start))
        unplaced = (
            "options",
            "recipe",
            "translations",
            "settings",
            "stated",
            "named_model",
            *files,
        )
        content = {key: value for key, value in order.items() if key not in unplaced}
        placeless = ("model", "extra_train", "piece_budget", "tracker")
        content["settings"] = {k: v for k, v in order["settings"].items() if k not in placeless}
        content["model"] = model.name if model else self._model(start)
        return self._named(replace(job, order=order), content, files)

    def _usual_corpus(self) -> list[str]:
        """The subtask 1 training texts, as for `sparta pretrain`."""
        layout = self._layout(self.values.get("data"))
        if not layout.train(1) or (layout.is_sample and self._first_named_files()):
            raise InputError("there is no text to pre-train on. Name it with --set corpus=DIR.")
        say(f"No corpus was named, so the subtask 1 training texts in {layout.root} are used.")
        return [str(path) for path in layout.train(1).values()]

    def _files(
        self, command: str, values: dict[str, Any], settings: FinetuneSettings, encoding: str
    ) -> tuple[dict[str, list[str]], dict[str, Any]]:
        data, holdout = self.values.get("data"), self.values.get("holdout") or []
        train, dev, test = (tuple(values.get(role, ())) for role in ("train", "dev", "test"))
        if command == "prefinetune" and not train:
            raise InputError("prefinetune needs `train`, the files of the related task.")
        choice = {
            name: getattr(settings, name) for name in ("subtasks", "languages", "extra_train")
        }
        sources = self._sources(FinetuneSettings(**choice), data, train, dev, test, encoding)
        unused = unused_settings(settings, sources, encoding)
        if isinstance(holdout, float) and command == "finetune":
            unused["split_seed"] = "holdout_seed chooses the dev set"
        for key in values:
            self._unused[key] = self._unused.get(key, "-") and unused.get(key)
        if sources.is_sample:
            say("Training on the bundled sample, which is fictional and model-labelled.")
        files = {role: list(map(str, getattr(sources, role))) for role in ("train", "dev", "test")}
        notes: dict[str, Any] = {"sample": sources.is_sample}
        held, how = self._holdout(encoding)
        files, notes = files | held, notes | how
        if holdout and command == "finetune":
            scored = files.get("pool") or files.get("holdout") or []
            kinds = [{subtask_of(p, encoding) for p in paths} for paths in (scored, sources.train)]
            if kinds[0] != {4} or 4 not in kinds[1]:
                raise InputError("a holdout scores spans, so it needs subtask 4 files.")
        if self.values.get("zips") and command == "finetune":
            tests = test if train else self._layout(data).test(4).values()
            wanted = (None, *settings.languages)
            files["zips"] = [str(p) for p in tests if not wanted[1:] or language_of(p) in wanted]
        return files, notes

    def _holdout(self, encoding: str) -> tuple[dict[str, list[str]], dict[str, Any]]:
        """The files that the holdout comes from, and how it is drawn."""
        holdout = self.values.get("holdout") or []
        if isinstance(holdout, list):
            return {"holdout": holdout}, {}
        # The same pool whatever languages a stage trains on, so that all rows score alike.
        pool = self._first_named_files() or self._layout(self.values.get("data")).train(4).values()
        return {"pool": [str(path) for path in pool if subtask_of(path, encoding) == 4]}, {
            "share": holdout,
            "folds": self.values.get("holdout_folds"),
            "holdout_seed": self.values.get("holdout_seed", 0),
        }

    def _first_named_files(self) -> list[str]:
        for stage in self.experiment.stages:
            if stage.command == "finetune":
                return stage.grid.get("train", [stage.values.get("train", [])])[0]
        return []

    def _projection(self, stage: Stage) -> Job:
        values = dict(stage.values)
        english = values.pop("train", None) or [
            str(path)
            for lang, path in self._layout(self.values.get("data")).train(4).items()
            if lang == "en"
        ]
        if len(english) != 1 or "lang" not in values:
            raise InputError("project needs `lang`, and one English subtask 4 file as `train`.")
        files = {
            "train": english,
            "translation": [values[k] for k in ("translation",) if k in values],
        }
        content = {key: value for key, value in values.items() if key != "translation"}
        content |= {k: self._model(values[k]) for k in ("translator", "aligner") if k in values}
        job = self._named(Job(stage.name, {}, self.out, {}, ""), content, files)
        out = job.folder / f"{values['lang']}-pseudo.txt"
        job.order |= {"command": "project", "path": english[0], "out": str(out), "options": values}
        return job

    def _borrowed(self, stage: Stage, folder: Path) -> Job:
        run = read_run(folder)
        if not run.is_finished or stage.command == "finetune":
            raise InputError(f"`run` takes a finished pretrain or prefinetune run, not {folder}.")
        epochs = sorted(int(p.name) for p in folder.glob("epochs/*") if p.name.isdecimal())
        order = {
            "command": run.record["kind"],
            "settings": run.record["settings"],
            "epochs": epochs,
        }
        return Job(stage.name, {}, folder, order, self._model(str(folder)), is_borrowed=True)

    def _model(self, name: str) -> str:
        path = Path(name).expanduser()
        if not path.exists():
            return name
        return self._digest(path / "model" if (path / "model").is_dir() else path)

    def _named(self, job: Job, content: dict[str, Any], files: dict[str, list[str]]) -> Job:
        digests = {
            role: [(language_of(path), self._digest(Path(path))) for path in paths]
            for role, paths in files.items()
        }
        parts = [__version__, content, digests, [need.key for need in job.needs]]
        key = hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:10]
        words = [f"{name}-{Path(shown(value)).name}" for name, value in job.variant.items()]
        label = re.sub(r"[^\w.+-]", "-", "_".join(words))[:100]
        tail = [f"{n}-{v}" for n, v in (("seed", job.seed), ("fold", job.fold)) if v is not None]
        folder = (
            self.out / job.stage.replace(" ", "-") / "_".join(filter(None, [label, *tail, key]))
        )
        read = {path: self._digest(Path(path)) for paths in files.values() for path in paths}
        placed = {"folder": str(folder), "digests": read}
        return replace(job, key=key, folder=folder, order=job.order | placed)


def digest_of(path: Path) -> str:
    if not path.exists():
        raise InputError(f"there is no file or folder {path}.")
    files = files_under(path) if path.is_dir() else (path, sources_path(path))
    return hashlib.sha256("".join(sha256_of(f) for f in files if f.exists()).encode()).hexdigest()
