"""A run's dev predictions, on disk and scored. No torch here."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sparta.document import Document, Sentence
from sparta.evaluation.scoring import macro_scores, span_scores
from sparta.storage import write_text


def write_dev_predictions(
    path: Path, gold: Sequence[Document], predicted: Sequence[Document]
) -> None:
    rows = (
        {
            "lang": ours.lang,
            "id": ours.id,
            "label": ours.label,
            "predicted_label": theirs.label,
            "sentences": [
                {
                    "words": sentence.words,
                    "tags": sentence.tags,
                    "predicted_tags": guess.tags,
                    "label": sentence.label,
                    "predicted_label": guess.label,
                }
                for sentence, guess in zip(ours.sentences, theirs.sentences, strict=True)
            ],
        }
        for ours, theirs in zip(gold, predicted, strict=True)
    )
    write_text(path, "".join(json.dumps(row) + "\n" for row in rows))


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


def scores_by_level(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, Any]:
    """Scores for each level that both sides label, the deciding level first."""
    pairs = list(zip(gold, predicted, strict=True))
    scores: dict[str, Any] = {}
    if tagged := [(g, p) for g, p in pairs if g.is_tagged and p.is_tagged]:
        scores["words"] = span_scores(*map(list, zip(*tagged, strict=True)))
    labels = {
        "documents": [(g.label, p.label) for g, p in pairs],
        "sentences": [
            (ours.label, theirs.label)
            for g, p in pairs
            for ours, theirs in zip(g.sentences, p.sentences, strict=True)
        ],
    }
    for level, both in labels.items():
        if known := [pair for pair in both if None not in pair]:
            scores[level] = macro_scores(*map(list, zip(*known, strict=True)))
    return scores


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
