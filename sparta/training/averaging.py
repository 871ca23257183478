"""`average`: one model from the mean weights of several runs."""

import json
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open

from sparta.document import Document
from sparta.errors import InputError
from sparta.inference.predictor import Predictor
from sparta.models.description import Description, mean_split_odds, read_description
from sparta.progress import say
from sparta.storage import atomic_path, remove, write_text
from sparta.training.dev_scores import read_dev_predictions, summarise, write_dev_predictions
from sparta.training.resuming import run_to_resume
from sparta.training.runs import Run, open_run, read_run, require_space
from sparta.training.settings import FinetuneSettings, settings_from

_MAY_DIFFER = ("split_odds", "trained_on_sample", "predicts_only_o")
_INSTEAD = "Use them as an ensemble instead: `sparta predict --model A --model B`."


def average(runs: Sequence[str | Path] | str | Path, out: str | Path | None = None) -> dict:
    """Average fine-tuned runs, or the folds of one, and score the result on their shared dev."""
    members = _members([runs] if isinstance(runs, str | Path) else runs)
    description = _shared_description(members)
    _require_one_start(members, description)
    run_to_resume("average", out, resume=False)
    models = [member.folder / "model" for member in members]
    require_space(out, sum(path.stat().st_size for path in models[0].iterdir()))

    notes = {
        "sample": description.trained_on_sample,
        "encoding": members[0].record["encoding"],
        "seeds": sorted(_seeds(members)),
    }
    settings = settings_from(FinetuneSettings, members[0].record["settings"])
    run = open_run("average", None, out, settings, {}, notes)
    try:
        with atomic_path(run.folder / "model") as draft:
            weights = ("*.safetensors", "README.md")
            shutil.copytree(models[0], draft, ignore=shutil.ignore_patterns(*weights))
            for path in sorted(models[0].glob("*.safetensors")):
                _write_mean([model / path.name for model in models], draft / path.name)
            description.save(draft)
        scores = _score(run, members, description)
    except BaseException:
        remove(run.folder)
        raise
    result = {
        "members": [str(member.folder) for member in members],
        "subtasks": sorted(description.subtasks),
        "labels": description.labels,
        "sample": description.trained_on_sample,
    }
    card = f"# {run.folder.name}\n\nThe mean weights of these sparta runs:\n\n"
    card += "".join(f"- `{member.folder}`\n" for member in members)
    for folder in (run.folder, run.folder / "model"):
        write_text(folder / "README.md", card)
    run.finish(result | scores)
    return run.result


def _members(names: Sequence[str | Path]) -> list[Run]:
    members: dict[Path, Run] = {}
    for path in map(Path, names):
        is_model = path.name == "model" and not (path / "run.json").is_file()
        run = read_run(path.parent if is_model else path)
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
        split_odds=mean_split_odds(descriptions),
        trained_on_sample=any(description.trained_on_sample for description in descriptions),
        predicts_only_o=all(description.predicts_only_o for description in descriptions),
    )


def _seeds(members: list[Run]) -> set[int]:
    records = (member.record for member in members)
    return {seed for r in records for seed in r.get("seeds", [r["settings"]["seed"]])}


def _require_one_start(members: list[Run], description: Description) -> None:
    """The mean of two models is a model only if both grew from the same weights."""
    starts = [member.record["settings"]["model"] for member in members]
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


def _score(run: Run, members: list[Run], description: Description) -> dict[str, Any]:
    """Compare the average with its members, on the documents that all of them held out."""
    stored: list[dict[tuple, tuple[Document, Document]]] = []
    for member in members:
        path = member.folder / "dev-predictions.jsonl"
        pairs = zip(*read_dev_predictions(path), strict=True) if path.is_file() else ()
        stored.append({(gold.id, gold.sentences): (gold, guess) for gold, guess in pairs})
    shared = [key for key in stored[0] if key[1] and all(key in other for other in stored)]
    if not shared:
        return {"dev_f1": None, "predicts_only_o": description.predicts_only_o}
    gold = [stored[0][key][0] for key in shared]
    predicted = list(Predictor(run.folder / "model", force=True).predict(gold))
    write_dev_predictions(run.folder / "dev-predictions.jsonl", gold, predicted)
    only_o = any(d.spans for d in gold) and not any(d.spans for d in predicted)
    replace(description, predicts_only_o=only_o).save(run.folder / "model")
    alone = [summarise(gold, [own[key][1] for key in shared])["dev_f1"] for own in stored]
    return summarise(gold, predicted) | {"dev_f1_of_members": alone, "predicts_only_o": only_o}
