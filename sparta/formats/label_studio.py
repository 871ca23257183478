"""Label Studio's tasks, as rows of text and spans and back."""

from collections.abc import Callable
from typing import Any

from sparta.formats.columns import Columns
from sparta.formats.json_lines import Object

SEVERAL = "tasks with several annotations, of which the ground truth or else the newest was read"
NOT_SPANS = "answers that are no spans, such as choices and relations, which were left out"
TOKENIZATION = "tokenization"


def is_task(row: Object) -> bool:
    return isinstance(row.get("data"), dict) and "text" not in row


def annotations_of(task: Object) -> list[Object]:
    """Older versions call them completions."""
    return task.get("annotations") or task.get("completions") or []


def row_of_task(task: Object, is_reviewed: bool, note: Callable[[str], None]) -> Object | None:
    """Its data with `text` and `spans`. In a reviewed file, a task nobody finished gives None."""
    answers = [one for one in annotations_of(task) if not one.get("was_cancelled")]
    if is_reviewed and not answers:
        return None
    if len(answers) > 1:
        note(SEVERAL)
    answers.sort(key=lambda one: (bool(one.get("ground_truth")), str(one.get("updated_at") or "")))
    # An export may give only the ids of a task's predictions.
    answers = answers or [one for one in task.get("predictions") or () if isinstance(one, dict)]
    results = answers[-1].get("result") or [] if answers else []
    data, spans = dict(task["data"]), []
    for result in results:
        value = result.get("value") or {}
        if "labels" in value and "start" in value:
            spans.append(value | {"score": result.get("score")})
        else:
            note(NOT_SPANS)
    text = data.pop(_text_key(data, [result.get("to_name") for result in results]))
    about = task.get("meta") if isinstance(task.get("meta"), dict) else {}
    row = {"id": task.get("id"), **(about or {}), **data, "text": text}
    return row | {"spans": spans} if answers else row


def _text_key(data: Object, targets: list[Any]) -> str:
    texts = [key for key, value in data.items() if isinstance(value, str)]
    for found in (
        [key for key in texts if key in targets],
        Columns().text_candidates(texts),
        texts,
    ):
        if len(found) == 1:
            return found[0]
    raise ValueError(f'its data has {list(data)}, and it needs one string named "text".')


def task_of_row(row: Object, is_predicted: bool) -> Object:
    """For the labelling set-up of Label Studio's own template for named entities."""
    data = {key: value for key, value in row.items() if key not in ("spans", TOKENIZATION)}
    task: Object = {"data": data}
    if TOKENIZATION in row:
        task["meta"] = {TOKENIZATION: row[TOKENIZATION]}
    if "spans" in row:
        result = [_result(number, span) for number, span in enumerate(row["spans"], 1)]
        task["predictions" if is_predicted else "annotations"] = [{"result": result}]
    return task


def _result(number: int, span: Object) -> Object:
    value = {name: span[name] for name in ("start", "end", "text")} | {"labels": [span["label"]]}
    result = {"id": f"span{number}", "from_name": "label", "to_name": "text", "type": "labels"}
    return result | {"value": value} | ({"score": span["score"]} if "score" in span else {})
