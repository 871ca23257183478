"""`experiment`: run what is left of a grid, and write its tables and plots. No torch here."""

import json
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from sparta.errors import InputError, Interrupted
from sparta.experiments import tables
from sparta.experiments.orders import OUTCOME, Finetuning, PlannedRun
from sparta.experiments.plan import Planner
from sparta.experiments.plots import write_plots
from sparta.experiments.stages import Experiment, read_experiment
from sparta.experiments.weights import delete_spare_weights, forget, to_train_again
from sparta.experiments.workers import Worker, environments
from sparta.models.runs import RUNS
from sparta.runtime.claims import claim_folder, has_results
from sparta.runtime.progress import each_message_once, say
from sparta.runtime.ranks import process_count
from sparta.runtime.records import read_record, write_record
from sparta.runtime.storage import tidy, write_json, write_text
from sparta.runtime.workers import worker_count
from sparta.training.recipes import given

Outcomes = dict[PlannedRun, dict[str, Any]]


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
) -> dict[str, Any]:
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
        result, again = {"experiment": grid.name, "out": str(folder)}, to_train_again(runs)
        if dry_run:
            return result | {"runs": [_listed(run, _status(run, run in again)) for run in runs]}
        write_record(folder / "experiment.json", ExperimentRecord())
        for run in again:
            forget(run, folder)
        outcomes = {run: _outcome(run) for run in runs if run.is_done}
        if outcomes:
            say(f"Skipping {len(outcomes)} finished of {len(runs)} runs.")

        def free_space() -> None:
            delete_spare_weights(runs, outcomes, grid.values.get("keep", "all"), folder)

        failures = _run_all(runs, outcomes, workers, folder / "logs", free_space)
        free_space()
        listed = [
            _listed(run, "failed" if run in failures else "finished")
            | {key: outcomes.get(run, {}).get(key) for key in ("dev_f1", "holdout", "zips")}
            | {"error": failures.get(run), "has_model": (run.folder / "model").is_dir()}
            for run in runs
        ]
        written = _write_results(grid, runs, outcomes, overrides, folder)
        summary = result | written | {"runs": listed, "failed": [r for r in listed if r["error"]]}
        write_json(folder / "results.json", summary)
        tidy(folder)
        return summary


def _status(run: PlannedRun, is_redone: bool) -> str:
    if run.is_done:
        return "new" if is_redone else "finished"
    return "started" if (run.folder / "run.json").is_file() else "new"


def _listed(run: PlannedRun, status: str) -> dict[str, Any]:
    place = {"stage": run.stage, "variant": run.variant, "seed": run.seed, "fold": run.fold}
    return {"run": str(run.folder), "status": status, "command": run.command, **place}


def _outcome(run: PlannedRun) -> dict[str, Any]:
    try:
        return {} if run.order is None else json.loads((run.folder / OUTCOME).read_bytes())
    except ValueError:
        raise InputError(f"{run.folder / OUTCOME} is damaged. Delete its folder.") from None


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
                    f1 = outcomes[run].get("dev_f1")
                    news = "finished." if f1 is None else f"finished with dev F1 {f1:.2f}."
                    free_space()
                say(f"[{len(outcomes) + len(failures)}/{len(runs)}] {run.folder} {news}")
    except KeyboardInterrupt:
        raise Interrupted from None
    finally:
        for worker in workers:
            worker.close()
    return failures


def _write_results(
    grid: Experiment,
    runs: list[PlannedRun],
    outcomes: Outcomes,
    overrides: Mapping[str, Any],
    folder: Path,
) -> dict[str, Any]:
    rows = tables.rows_of(grid, runs, outcomes)
    title = grid.values.get("title", grid.name)
    is_sample = any(isinstance(run.order, Finetuning) and run.order.files.is_sample for run in runs)
    notes = ["F1, as mean ± sample standard deviation over seeds."]
    notes.append("The dev set chose each run's epoch, so its figure flatters a little.")
    if grid.values.get("holdout"):
        notes.append("The other scores are on a holdout that neither trained nor chose anything.")
    if folds := grid.values.get("holdout_folds"):
        notes.append(f"They are pooled over {folds} folds.")
    if chosen := {name for stage in grid.stages for name in stage.values.get("choose", ())}:
        notes.append(f"{' and '.join(sorted(chosen))}: the value with the best mean dev F1.")
    if changed := [f"{k} = {json.dumps(v, default=str)}" for k, v in overrides.items()]:
        notes.append(f"Run with {', '.join(changed)}.")
    if any(row["only_o_seeds"] for row in rows if row["chosen"]):
        notes.append("† The mean includes seeds whose model predicted only O and so scored 0.")
    if is_sample:
        notes.append("Trained and scored on the bundled sample: fictional and model-labelled.")
    texts = {
        "results.md": tables.markdown(rows, title, " ".join(notes)),
        "results.tex": tables.latex(rows, title, " ".join(notes)),
        "results.csv": tables.spreadsheet(rows),
    }
    for name, text in texts.items():
        write_text(folder / name, text)
    plots = write_plots(rows, f"{title} (fictional sample)" if is_sample else title, folder)
    files = [str(path) for path in (*(folder / name for name in texts), *plots)]
    return {"sample": is_sample, "rows": rows, "table": texts["results.md"], "files": files}
