"""`experiment`: run what is left of a grid, and write its tables and plots. No torch here."""

import io
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sparta.errors import InputError
from sparta.experiments import tables
from sparta.experiments.plan import OUTCOME, Job, Planner
from sparta.experiments.plots import write_plots
from sparta.experiments.stages import Experiment, read_experiment
from sparta.experiments.weights import delete_spare_weights, forget, to_train_again
from sparta.experiments.workers import Worker, environments
from sparta.progress import say
from sparta.storage import write_json, write_text
from sparta.training.recipes import given
from sparta.training.runs import RUNS

FORMAT_VERSION = 1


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
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise InputError("An experiment fills the GPUs by itself. Start it without a launcher.")
    if workers is not None and workers < 1:
        raise InputError(f"{workers} workers are too few. Give --workers 1 or more.")
    overrides = given({"seeds": seeds, **overrides})
    grid = read_experiment(name, given({"data": data}) | overrides)
    folder = Path(out) if out else RUNS / grid.name
    _require_own(folder)
    with redirect_stderr(io.StringIO()) as remarks:
        jobs = Planner(grid, folder).jobs()
    for remark in dict.fromkeys(remarks.getvalue().splitlines()):  # Once, not once a stage.
        say(remark)
    result = {"experiment": grid.name, "out": str(folder)}
    if dry_run:
        again = to_train_again(jobs)
        return result | {"runs": [_listed(job, _status(job, job in again)) for job in jobs]}

    with _claimed(folder):
        for job in to_train_again(jobs):
            forget(job, folder)
        outcomes = {job: _outcome(job) for job in jobs if job.is_done}
        if outcomes:
            say(f"Skipping {len(outcomes)} finished of {len(jobs)} runs.")

        def tidy() -> None:
            delete_spare_weights(jobs, outcomes, grid.values.get("keep", "all"), folder)

        failures = _run_all(jobs, outcomes, workers, folder / "logs", tidy)
        tidy()
        runs = [
            _listed(job, "failed" if job in failures else "finished")
            | {key: outcomes.get(job, {}).get(key) for key in ("dev_f1", "holdout", "zips")}
            | {"error": failures.get(job), "has_model": (job.folder / "model").is_dir()}
            for job in jobs
        ]
        written = _write_results(grid, jobs, outcomes, overrides, folder)
        failed = [run for run in runs if run["error"] is not None]
        summary = result | written | {"runs": runs, "failed": failed}
        write_text(folder / "results.json", json.dumps(summary, indent=2) + "\n")
        return summary


def _require_own(folder: Path) -> None:
    marker = folder / "experiment.json"
    if marker.is_file():
        try:
            version = int(json.loads(marker.read_bytes())["version"])
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{marker} is damaged or not sparta's. Use another --out.") from None
        if version > FORMAT_VERSION:
            raise InputError(f"{marker} has format version {version}. Upgrade sparta to open it.")
    elif folder.is_file() or any(not path.name.startswith(".") for path in folder.glob("*")):
        raise InputError(f"{folder} holds something that is no experiment. Choose another --out.")


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another process is running the experiment in {folder}.") from None
    try:
        write_json(folder / "experiment.json", {"version": FORMAT_VERSION})
        yield
    finally:
        lock.release()


def _status(job: Job, is_redone: bool) -> str:
    if job.is_done:
        return "new" if is_redone else "finished"
    return "started" if (job.folder / "run.json").is_file() else "new"


def _listed(job: Job, status: str) -> dict[str, Any]:
    place = {"stage": job.stage, "variant": job.variant, "seed": job.seed, "fold": job.fold}
    return {"run": str(job.folder), "status": status, "command": job.order["command"], **place}


def _outcome(job: Job) -> dict[str, Any]:
    try:
        return {} if job.is_borrowed else json.loads((job.folder / OUTCOME).read_bytes())
    except ValueError:
        raise InputError(f"{job.folder / OUTCOME} is damaged. Delete its folder.") from None


def _run_all(
    jobs: list[Job],
    outcomes: dict[Job, dict[str, Any]],
    count: int | None,
    logs: Path,
    tidy: Callable[[], None],
) -> dict[Job, str]:
    """Fill `outcomes`, giving each free worker the first run that is ready. Returns failures."""
    waiting = [job for job in jobs if job not in outcomes]
    workers = [Worker(environment) for environment in environments(count)]
    free, failures = workers[::-1], dict[Job, str]()
    running: dict[Future[str | None], tuple[Job, Worker, Path]] = {}
    logs.mkdir(exist_ok=True)
    threads = ThreadPoolExecutor(len(workers))
    try:
        while waiting or running:
            for job in list(waiting):
                if failed := next((need for need in job.needs if need in failures), None):
                    failures[job] = f"It builds on {failed.folder}, which failed."
                    waiting.remove(job)
                elif free and all(need in outcomes for need in job.needs):
                    log = logs / f"{job.folder.parent.name}_{job.folder.name}.log"
                    worker = free.pop()
                    future = threads.submit(worker.run, job.order | {"log": str(log)})
                    running[future] = job, worker, log
                    waiting.remove(job)
                    say(f"Running {job.folder}, with its progress in {log}")
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, worker, log = running.pop(future)
                free.append(worker)
                if (error := future.result()) is not None:
                    failures[job], news = f"{error} (see {log})", f"failed: {error}"
                else:
                    outcomes[job] = _outcome(job)
                    f1 = outcomes[job].get("dev_f1")
                    news = "finished." if f1 is None else f"finished with dev F1 {f1:.2f}."
                    tidy()
                say(f"[{len(outcomes) + len(failures)}/{len(jobs)}] {job.folder} {news}")
    finally:
        for worker in workers:
            worker.close()
        threads.shutdown()
    return failures


def _write_results(
    grid: Experiment,
    jobs: list[Job],
    outcomes: dict[Job, dict[str, Any]],
    overrides: Mapping[str, Any],
    folder: Path,
) -> dict[str, Any]:
    rows = tables.rows_of(grid, jobs, outcomes)
    title = grid.values.get("title", grid.name)
    is_sample = any(job.order.get("sample") for job in jobs)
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
