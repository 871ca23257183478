"""`average`: one model from the mean weights of several runs."""

import json
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean

import torch
from safetensors import SafetensorError, safe_open

from sparta.errors import InputError
from sparta.inference.predictor import Predictor
from sparta.models.activations import STORED_RANGES
from sparta.models.description import (
    Description,
    mean_calibration,
    mean_split_odds,
    read_description,
)
from sparta.models.runs import Run, find_run, read_run, run_of
from sparta.runtime.paths import Paths, as_list
from sparta.runtime.progress import say
from sparta.runtime.storage import atomic_path, remove
from sparta.training.card import write_card
from sparta.training.dev_scores import read_dev_predictions, summarise, write_dev_predictions
from sparta.training.lifecycle import run_folder
from sparta.training.recipes import resumed_settings
from sparta.training.results import Averaged
from sparta.training.settings import FinetuneSettings

_MAY_DIFFER = (
    "split_odds",
    "event_threshold",
    "restores_case",
    "calibration",
    "trained_on_sample",
    "predicts_only_o",
)
_INSTEAD = "Use them as an ensemble instead: `sparta predict --model A --model B`."


def average(runs: Paths, out: str | Path | None = None) -> Averaged:
    """Average fine-tuned runs, or the folds of one, and score the result on their shared dev."""
    members = _members(as_list(runs))
    description = _shared_description(members)
    _require_one_start(members, description)
    models, names = [m.folder / "model" for m in members], [str(m.folder) for m in members]
    settings = resumed_settings(FinetuneSettings, members[0], {})
    facts = {"sample": description.trained_on_sample, "encoding": members[0].record.encoding}
    earlier = find_run(Path(out)) if out else None
    with run_folder("average", out, resume=bool(earlier and not earlier.is_finished)) as folder:
        if folder.resumed and folder.resumed.is_finished:
            raise InputError(f"{out} has just been finished by another command.")
        if folder.resumed:  # It takes seconds, so one that was killed starts again.
            remove(folder.resumed.folder / "model")
            folder.resumed = None
        folder.require_space(sum(path.stat().st_size for path in models[0].iterdir()))
        run = folder.start(settings, settings, {}, None, seeds=sorted(_seeds(members)), **facts)
        try:
            with atomic_path(run.folder / "model") as draft:
                draft.mkdir(exist_ok=True)
                for path in models[0].iterdir():
                    if path.is_file() and path.suffix != ".safetensors":
                        shutil.copyfile(path, draft / path.name)
                for path in sorted(models[0].glob("*.safetensors")):
                    if path.name != STORED_RANGES:  # Those of mean weights are not the mean ranges.
                        _write_mean([model / path.name for model in models], draft / path.name)
                description.save(draft)
                listed = [f"Runs: {', '.join(f'`{Path(name).name}`' for name in names)}."]
                use = ["Open it with `sparta.Predictor`."]
                write_card(run, draft, "as the mean weights of several runs", listed, use)
            result = _scored(run, members, description)
        except BaseException:
            folder.abandon()
            raise
        return run.finish(result)


def _members(names: Sequence[str | Path]) -> list[Run]:
    members: dict[Path, Run] = {}
    for name in names:
        run = run_of(name) or read_run(name)
        if not run.is_finished:
            raise InputError(f"The run {run.folder} has not finished. Continue it with --resume.")
        folds = [read_run(run.folder / Path(fold).name) for fold in run.result.get("runs", ())]
        for member in folds or [run]:
            if members.setdefault(member.folder.resolve(), member) is not member:
                raise InputError(f"{member.folder} is named twice. Name each run once.")
    if len(members) < 2:
        raise InputError("An average needs two runs or more, or one trained with --folds.")
    return list(members.values())


def _shared_description(members: list[Run]) -> Description:
    descriptions: list[Description] = []
    for member in members:
        if not (description := read_description(member.folder / "model")):
            raise InputError(f"{member.folder} holds no fine-tuned model, so it has no heads.")
        descriptions.append(description)
        first, names = descriptions[0], f"{members[0].folder} and {member.folder}"
        if description.tags != first.tags:
            raise InputError(
                f"{names} have different labels ({', '.join(first.labels) or 'none'} against "
                f"{', '.join(description.labels) or 'none'}). Average runs of the same labels."
            )
        for name, value in asdict(description).items():
            if name not in _MAY_DIFFER and value != vars(first)[name]:
                raise InputError(
                    f"{names} have different architectures ({name} is {vars(first)[name]} against "
                    f"{value}). {_INSTEAD}"
                )
    return replace(
        descriptions[0],
        event_threshold=fmean(description.event_threshold for description in descriptions),
        calibration=mean_calibration(descriptions) or None,
        split_odds=mean_split_odds(descriptions),
        trained_on_sample=any(description.trained_on_sample for description in descriptions),
        predicts_only_o=all(description.predicts_only_o for description in descriptions),
    )


def _seeds(members: list[Run]) -> set[int]:
    records = (member.record for member in members)
    return {seed for r in records for seed in r.seeds or [r.settings["seed"]]}


def _require_one_start(members: list[Run], description: Description) -> None:
    """The mean of two models is a model only if both grew from the same weights."""
    starts = [member.record.settings["model"] for member in members]
    for member, start in zip(members, starts, strict=True):
        if _place(start) != _place(starts[0]):
            raise InputError(
                f"{members[0].folder} started from {starts[0]} and {member.folder} from {start}, "
                f"and the mean of different encoders is noise. {_INSTEAD}"
            )
    if len(seeds := _seeds(members)) > 1:
        cause = f"The heads started from different seeds ({', '.join(map(str, sorted(seeds)))})"
        if description.architecture == "multitask":
            raise InputError(f"{cause}, so their GRUs' units do not correspond. {_INSTEAD}")
        say(
            f"Warning: {cause.lower()}, so the average may be worse than any one run. Runs with "
            "one seed and other settings or folds average more safely."
        )


def _place(model: str) -> Path:
    path = Path(model).expanduser().resolve()
    return path.parent if path.name == "model" else path


def _write_mean(paths: list[Path], target: Path) -> None:
    """Holds one tensor at a time: the first file's header, then each mean in that file's order."""
    with ExitStack() as stack, target.open("wb") as written:
        files, shapes = [], []
        for path in paths:
            try:
                files.append(file := stack.enter_context(safe_open(path, "pt")))
            except SafetensorError as problem:
                raise InputError(f"{path} is damaged ({problem}). Copy it again.") from None
            shapes.append({name: file.get_slice(name).get_shape() for name in file.keys()})  # noqa: SIM118
            if shapes[-1] != shapes[0]:
                raise InputError(f"{paths[0]} and {path} have different architectures. {_INSTEAD}")
        with paths[0].open("rb") as first:
            length = first.read(8)
            header = first.read(int.from_bytes(length, "little"))
        written.write(length + header)
        entries = json.loads(header)
        for name in sorted(shapes[0], key=lambda name: entries[name]["data_offsets"]):
            tensor = files[0].get_tensor(name)
            if tensor.is_floating_point():
                total = tensor.to(torch.float32, copy=True)
                for file in files[1:]:
                    total += file.get_tensor(name)
                tensor = total.div_(len(files)).to(tensor.dtype)
            written.write(tensor.reshape(-1).view(torch.uint8).numpy().data)


def _scored(run: Run, members: list[Run], description: Description) -> Averaged:
    """Compare the average with its members, on the documents that all of them held out."""
    stored = [
        {(gold.id, gold.sentences): (gold, guess) for gold, guess in read_dev_predictions(m.folder)}
        for m in members
    ]
    shared = [key for key in stored[0] if key[1] and all(key in other for other in stored)]
    pairs, alone = [], []
    if gold := [stored[0][key][0] for key in shared]:
        predicted = list(Predictor(run.folder / "model", force=True).predict(gold))
        write_dev_predictions(run.folder, pairs := list(zip(gold, predicted, strict=True)))
        only_o = any(d.spans for d in gold) and not any(d.spans for d in predicted)
        (description := replace(description, predicts_only_o=only_o)).save(run.folder / "model")
        alone = [summarise([own[key] for key in shared])["dev_f1"] or 0.0 for own in stored]
    return {
        "run": str(run.folder),
        "members": [str(member.folder) for member in members],
        **description.summary(),
        **summarise(pairs),
        "dev_f1_of_members": alone,
    }
