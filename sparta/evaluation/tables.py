"""Scores as text for a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any


def table(rows: Sequence[Sequence[str]]) -> str:
    """Names on the left and figures aligned on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    )


def _cells(scores: Mapping[str, Any]) -> list[str]:
    return [f"{scores[measure]:.2f}" for measure in ("precision", "recall", "f1")]


def describe_score(result: Mapping[str, Any]) -> str:
    labels = result["labels"]
    rows = [["label", "precision", "recall", "F1", "support"]]
    rows += [[label, *_cells(scores), f"{scores['support']:,}"] for label, scores in labels.items()]
    rows.append(["all", *_cells(result), f"{sum(one['support'] for one in labels.values()):,}"])
    low, high = result["interval"]
    unit = "sentences" if result["subtask"] == 2 else "documents"
    return (
        f"{table(rows)}\n\nSubtask {result['subtask']}, {result['metric']}: {result['f1']:.2f} "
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
        f"{table(rows)}\n\nB - A: {result['difference']:+.2f} {result['metric']} "
        f"(95% interval {low:+.2f} to {high:+.2f}, p = {result['p_value']:.4f})\n{verdict}"
    )
