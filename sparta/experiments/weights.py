"""Deleting the weights that an experiment no longer needs. No torch here."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from sparta.experiments.plan import OUTCOME, Job
from sparta.progress import say
from sparta.storage import remove


def _is_own(job: Job, out: Path) -> bool:
    """Whether the experiment made it, and no link leads out of the experiment's folder."""
    return not job.is_borrowed and job.folder.resolve().parent.parent == out.resolve()


def delete_spare_weights(
    jobs: list[Job], outcomes: dict[Job, dict[str, Any]], keep: str, out: Path
) -> None:
    if keep == "all":
        return
    needed = {need for job in jobs if job not in outcomes for need in job.needs}
    if keep == "best":
        worst_first = sorted(filter(outcomes.__contains__, jobs), key=_merit(outcomes))
        needed |= set({job.stage: job for job in worst_first}.values())
    # A model that the user named is theirs, even where an earlier run of this grid made it.
    starts = {
        Path(job.order["named_model"]).resolve() for job in jobs if "named_model" in job.order
    }
    starts |= {job.folder.resolve() for job in jobs if job.is_borrowed}
    for job in outcomes.keys() - needed:
        for weights in (job.folder / "model", job.folder / "epochs"):
            if not weights.is_dir() or weights.is_symlink() or not _is_own(job, out):
                continue
            if not any(start.is_relative_to(job.folder.resolve()) for start in starts):
                # Renamed first, so that a kill leaves no half of a model under its name.
                remove(draft := weights.with_name(f".{weights.name}.partial"))
                remove(weights.rename(draft))


def _merit(outcomes: dict[Job, dict[str, Any]]) -> Callable[[Job], tuple[float, float]]:
    return lambda job: (outcomes[job].get("dev_f1") or 0, -(outcomes[job].get("dev_loss") or 0))


def to_train_again(jobs: list[Job]) -> list[Job]:
    """Finished runs whose weights were deleted, and which a run that is still to do starts from."""
    again: list[Job] = []
    for job in reversed(jobs):
        if job in again or not job.is_done:
            again += [
                need
                for need in job.needs
                if need.is_done and not need.is_borrowed and need not in again and _is_emptied(need)
            ]
    return again


def _is_emptied(job: Job) -> bool:
    return not Path(job.order.get("out", job.folder / "model")).exists()


def forget(job: Job, out: Path) -> None:
    say(f"Running {job.folder} again: a new run needs what was deleted from it.")
    if _is_own(job, out):
        # The outcome goes last: without it, what is left would pass for a run to resume.
        for path in sorted(job.folder.iterdir(), key=lambda path: path.name == OUTCOME):
            remove(path)
