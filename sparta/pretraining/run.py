"""`pretrain`: from raw articles to a finished run."""

import shutil
import time
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.models.checkpoint import open_checkpoint
from sparta.models.masked import load_masked_model
from sparta.pretraining.holdout import hold_out
from sparta.pretraining.masking import Masking
from sparta.pretraining.store import tokenise
from sparta.pretraining.texts import articles_in, default_corpus, survey
from sparta.progress import say
from sparta.storage import atomic_path, remove, write_text
from sparta.training.loop import Trainer
from sparta.training.picking import starting_model
from sparta.training.processes import Processes
from sparta.training.recipes import stated_names
from sparta.training.resuming import start_or_resume
from sparta.training.runs import Run, open_run, require_space
from sparta.training.settings import PretrainSettings
from sparta.training.sources import Paths, all_or_none_from_sample, paths_of
from sparta.training.unused import refuse_unused

KIND = "pretrain"
# One full article keeps a CPU nearly as busy as three, and XLM-R base then needs 2 GB less.
_CPU_PIECE_BUDGET = 512


def pretrain(
    corpus: Paths = None,
    *,
    dev: Paths = None,
    recipe: str | Path | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    encoding: str | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Go on with an encoder's masked-LM training. `options` override the recipe's settings."""
    processes = Processes()
    resumed, settings, encoding = start_or_resume(
        KIND, PretrainSettings, out, resume, recipe, options, encoding, processes
    )
    files = _find_files(corpus, dev, resumed)
    notes: dict[str, Any] = {"encoding": encoding}
    if resumed:
        notes["sample"] = resumed.record["sample"]
    else:
        notes["sample"] = all_or_none_from_sample(files["train"])
        if files["dev"]:
            refuse_unused(stated_names(recipe, options), {"dev_share": "--dev gives the dev set"})
        settings = replace(settings, model=starting_model(settings.model, notes["sample"]))

    def record() -> Run:
        return open_run(KIND, resumed, out, settings, files, notes)

    if resumed and resumed.is_finished:
        say(f"{resumed.folder} has finished already.")
        return record().result
    if notes["sample"]:
        say("Pre-training on the bundled sample, which is fictional. Give --corpus for real text.")
    if not resumed:
        notes["articles"] = survey(files["train"], encoding, 1 if files["dev"] else 2)
        notes["articles"] += survey(files["dev"], encoding, 1) if files["dev"] else 0
    checkpoint = open_checkpoint(settings.model)
    max_length = checkpoint.window_length(settings.max_length)
    model = load_masked_model(checkpoint, settings.dropout)
    if not resumed:
        # Each epoch's model, and two states of three numbers a weight while one replaces the other.
        copies = min(settings.epochs, settings.max_steps or settings.epochs) + 6
        numbers = copies * sum(parameter.numel() for parameter in model.parameters())
        require_space(out, 4 * (numbers + notes["articles"] * max_length))

    run = processes.on_first(record)
    with run.claimed():
        settings = settings.at_width(checkpoint.width)
        run = processes.on_first(lambda: run.use(settings))
        if processes.device.type == "cpu" and not settings.piece_budget:
            settings = replace(settings, piece_budget=_CPU_PIECE_BUDGET)
        articles = chain(
            ((article, False) for article in articles_in(files["train"], encoding)),
            ((article, True) for article in articles_in(files["dev"], encoding)),
        )
        total, folder = run.record["articles"], run.folder / "pieces"
        store = tokenise(articles, total, checkpoint.tokenizer, max_length, folder)
        task = Masking(model, store, hold_out(store.entries, settings), settings, processes)
        return _train(run, task, _describe_data(task, max_length))


def _find_files(corpus: Paths, dev: Paths, resumed: Run | None) -> dict[str, list[Path]]:
    files = {"train": paths_of(corpus), "dev": paths_of(dev)}
    if resumed:
        files = {role: paths or resumed.files(role) for role, paths in files.items()}
    files["train"] = files["train"] or default_corpus()
    for path in chain(*files.values()):
        if not path.exists():
            raise InputError(f"There is no file or folder {path}. Check the path.")
    return {role: list({p.resolve(): p for p in paths}.values()) for role, paths in files.items()}


def _describe_data(task: Masking, max_length: int) -> dict[str, Any]:
    split, wanted = task.split, task.settings.batch_size
    articles, entries = len(split.train), task.store.entries
    pieces, cut = (int(entries[field][split.train].sum()) for field in ("length", "is_cut"))
    for cause, count in split.left_out.items():
        say(f"Left out {count} {cause}.")
    say(f"Training on {articles} articles ({pieces} pieces); {len(split.dev)} held out.")
    if cut:
        say(f"{cut} of them are cut to their first {max_length} pieces.")
    if articles < wanted:
        say(
            f"The batch shrinks from {wanted} articles to {articles}, so an epoch is one step. "
            "A smaller --batch-size learns more from so few."
        )
    return {
        "articles": articles,
        "pieces": pieces,
        "cut_articles": cut,
        "dev_articles": len(split.dev),
        "left_out": split.left_out,
        "batch_size": min(articles, wanted),
    }


def _train(run: Run, task: Masking, data: dict[str, Any]) -> dict[str, Any]:
    started, processes = time.monotonic(), task.processes
    trainer = Trainer(task, task.settings, processes, run.folder)
    if "dev_loss_before" not in run.record:
        task.model.eval()
        run.record["dev_loss_before"] = task.evaluate()["dev_loss"]
    processes.on_first(lambda: run.note(machine=trainer.machine()))
    before = run.record["dev_loss_before"]
    say(f"Before training: dev loss {before:.4f}")

    def save_epoch(epoch: int) -> None:
        folder = run.folder / "epochs" / str(epoch)
        with atomic_path(folder) as draft:
            task.model.save(draft)
            remove(folder)  # A resumed run redoes the epochs after its saved state.

    best = trainer.train(save_epoch)
    run.record["machine"] = trainer.machine()
    if best["dev_loss"] >= before:
        say("No epoch lowered the held-out loss. Try more steps or another --learning-rate.")
    result = {
        "dev_loss": best["dev_loss"],
        "dev_loss_before": before,
        "best_epoch": best["epoch"],
        "epochs": trainer.position.epoch,
        "steps": best["steps"],
        "seconds": round(time.monotonic() - started, 1),
        "sample": run.record["sample"],
        **data,
    }
    return processes.on_first(lambda: _finish(run, result)).result


def _finish(run: Run, result: dict[str, Any]) -> Run:
    card, best = _model_card(run, result), run.folder / "epochs" / str(result["best_epoch"])
    remove(run.folder / "model")  # Left by a kill just before the run was marked finished.
    with atomic_path(run.folder / "model") as draft:
        shutil.copytree(best, draft, copy_function=_link)
        write_text(draft / "README.md", card)
    write_text(run.folder / "README.md", card)
    run.finish(result)
    remove(run.folder / "pieces")
    return run


def _link(source: str, target: str) -> None:
    # Unlike a symbolic link, this survives deleting the epochs.
    try:
        Path(target).hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)


def _model_card(run: Run, result: dict[str, Any]) -> str:
    settings, sample = run.record["settings"], " of a fictional sample" * result["sample"]
    lines = [
        f"# {run.folder.name}",
        "",
        f"`{settings['model']}` after further masked-LM training with sparta "
        f"{run.record['versions']['sparta']} on {result['articles']} articles{sample}.",
        "",
        f"- Loss on {result['dev_articles']} held-out articles: {result['dev_loss_before']:.4f} "
        f"before, and {result['dev_loss']:.4f} after epoch {result['best_epoch']}.",
        f"- {result['batch_size']} articles a step at a learning rate of "
        f"{settings['learning_rate']:.3g}. The run's `run.json` has the other settings.",
        *(
            f"- `{Path(f['path']).name}`: SHA-256 `{f['sha256']}`"
            for f in run.record["data"]["train"]
        ),
        "",
        "It has no task head. Give it to `sparta finetune --model`, or to `AutoModelForMaskedLM`.",
    ]
    return "\n".join(lines) + "\n"
