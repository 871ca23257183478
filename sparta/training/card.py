"""A fine-tuned model's card."""

from pathlib import Path

from sparta.models.description import Description
from sparta.training.runs import Run


def model_card(run: Run, description: Description, result: dict) -> str:
    settings, files = run.record["settings"], run.record["data"]["train"]
    start = Path(settings["model"])
    start = Path(start.name) if start.is_absolute() else start  # A card may be published.
    plain = description.tags and description.architecture == "windows"
    lines = [
        f"# {run.folder.name}",
        "",
        f"`{start}` fine-tuned with sparta {run.record['versions']['sparta']} for "
        f"subtask {' and '.join(map(str, sorted(description.subtasks)))} of the CASE shared task.",
        "",
        f"- Dev F1: {result['dev_f1']:.2f} after epoch {result['best_epoch']} of "
        f"{settings['epochs']}. The dev set chose that epoch, so the figure flatters a little.",
        f"- Trained on: {', '.join(f'{n} {unit}' for unit, n in result['trained_on'].items())}.",
        *([f"- Labels: {', '.join(description.labels)}."] if description.tags else []),
        f"- Loss {settings['loss']}, learning rate {settings['learning_rate']:.3g}, batch size "
        f"{settings['batch_size']}, seed {settings['seed']}. The run's `run.json` has the rest.",
        *(f"- Data: `{Path(f['path']).name}`, SHA-256 `{f['sha256']}`" for f in files),
        "",
        "## Use and limits",
        "",
        "Open it with `sparta.Predictor`. "
        + (
            "`AutoModelForTokenClassification` opens the tagger too: a word's tag is that of its "
            "first piece."
            if plain
            else "Its heads are in `heads.safetensors`, so transformers opens only its encoder."
        ),
    ]
    if description.trained_on_sample:
        lines += ["", "It learnt from a small, fictional, model-labelled sample: a demonstration."]
    if description.subtasks == {4}:
        lines += ["", "It has no document head, so expect false alarms on unrelated news."]
    return "\n".join(lines) + "\n"
