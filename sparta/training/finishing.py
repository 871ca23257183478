"""Training a labelling task to its end, and storing the model, its scores and its card."""

import time
from dataclasses import replace
from pathlib import Path

from torch import Tensor

from sparta.inputs.batches import within_budget
from sparta.models.activations import STORED_RANGES, input_ranges
from sparta.models.checkpoint import write_tensors
from sparta.models.description import Description
from sparta.models.flat import FlatEncoder
from sparta.models.runs import Run
from sparta.runtime.progress import say
from sparta.runtime.storage import atomic_path, remove
from sparta.shared_task.labels import CASE_LABELS
from sparta.shared_task.layout import is_task_file
from sparta.subtasks import SPANS, SUBTASKS
from sparta.training.calibrating import calibrate
from sparta.training.card import write_card
from sparta.training.dev_scores import summarise, write_dev_predictions
from sparta.training.labelling import Labelling
from sparta.training.loop import Trainer
from sparta.training.results import Trained
from sparta.training.supervision import Supervision

_RANGE_PIECES = 1536
LESSONS = "lessons"
"""The folder of a student's run that holds its teacher's probabilities."""


def announce(supervision: Supervision) -> None:
    for cause, count in supervision.left_out.items():
        say(f"Left out {count} {cause}.")
    used = ", ".join(f"{count} {unit}" for unit, count in supervision.used.items())
    say(f"Training on {used}; {len(supervision.dev)} held out as dev.")


def train_to_the_end(run: Run, task: Labelling, supervision: Supervision) -> Trained:
    started, network = time.monotonic(), task.model
    # FSDP's lockstep does not suit documents of any length, and fine-tuning fits on one device.
    task.processes.shards = False
    trainer = Trainer(task, task.settings, task.processes, run.folder)
    best, steps = trainer.train(run), trainer.position.step
    network.eval()
    predicted = task.last_predictions if best.step == steps else task.predict_dev()[0]
    pairs = list(zip(supervision.dev, predicted, strict=True))
    has_spans = [any(document.spans for document in side) for side in (supervision.dev, predicted)]
    if network.description.tags and has_spans == [True, False]:
        network.description = replace(network.description, predicts_only_o=True)
        say("This model predicts only O on the dev set, so its F1 is 0. Train it for longer.")
    # Protests are far more common in the sample than in real news, which a fit would learn.
    scalings, curves = calibrate(pairs, with_documents=not network.description.trained_on_sample)
    network.description = replace(network.description, calibration=scalings or None)
    result: Trained = {
        "run": str(run.folder),
        **summarise(pairs),
        "dev_loss": best.scores.get("dev_loss"),
        "calibration": curves,
        "best_epoch": best.epoch,
        "steps": steps,
        "seconds": round(time.monotonic() - started, 1),
        **network.description.summary(),
        "trained_on": supervision.used,
        "left_out": supervision.left_out,
    }

    def finish() -> Trained:
        ranges = _input_ranges(task)
        remove(run.folder / "model")  # Left by a kill just before the run was marked finished.
        with trainer.optimiser.in_float32(), atomic_path(run.folder / "model") as draft:
            network.save(draft)
            if ranges:
                write_tensors(draft / STORED_RANGES, ranges)
            _write_card(run, draft, network.description, result)
        write_dev_predictions(run.folder, pairs)
        remove(run.folder / LESSONS)
        return run.finish(result)

    return task.processes.on_first(finish)


def _input_ranges(task: Labelling) -> dict[str, Tensor] | None:
    """What `--fast` rounds by, from some of the run's own text. It keeps none of that text."""
    if not isinstance(encoder := task.model.encoder, FlatEncoder):
        return None
    windows = (w for step in task.steps(0) for example in step for w in example.passage.windows)
    some = next(within_budget(windows, len, min(encoder.piece_budget, _RANGE_PIECES)))
    return input_ranges(encoder, some)


def _write_card(run: Run, model: Path, description: Description, result: Trained) -> None:
    epoch = f"epoch {result['best_epoch']} of {run.record.settings['epochs']}"
    facts = [
        f"It has no dev score: it trained on all of its data, up to {epoch}."
        if result["dev_f1"] is None
        else f"Dev F1: {result['dev_f1']:.2f} after {epoch}. The dev set chose that epoch, so it "
        "flatters a little.",
        f"Trained on: {', '.join(f'{n} {unit}' for unit, n in result['trained_on'].items())}.",
    ]
    use = ["Open it with `sparta.Predictor`. transformers opens only its encoder."]
    if description.tags:
        loss = run.record.settings.get("loss", "cross-entropy")
        facts.append(f"Labels: {', '.join(description.labels)}. Loss: {loss}.")
    if description.tags and description.architecture == "windows":
        use = [
            "Open it with `sparta.Predictor`. `AutoModelForTokenClassification` opens the tagger "
            "too: a word's tag is that of its first piece."
        ]
    if description.subtasks == {SPANS}:
        use.append("It has no document head, so expect false alarms on unrelated news.")
    if run.record.teachers:
        made = f"trained to imitate {' and '.join(Path(n).name for n in run.record.teachers)}"
    elif not set(description.labels) <= CASE_LABELS:
        made = "fine-tuned to tag spans with labels of its own"
    elif run.record.sample or all(map(is_task_file, run.files("train"))):
        made = (
            f"fine-tuned for subtask {' and '.join(map(str, result['subtasks']))} of the CASE task"
        )
    else:
        heads = " and ".join(f"{task.name}s" for task in SUBTASKS if task in description.subtasks)
        made = f"fine-tuned to label {heads}"
    write_card(run, model, made, facts, use)
