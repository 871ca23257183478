"""A run's model card."""

from collections.abc import Sequence
from pathlib import Path

from sparta.models.runs import Run
from sparta.runtime.storage import write_text


def write_card(run: Run, model: Path, made: str, facts: Sequence[str], use: Sequence[str]) -> None:
    """Write it beside the run and into the model's folder. `made` follows the encoder's name."""
    settings, start = run.record.settings, Path(run.record.settings["model"])
    start = Path(start.name) if start.is_absolute() else start  # A card may be published.
    facts = [
        *facts,
        f"Learning rate {settings['learning_rate']:.3g}, batch size {settings['batch_size']}, "
        f"seed {settings['seed']}. The run's `run.json` has the other settings.",
        *(
            f"Data: `{Path(f.path).name}`, SHA-256 `{f.sha256}`"
            for f in run.record.data.get("train", ())
        ),
    ]
    sample = ["It learnt from a small, fictional, model-labelled sample: a demonstration."]
    parts = [
        f"# {run.folder.name}",
        f"`{start}` {made}, with sparta {run.record.versions['sparta']}.",
        "\n".join(f"- {fact}" for fact in facts),
        "## Use and limits",
        *use,
        *sample * run.record.sample,
    ]
    for folder in (run.folder, model):
        write_text(folder / "README.md", "\n\n".join(parts) + "\n")
