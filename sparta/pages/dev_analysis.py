"""Scores, confusion matrices and errors from a run's dev predictions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sparta.document import Document, Sentence
from sparta.evaluation.scoring import macro_scores, span_scores
from sparta.extraction.rows import in_reading_order
from sparta.extraction.tables import as_text
from sparta.pages.span_errors import runs, span_errors

Row = dict[str, Any]
_CLASSES = ("no protest", "protest")
_NO_SPAN = "no span"
_DOCUMENT_WORDS = 400


class DevAnalysis:
    """`levels` has spans, sentences and documents, where the dev set and the model both do."""

    def __init__(self, documents: Sequence[Row]) -> None:
        self.passages: list[Row] = []
        self.errors: list[Row] = []
        self.labels: list[str] = []
        whole, sentences = [], []
        for number, document in enumerate(documents, 1):
            id = document.get("id")
            where = f"document {number if id is None else as_text(id)}"
            known = {"language": document.get("lang") or "unknown"}
            words = [word for sentence in document["sentences"] for word in sentence["words"]]
            whole.append(document | known | {"where": where, "words": words})
            sentences += [
                sentence | known | {"where": f"{where}, sentence {index}"}
                for index, sentence in enumerate(document["sentences"])
            ]
        self.levels: list[Row] = []
        if tagged := _having(sentences, "tags"):
            self.levels.append(self._spans(tagged))
        for unit, rows in (("sentence", sentences), ("document", whole)):
            if labelled := _having(rows, "label"):
                self.levels.append(self._classes(unit, labelled))

    def _spans(self, sentences: list[Row]) -> Row:
        pairs: Counter[tuple[str, str]] = Counter()
        for sentence in sentences:
            gold, predicted = sentence["tags"], sentence["predicted_tags"]
            pairs.update(zip(_word_labels(gold), _word_labels(predicted), strict=True))
            if errors := list(span_errors(gold, predicted)):
                passage = self._passage(sentence, gold=runs(gold), predicted=runs(predicted))
                for error in errors:
                    labels = list(dict.fromkeys(run[0] for run in error.gold + error.predicted))
                    self.errors.append(error._asdict() | {"passage": passage, "labels": labels})
        self.labels = in_reading_order({label for pair in pairs for label in pair} - {_NO_SPAN})
        scores = _span_scores(sentences)
        scores["labels"] = {label: scores["labels"][label] for label in self.labels}
        return {
            "name": "spans",
            "measure": "span F1",
            "unit": "words",
            "scores": scores,
            "languages": _by_language(sentences, _span_scores),
            "confusion": _matrix(pairs, [*self.labels, _NO_SPAN]),
        }

    def _classes(self, unit: str, rows: list[Row]) -> Row:
        # With spans on the page, their errors are the ones listed.
        for row in rows if not self.labels else ():
            if row["label"] != row["predicted_label"]:
                words = row["words"]
                if len(words) > _DOCUMENT_WORDS:
                    words = [*words[:_DOCUMENT_WORDS], f"… ({len(words):,} words in all)"]
                error = {"kind": "missed" if row["label"] else "spurious", "labels": [unit]}
                passage = self._passage(row | {"words": words})
                self.errors.append(error | {"gold": [], "predicted": [], "passage": passage})
        scores = _class_scores(rows)
        scores["labels"] = {_CLASSES[int(k)]: value for k, value in scores["labels"].items()}
        pairs = Counter((_CLASSES[row["label"]], _CLASSES[row["predicted_label"]]) for row in rows)
        return {
            "name": f"{unit}s",
            "measure": f"{unit} macro F1",
            "unit": f"{unit}s",
            "scores": scores,
            "languages": _by_language(rows, _class_scores),
            "confusion": _matrix(pairs, _CLASSES[::-1]),
        }

    def _passage(self, row: Row, **spans: Any) -> int:
        self.passages.append({key: row[key] for key in ("where", "language", "words")} | spans)
        return len(self.passages) - 1


def _having(rows: list[Row], key: str) -> list[Row]:
    return [row for row in rows if None not in (row.get(key), row.get(f"predicted_{key}"))]


def _word_labels(tags: Iterable[str]) -> list[str]:
    return [tag[2:] or _NO_SPAN for tag in tags]


def _span_scores(sentences: list[Row]) -> Row:
    gold, predicted = (
        [Document(tuple(Sentence(tuple(s["words"]), tuple(s[key])) for s in sentences))]
        for key in ("tags", "predicted_tags")
    )
    return span_scores(gold, predicted)


def _class_scores(rows: list[Row]) -> Row:
    return macro_scores([row["label"] for row in rows], [row["predicted_label"] for row in rows])


def _by_language(rows: list[Row], score: Callable[[list[Row]], Row]) -> dict[str, Row]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["language"]].append(row)
    scores = {language: score(groups[language]) for language in sorted(groups)}
    return {
        language: found | {"support": sum(label["support"] for label in found["labels"].values())}
        for language, found in scores.items()
    }


def _matrix(pairs: Counter[tuple[str, str]], labels: Sequence[str]) -> dict[str, list[int]]:
    return {gold: [pairs[gold, predicted] for predicted in labels] for gold in labels}
