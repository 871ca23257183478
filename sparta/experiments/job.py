"""`experiment`: run what is left of a grid, and write its tables and plots. No torch here."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from sparta.errors import InputError, Interrupted
from sparta.experiments.folders import LOGS, mark_folder
from sparta.experiments.orders import PlannedRun
from sparta.experiments.outcomes import Outcome, read_outcome
from sparta.experiments.plan import Planner
from sparta.experiments.results import ExperimentResult, Progress, add_tables, listed
from sparta.experiments.rows import Outcomes
from sparta.experiments.stages import read_experiment
from sparta.experiments.weights import delete_spare_weights, forget, to_train_again
from sparta.experiments.workers import Worker, environments
from sparta.models.runs import RUNS
from sparta.runtime.claims import claim_folder, has_results
from sparta.runtime.progress import each_message_once, say
from sparta.runtime.ranks import process_count
from sparta.runtime.records import read_record, write_record
from sparta.runtime.storage import tidy, write_json
from sparta.runtime.workers import worker_count
from sparta.training.recipes import given


@dataclass
class ExperimentRecord:
    """It only marks a folder as an experiment's."""

    VERSION: ClassVar[int] = 1


def experiment(
    name: str | Path,
    *,
    out: str | Path | None = None,
    data: str | Path | None = None,
    seeds: int | Sequence[int] | None = None,
    workers: int | None = None,
    dry_run: bool = False,
    **overrides: Any,
) -> ExperimentResult:
    """Run a shipped experiment or a TOML file. Runs that failed are listed under `failed`."""
    if process_count() > 1:
        raise InputError("An experiment fills the GPUs by itself. Start it without a launcher.")
    worker_count(workers)
    overrides = given({"seeds": seeds, **overrides})
    grid = read_experiment(name, given({"data": data}) | overrides)
    folder = Path(out) if out else RUNS / grid.name
    with ExitStack() as claims:
        if not dry_run:
            claims.enter_context(claim_folder(folder))
        if not read_record(folder / "experiment.json", ExperimentRecord) and has_results(folder):
            raise InputError(
                f"{folder} holds something that is no experiment. Choose another --out."
            )
        with each_message_once():
            runs = Planner(grid, folder).runs()
        result = ExperimentResult(experiment=grid.name, out=str(folder), runs=[])
        again = to_train_again(runs)
        if dry_run:
            result["runs"] = [listed(run, _status(run, run in again), {}) for run in runs]
            return result
        write_record(folder / "experiment.json", ExperimentRecord())
        for run in again:
            forget(run, folder)
        outcomes = {run: _outcome(run) for run in runs if run.is_done}
        if outcomes:
            say(f"Skipping {len(outcomes)} finished of {len(runs)} runs.")

        def free_space() -> None:
            delete_spare_weights(runs, outcomes, grid.values.get("keep", "all"), folder)

        failures = _run_all(runs, outcomes, workers, folder / LOGS, free_space)
        free_space()
        for run in runs:
            status: Progress = "failed" if run in failures else "finished"
            result["runs"].append(listed(run, status, outcomes, failures.get(run)))
        result["failed"] = [run for run in result["runs"] if run["error"]]
        add_tables(result, grid, runs, outcomes, overrides)
        write_json(folder / "results.json", result)
        tidy(folder)
        return result


def _status(run: PlannedRun, is_redone: bool) -> Progress:
    if run.is_done:
        return "new" if is_redone else "finished"
    return "started" if (run.folder / "run.json").is_file() else "new"


def _outcome(run: PlannedRun) -> Outcome:
    return Outcome() if run.order is None else read_outcome(run.folder)


def _run_all(
    runs: list[PlannedRun],
    outcomes: Outcomes,
    count: int | None,
    logs: Path,
    free_space: Callable[[], None],
) -> dict[PlannedRun, str]:
    """Fill `outcomes`, giving each free worker the first run that is ready. Returns failures."""
    waiting = [run for run in runs if run not in outcomes]
    workers = [Worker(environment) for environment in environments(count)]
    free, failures = workers[::-1], dict[PlannedRun, str]()
    running: dict[Future[None], tuple[PlannedRun, Worker, Path]] = {}
    logs.mkdir(exist_ok=True)
    try:
        while waiting or running:
            for run in list(waiting):
                if failed := next((need for need in run.needs if need in failures), None):
                    failures[run] = f"It builds on {failed.folder}, which failed."
                    waiting.remove(run)
                elif free and all(need in outcomes for need in run.needs):
                    log = logs / f"{run.folder.parent.name}_{run.folder.name}.log"
                    worker = free.pop()
                    mark_folder(run)
                    running[worker.start(run, log)] = run, worker, log
                    waiting.remove(run)
                    say(f"Running {run.folder}, with its progress in {log}")
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                run, worker, log = running.pop(future)
                free.append(worker)
                if (error := worker.failure(future)) is not None:
                    failures[run], news = f"{error} (see {log})", f"failed: {error}"
                else:
                    outcomes[run] = _outcome(run)
                    f1 = outcomes[run].summary.dev_f1
                    news = "finished." if f1 is None else f"finished with dev F1 {f1:.2f}."
                    free_space()
                say(f"[{len(outcomes) + len(failures)}/{len(runs)}] {run.folder} {news}")
    except KeyboardInterrupt:
        raise Interrupted from None
    finally:
        for worker in workers:
            worker.close()
    return failures
