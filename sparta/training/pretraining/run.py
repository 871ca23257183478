"""`pretrain`: from raw articles to a finished run."""

import shutil
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from sparta.models.checkpoint import open_checkpoint
from sparta.models.masked import load_masked_model
from sparta.models.picking import starting_model
from sparta.models.runs import Run
from sparta.runtime.paths import Paths, existing
from sparta.runtime.progress import say
from sparta.runtime.storage import atomic_path, remove
from sparta.training.card import write_card
from sparta.training.files import all_or_none_from_sample
from sparta.training.lifecycle import RunFolder, run_folder
from sparta.training.loop import Trainer
from sparta.training.metrics import require_tracker
from sparta.training.pretraining.holdout import hold_out
from sparta.training.pretraining.masking import Masking
from sparta.training.pretraining.store import tokenise
from sparta.training.pretraining.texts import default_corpus, survey
from sparta.training.recipes import settings_for, stated_names
from sparta.training.results import CorpusSummary, Pretrained
from sparta.training.settings import PretrainSettings
from sparta.training.unused import refuse_unused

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
) -> Pretrained:
    """Go on with an encoder's masked-LM training. `options` override the recipe's settings."""
    with run_folder("pretrain", out, resume) as folder:
        resumed = folder.resumed
        settings = settings_for(PretrainSettings, resumed, recipe, "pretrain", options)
        if resumed:
            corpus, dev = corpus or resumed.files("train"), dev or resumed.files("dev")
            encoding, is_sample = encoding or resumed.record.encoding, resumed.record.sample
        files = {"train": existing(corpus) or default_corpus(), "dev": existing(dev)}
        if not resumed:
            is_sample = all_or_none_from_sample(files["train"])
            unused = {"dev_share": "--dev gives the dev set"} if dev else {}
            refuse_unused(stated_names(recipe, options), unused)
            settings = replace(settings, model=starting_model(settings.model, is_sample))
        return pretrain_in(folder, settings, files, encoding or "utf-8", is_sample)


def pretrain_in(
    folder: RunFolder,
    asked: PretrainSettings,
    files: dict[str, list[Path]],
    encoding: str,
    is_sample: bool,
) -> Pretrained:
    if result := folder.finished_result(files, Pretrained):
        return result
    require_tracker(asked)
    if is_sample:
        say("Pre-training on the bundled sample, which is fictional. Give --corpus for real text.")
    if folder.resumed:
        articles = folder.resumed.record.articles
    else:
        articles = survey(files["train"], encoding, 1 if files["dev"] else 2)
        articles += survey(files["dev"], encoding, 1) if files["dev"] else 0
    checkpoint = open_checkpoint(asked.model)
    settings, length = asked.at_width(checkpoint.width), checkpoint.window_length(asked.max_length)
    model = load_masked_model(checkpoint, settings.dropout)
    if not folder.resumed:
        # Each epoch's model, and two states of three numbers a weight while one replaces the other.
        copies = min(settings.epochs, settings.max_steps or settings.epochs) + 6
        numbers = copies * sum(parameter.numel() for parameter in model.parameters())
        folder.require_space(4 * (numbers + articles * length))
    facts = {"sample": is_sample, "encoding": encoding, "articles": articles}
    run = folder.start(asked, settings, files, checkpoint, **facts)
    if folder.processes.device.type == "cpu" and not settings.piece_budget:
        settings = replace(settings, piece_budget=_CPU_PIECE_BUDGET)
    store = tokenise(run, files, checkpoint.tokenizer, length, folder.processes)
    task = Masking(model, store, hold_out(store.entries, settings), settings, folder.processes)
    return _train(run, task, _describe_data(task, length))


def _describe_data(task: Masking, max_length: int) -> CorpusSummary:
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


def _train(run: Run, task: Masking, data: CorpusSummary) -> Pretrained:
    started = time.monotonic()
    trainer = Trainer(task, task.settings, task.processes, run.folder)
    if run.record.dev_loss_before is None:
        task.model.eval()
        run.record.dev_loss_before = task.evaluate()["dev_loss"]
    before = run.record.dev_loss_before
    say(f"Before training: dev loss {before:.4f}")

    def save_epoch(epoch: int) -> None:
        folder = run.folder / "epochs" / str(epoch)
        with atomic_path(folder) as draft:
            task.model.save(draft)
            remove(folder)  # A resumed run redoes the epochs after its saved state.

    best = trainer.train(run, save_epoch)
    if best.scores["dev_loss"] >= before:
        say("No epoch lowered the held-out loss. Try more steps or another --learning-rate.")
    result: Pretrained = {
        "run": str(run.folder),
        "dev_loss": best.scores["dev_loss"],
        "dev_loss_before": before,
        "best_epoch": best.epoch,
        "epochs": trainer.position.epoch,
        "steps": trainer.position.step,
        "seconds": round(time.monotonic() - started, 1),
        "sample": run.record.sample,
        **data,
    }
    return task.processes.on_first(lambda: _finish(run, result))


def _finish(run: Run, result: Pretrained) -> Pretrained:
    best = run.folder / "epochs" / str(result["best_epoch"])
    open_checkpoint(best).weights()  # It may be from before a resume, and damaged since.
    losses = (
        f"Loss on {result['dev_articles']} held-out articles: {result['dev_loss_before']:.4f} "
        f"before, and {result['dev_loss']:.4f} after epoch {result['best_epoch']}."
    )
    use = "It has no task head. Give it to `sparta finetune --model`, or to `AutoModelForMaskedLM`."
    remove(run.folder / "model")  # Left by a kill just before the run was marked finished.
    with atomic_path(run.folder / "model") as draft:
        shutil.copytree(best, draft, copy_function=_link)
        made = f"after further masked-LM training on {result['articles']} articles"
        write_card(run, draft, made, [losses], [use])
    remove(run.folder / "pieces")
    return run.finish(result)


def _link(source: str, target: str) -> None:
    # Unlike a symbolic link, this survives deleting the epochs.
    try:
        Path(target).hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)
