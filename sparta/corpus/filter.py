"""Keeps the articles that a document classifier, or their own label, marks as protest news."""

from collections.abc import Callable, Iterable
from pathlib import Path

from sparta.corpus.stages import Inputs, Shard, StageResult, count_checked, open_stage
from sparta.errors import InputError
from sparta.formats.json_lines import Object
from sparta.formats.shards import document_of
from sparta.models.picking import newest_run
from sparta.runtime.jobs import batched
from sparta.runtime.paths import Paths
from sparta.runtime.progress import say
from sparta.shared_task.layout import is_sample_file
from sparta.subtasks import DOCUMENTS

Classify = Callable[[list[Object]], Iterable[float]]


def filter_protests(
    inputs: Paths,
    *,
    out: str | Path,
    model: Paths = None,
    threshold: float = 0.5,
    by_label: bool = False,
    shard_size: int = 500,
) -> StageResult:
    """Keep the articles whose `protest_probability` reaches `threshold`."""
    if not 0 <= threshold <= 1:
        raise InputError(f"--threshold {threshold} is not a probability. Give 0 to 1.")
    if by_label and model:
        raise InputError("--by-label uses no model. Leave out one of --by-label and --model.")
    if by_label and threshold != 0.5:
        raise InputError("--threshold would have no effect with --by-label: a label is 0 or 1.")
    articles = Inputs(inputs)
    parts = batched(articles, shard_size)
    classify, weights = (_labels, []) if by_label else _classifier(model, articles)
    total = count_checked(articles, _label if by_label else bool)
    settings = {"threshold": threshold, "by_label": by_label, "shard_size": shard_size}
    files = articles.files + weights
    with open_stage("filter", out, settings, files, total, spreads=True) as stage:
        for index, part in stage.pending(parts):
            shard = Shard(read=len(part))
            for article, probability in zip(part, classify(part), strict=True):
                article["protest_probability"] = round(probability, 4)
                if probability < threshold:
                    shard.drop(article, "not_protest")
                else:
                    shard.articles.append(article)
            stage.write(index, shard)
    return stage.result


def _classifier(model: Paths, articles: Inputs) -> tuple[Classify, list[Path]]:
    """The model as a function, and its weights, which a resumed run must find unchanged."""
    from sparta.inference.predictor import Predictor

    if not model:
        model = newest_run(DOCUMENTS, for_sample=all(map(is_sample_file, articles.files)))
        say(f"Filtering with {model}, the newest run that classifies documents.")
    predictor = Predictor(model)
    predictor.require(DOCUMENTS)

    def classify(articles: list[Object]) -> Iterable[float]:
        documents = predictor.predict(map(document_of, articles))
        return (document.probability or 0.0 for document in documents)

    folders = (checkpoint.folder for checkpoint in predictor.checkpoints)
    weights = [file for folder in folders for file in sorted(folder.glob("*.safetensors"))]
    return classify, weights


def _labels(articles: list[Object]) -> Iterable[float]:
    return map(_label, articles)


def _label(article: Object) -> float:
    if article.get("label") not in (0, 1):
        raise InputError(
            f"Article {article['id']} has the label {article.get('label')!r}, not 0 or 1. "
            "Filter articles without labels with --model."
        )
    return float(article["label"])
