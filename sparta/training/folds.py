"""K-fold training, which gives a language with 30 documents a dev score of its own."""

from pathlib import Path
from typing import Any

from sparta.progress import say
from sparta.storage import write_text
from sparta.training.dev_scores import read_dev_predictions, summarise
from sparta.training.runs import Run


def pool_folds(run: Run, results: list[dict[str, Any]]) -> dict[str, Any]:
    parts = (Path(result["run"], "dev-predictions.jsonl") for result in results)
    pooled = run.folder / "dev-predictions.jsonl"
    write_text(pooled, "".join(path.read_text(encoding="utf-8") for path in parts))
    run.finish(
        summarise(*read_dev_predictions(pooled))
        | {
            "runs": [result["run"] for result in results],
            "dev_f1_by_fold": [result["dev_f1"] for result in results],
            "seconds": round(sum(result["seconds"] for result in results), 1),
            "predicts_only_o": any(result["predicts_only_o"] for result in results),
        }
        | {name: results[0][name] for name in ("subtasks", "labels", "sample")}
    )
    say(
        f"{run.folder} holds {len(results)} models, and plain `sparta predict` picks none of them. "
        "Name them with --model, or make them one with `sparta average`."
    )
    return run.result
