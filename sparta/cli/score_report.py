"""Scores as text for a terminal."""

from collections.abc import Mapping
from typing import Any

from sparta.runtime.text_tables import text_table
from sparta.subtasks import BY_NUMBER, EVENTS


def _cells(scores: Mapping[str, Any]) -> list[str]:
    return [f"{scores[measure]:.2f}" for measure in ("precision", "recall", "f1")]


def scores_table(heading: str, scores: Mapping[str, Mapping[str, Any]]) -> str:
    rows = [[name, *_cells(one)] for name, one in scores.items()]
    return text_table([[heading, "precision", "recall", "F1"], *rows])


def describe_score(result: Mapping[str, Any]) -> str:
    labels = result["labels"]
    rows = [["label", "precision", "recall", "F1", "support"]]
    rows += [[label, *_cells(scores), f"{scores['support']:,}"] for label, scores in labels.items()]
    rows.append(["all", *_cells(result), f"{sum(one['support'] for one in labels.values()):,}"])
    is_of_clusters = BY_NUMBER[result["subtask"]] is EVENTS
    table = (
        scores_table("measure", {**labels, "mean": result}) if is_of_clusters else text_table(rows)
    )
    low, high = result["interval"]
    unit = BY_NUMBER[result["subtask"]].unit.split()[-1]
    return (
        f"{table}\n\n"
        f"Subtask {result['subtask']}, {result['metric']}: {result['f1']:.2f} "
        f"(95% interval {low:.2f} to {high:.2f}, over {result['documents']:,} {unit})"
    )


def describe_comparison(result: Mapping[str, Any]) -> str:
    rows = [["system", "precision", "recall", "F1"]]
    rows += [[f"{name.upper()}: {result[name]['path']}", *_cells(result[name])] for name in "ab"]
    low, high = result["interval"]
    verdict = "The difference is not significant at the 5% level."
    if result["significant"]:
        verdict = f"{'B' if result['difference'] > 0 else 'A'} is better at the 5% level."
    if result["documents"] < 30:
        verdict += f" With only {result['documents']} documents, the interval is too narrow."
    return (
        f"{text_table(rows)}\n\nB - A: {result['difference']:+.2f} {result['metric']} "
        f"(95% interval {low:+.2f} to {high:+.2f}, p = {result['p_value']:.4f})\n{verdict}"
    )
