"""Keeps the articles that a document classifier takes for protest news."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sparta.corpus.articles import Paths
from sparta.corpus.jobs import batched
from sparta.corpus.stages import Inputs, Shard, count_checked, document_of, open_stage
from sparta.errors import InputError
from sparta.progress import say


def filter_protests(
    inputs: Paths,
    *,
    out: str | Path,
    model: str | Path | Sequence[str | Path] | None = None,
    threshold: float = 0.5,
    force: bool = False,
    shard_size: int = 500,
) -> dict[str, Any]:
    """Keep articles whose `protest_probability` reaches `threshold`."""
    if not 0 <= threshold <= 1:
        raise InputError(f"--threshold {threshold} is not a probability. Give 0 to 1.")
    articles = Inputs(inputs)
    parts, total = batched(articles, shard_size), count_checked(articles)

    from sparta.inference.predictor import Predictor
    from sparta.training.runs import newest_run

    if not model:
        model = newest_run(1)
        say(f"Filtering with {model}, the newest run that classifies documents.")
    predictor = Predictor(model, force=force)
    predictor.require(1)
    weights = sorted(
        file for folder in predictor.folders for file in Path(folder).rglob("*.safetensors")
    )
    settings = {"threshold": threshold, "shard_size": shard_size}
    with open_stage(
        "filter", out, settings, articles.files + weights, total, spreads=True
    ) as stage:
        for index, part in stage.pending(parts):
            shard = Shard(read=len(part))
            predictions = predictor.predict(map(document_of, part))
            for article, document in zip(part, predictions, strict=True):
                probability = document.probability or 0.0
                article["protest_probability"] = round(probability, 4)
                if not document.sentences:
                    shard.drop(article, "no_text")
                elif probability < threshold:
                    shard.drop(article, "not_protest")
                else:
                    shard.articles.append(article)
            stage.write(index, shard)
    return stage.result
