"""Deleting the weights that an experiment no longer needs. No torch here."""

from pathlib import Path

from sparta.experiments.folders import PLACE
from sparta.experiments.orders import Finetuning, PlannedRun, Pretraining
from sparta.experiments.outcomes import OUTCOME, Outcome
from sparta.runtime.progress import say
from sparta.runtime.storage import remove


def _is_own(run: PlannedRun, out: Path) -> bool:
    """Whether the experiment made it, and no link leads out of the experiment's folder."""
    return run.order is not None and run.folder.resolve().parent.parent == out.resolve()


def delete_spare_weights(
    runs: list[PlannedRun], outcomes: dict[PlannedRun, Outcome], keep: str, out: Path
) -> None:
    def merit(run: PlannedRun) -> tuple[float, float]:
        return outcomes[run].summary.dev_f1 or 0, -(outcomes[run].summary.dev_loss or 0)

    if keep == "all":
        return
    needed = {need for run in runs if run not in outcomes for need in run.needs}
    if keep == "best":
        worst_first = sorted(filter(outcomes.__contains__, runs), key=merit)
        needed |= set({run.stage: run for run in worst_first}.values())
    # A model that the user named is theirs, even where an earlier run of this grid made it.
    named = {run.folder.resolve() for run in runs if run.order is None}
    for run in runs:
        if isinstance(run.order, Finetuning | Pretraining) and not run.has_parent:
            named.add(Path(run.order.settings.model).resolve())
    for run in outcomes.keys() - needed:
        if _is_own(run, out) and not any(m.is_relative_to(run.folder.resolve()) for m in named):
            for weights in (run.folder / "model", run.folder / "epochs"):
                if weights.is_dir() and not weights.is_symlink():
                    # Renamed first, so that a kill leaves no half of a model under its name.
                    remove(draft := weights.with_name(f".{weights.name}.partial"))
                    remove(weights.rename(draft))


def to_train_again(runs: list[PlannedRun]) -> list[PlannedRun]:
    """Finished runs whose weights were deleted, and which a run that is still to do starts from."""
    again: list[PlannedRun] = []
    for run in reversed(runs):
        if run in again or not run.is_done:
            made = (need for need in run.needs if need.order and need.is_done)
            again += [need for need in made if need not in again and not need.product.exists()]
    return again


def forget(run: PlannedRun, out: Path) -> None:
    say(f"Running {run.folder} again: a new run needs what was deleted from it.")
    if _is_own(run, out):
        # The outcome goes last: without it, what is left would pass for a run to resume.
        for path in sorted(run.folder.iterdir(), key=lambda path: path.name == OUTCOME):
            if path.name != PLACE:
                remove(path)
