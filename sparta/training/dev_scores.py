"""Scores from the dev predictions that runs have stored."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sparta.document import Document, Sentence
from sparta.training.labelling import scores_by_level


def read_dev_predictions(path: Path) -> tuple[list[Document], list[Document]]:
    """The gold documents and the predicted ones."""
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    return [_document(row, "") for row in rows], [_document(row, "predicted_") for row in rows]


def _document(row: dict[str, Any], side: str) -> Document:
    sentences = tuple(
        Sentence(tuple(s["words"]), s[f"{side}tags"] and tuple(s[f"{side}tags"]), s[f"{side}label"])
        for s in row["sentences"]
    )
    return Document(sentences, row[f"{side}label"], row["id"], row["lang"])


def summarise(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, Any]:
    """The scores of a run's result: overall, by language and by level."""
    scores = scores_by_level(gold, predicted)
    main = next(iter(scores))
    by_language = {}
    for lang in dict.fromkeys(document.lang for document in gold if document.lang):
        pairs = [(g, p) for g, p in zip(gold, predicted, strict=True) if g.lang == lang]
        if found := scores_by_level(*zip(*pairs, strict=True)).get(main):
            by_language[lang] = found["f1"]
    return {
        "dev_f1": scores[main]["f1"],
        "dev_documents": len(gold),
        "dev_f1_by_language": by_language,
        "dev_scores": {{"words": "spans"}.get(level, level): s for level, s in scores.items()},
    }
