"""A run's dev predictions, on disk and scored. No torch here."""

from collections.abc import Sequence
from pathlib import Path

from sparta.document import Document, Sentence
from sparta.evaluation.counts import Scores
from sparta.evaluation.identity import gold_stamp
from sparta.formats.json_lines import Object, read_objects, write_objects
from sparta.subtasks import SUBTASKS, Subtask
from sparta.training.results import DevSummary

Pair = tuple[Document, Document]
"""A gold document and its prediction."""
_FILE = "dev-predictions.jsonl"


def write_dev_predictions(run: Path, pairs: Sequence[Pair]) -> None:
    rows = (
        {
            "lang": gold.lang,
            "id": gold.id,
            "label": gold.label,
            "predicted_label": predicted.label,
            "sentences": [
                {
                    "words": sentence.words,
                    "tags": sentence.tags,
                    "predicted_tags": guess.tags,
                    "label": sentence.label,
                    "predicted_label": guess.label,
                    "event": sentence.event,
                    "predicted_event": guess.event,
                }
                for sentence, guess in zip(gold.sentences, predicted.sentences, strict=True)
            ],
        }
        for gold, predicted in pairs
    )
    write_objects(run / _FILE, rows)


def read_dev_predictions(run: Path) -> list[Pair]:
    """Empty if the run has not stored any."""
    rows = read_objects(run / _FILE) if (run / _FILE).is_file() else ()
    return [(_document(row, ""), _document(row, "predicted_")) for _, row in rows]


def _document(row: Object, side: str) -> Document:
    sentences = tuple(
        Sentence(
            tuple(s["words"]),
            tuple(s.get(f"{side}tags") or ()) or None,
            s.get(f"{side}label"),
            event=s.get(f"{side}event"),
        )
        for s in row["sentences"]
    )
    return Document(sentences, row.get(f"{side}label"), row.get("id"), row.get("lang"))


def scores_by_subtask(pairs: Sequence[Pair]) -> dict[Subtask, Scores]:
    """For each subtask that both sides label. The first decides the best epoch."""
    gold, predicted = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    return {subtask: s for subtask in SUBTASKS if (s := subtask.scores(gold, predicted))}


def scores_by_language(subtask: Subtask, pairs: Sequence[Pair]) -> dict[str | None, Scores]:
    languages = dict.fromkeys(gold.lang for gold, _ in pairs)
    groups = {
        lang: zip(*(p for p in pairs if p[0].lang == lang), strict=True) for lang in languages
    }
    return {lang: s for lang, sides in groups.items() if (s := subtask.scores(*sides))}


def summarise(pairs: Sequence[Pair]) -> DevSummary:
    """The scores of a run's result: overall, by language and by subtask."""
    if not (scores := scores_by_subtask(pairs)):
        return {"dev_f1": None, "dev_documents": 0, "dev_f1_by_language": {}, "dev_scores": {}}
    main = next(iter(scores))
    by_language = scores_by_language(main, pairs)
    return {
        "dev_f1": scores[main]["f1"],
        "dev_documents": len(pairs),
        "dev_stamp": gold_stamp(gold for gold, _ in pairs if main.is_labelled(gold)),
        "dev_f1_by_language": {lang: found["f1"] for lang, found in by_language.items() if lang},
        "dev_scores": {f"{subtask.name}s": found for subtask, found in scores.items()},
    }
