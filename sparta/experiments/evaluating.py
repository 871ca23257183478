"""`evaluate`: predict labelled files, and hand the predictions to the scorer and the page."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NotRequired, TypedDict

from sparta.document import Document
from sparta.errors import InputError
from sparta.evaluation.counts import Scores
from sparta.experiments.listing import models_of
from sparta.formats.memory import Data, documents_of, items_of
from sparta.formats.reading import read
from sparta.inference.submissions import with_progress
from sparta.models.picking import newest_run
from sparta.models.runs import run_of
from sparta.pages.errors_page import write_errors_page
from sparta.runtime.paths import Paths, as_list, existing
from sparta.runtime.progress import each_message_once, say
from sparta.runtime.stamps import stamp
from sparta.shared_task.layout import is_sample_file
from sparta.shared_task.scoring import Compared, Scored, compare, labelled_for, score
from sparta.shared_task.zips import answered_by
from sparta.subtasks import SUBTASKS, Subtask, subtask_of
from sparta.training.dev_scores import scores_by_language


class SubtaskResult(Scored):
    languages: dict[str, Scores]
    alone: NotRequired[dict[str, float]]
    """The F1 of each run of an experiment's row."""
    against: NotRequired[Compared]
    page: str


class Evaluated(TypedDict):
    models: list[str]
    against: list[str]
    results: list[SubtaskResult]


@each_message_once()
def evaluate(
    data: Paths | Data,
    *,
    model: Paths = None,
    against: Paths = None,
    out: str | Path | None = None,
    fast: bool = False,
    encoding: str = "utf-8",
) -> Evaluated:
    """Score a run, an ensemble or an experiment's row, and write a page of its errors.

    With `against`, `difference` in that comparison is the model's F1 minus the other's.
    """
    items = list(items_of(data))
    paths = existing([item for item in items if isinstance(item, str | Path)])
    gold = _by_subtask(paths, [i for i in items if not isinstance(i, str | Path)], encoding)
    names = as_list(model) or [newest_run(list(gold)[:1], all(map(is_sample_file, paths)))]
    models, others = _expanded(names), _expanded(as_list(against))
    _warn_if_seen(paths, models + others)
    title, other_title = (
        " + ".join(Path(n).name for n in side) for side in (names, as_list(against))
    )
    folder = Path(out) if out else Path("evaluations", title.replace(" ", "")[:200])
    ours, *singles = _predictions(models, gold, fast, alone_too=len(models) > len(names))
    (theirs,) = _predictions(others, gold, fast) if others else [{}]
    results = []
    for subtask, wanted in gold.items():
        pairs = list(zip(wanted, ours[subtask], strict=True))
        languages = {k: s for k, s in scores_by_language(subtask, pairs).items() if k}
        # Each set of files has a page of its own, so that one folder can hold a run's pages.
        own = [p.stem for p in paths if subtask_of(p, encoding) is subtask]
        name = "-".join([f"subtask{subtask.number}", *dict.fromkeys([*own, *languages])])[:100]
        page = (
            folder / f"{name}{f'-against-{other_title}'.replace(' ', '')[:100] * bool(others)}.html"
        )
        result = SubtaskResult(**score(wanted, ours[subtask]), languages=languages, page=str(page))
        if singles:
            result["alone"] = {
                str(run): subtask.counts(wanted, found[subtask]).scores()["f1"]
                for run, found in zip(models, singles, strict=True)
            }
        if others and len(wanted) > 1:
            result["against"] = compare(wanted, theirs[subtask], ours[subtask])
            result["against"]["a"]["path"], result["against"]["b"]["path"] = other_title, title
        rival = (other_title, theirs[subtask], result.get("against")) if others else None
        write_errors_page(page, pairs, title, rival)
        results.append(result)
    return Evaluated(models=list(map(str, models)), against=list(map(str, others)), results=results)


def write_score_page(gold: Path, submission: Path, page: Path, encoding: str = "utf-8") -> None:
    """The page of errors for predictions that are already in a file or a zip."""
    (subtask,) = answered_by(submission, gold, (encoding, encoding))
    wanted = read(gold, encoding)
    pairs = list(zip(wanted, subtask.predicted(gold, submission, encoding), strict=True))
    write_errors_page(page, pairs, submission.name)


def _by_subtask(paths: list[Path], given: list, encoding: str) -> dict[Subtask, list[Document]]:
    groups: dict[Subtask, list[Document]] = defaultdict(list)
    sources: list[Data] = [*paths, given] if given else [*paths]
    for source in sources:
        documents = documents_of(source, encoding)
        name = str(source) if isinstance(source, Path) else "The data"
        groups[labelled_for(documents, name)] += documents
    if not groups:
        raise InputError("Give at least one labelled file.")
    return {subtask: groups[subtask] for subtask in SUBTASKS if subtask in groups}


def _expanded(names: Sequence[str | Path]) -> list[Path]:
    return [model for name in names for model in models_of(name)]


def _warn_if_seen(paths: list[Path], models: list[Path]) -> None:
    stamps = {stamp(path): path for path in paths}
    for run in filter(None, map(run_of, models)):
        for role, effect in (("train", "trained on"), ("dev", "chose its best epoch on")):
            for file in (file for file in run.record.data.get(role, ()) if file.sha256 in stamps):
                say(f"Warning: {run.folder} {effect} {stamps[file.sha256]}, which flatters.")


def _predictions(
    models: list[Path], gold: dict[Subtask, list[Document]], fast: bool, alone_too: bool = False
) -> list[dict[Subtask, list[Document]]]:
    """Those of all the models together, and then perhaps each one's."""
    from sparta.inference.predictor import Predictor

    # A model that finds nothing has a score too.
    predictor = Predictor(models, fast=fast, force=True)
    for subtask, documents in gold.items():
        predictor.require(subtask)
        wanted = {span.label for document in documents for span in document.spans}
        if wanted and wanted.isdisjoint(predictor.labels):
            raise InputError(
                f"{models[0]} has the labels {', '.join(predictor.labels)}, and the data has "
                f"{', '.join(sorted(wanted))}. With none in common, there is nothing to score."
            )
    found = [
        predictor.together_and_alone(documents)
        if alone_too
        else [list(with_progress(predictor.predict(documents), str(subtask), len(documents)))]
        for subtask, documents in gold.items()
    ]
    return [dict(zip(gold, system, strict=True)) for system in zip(*found, strict=True)]
