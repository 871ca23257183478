"""A page of the scores and errors of some predictions, alone or beside a second system's."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sparta.document import Document
from sparta.errors import InputError
from sparta.highlighting import legend
from sparta.pages.analysis import Analysis, analyse
from sparta.pages.rendering import render, write_page
from sparta.training.dev_scores import Pair

Against = tuple[str, Sequence[Document], Mapping[str, Any] | None]
"""A second system's name, its predictions, and what `compare` says about the two."""


def write_errors_page(
    path: str | Path, pairs: Sequence[Pair], title: str, against: Against | None = None
) -> Path:
    """Replaces only an earlier page of errors. `title` names the system of `pairs`.

    As in the output of `evaluate`, that system is B and the one it is held against is A.
    """
    rows: list[Sequence[Document]] = list(pairs)
    names, test = [title], None
    if against:
        name, others, test = against
        if len(others) != len(pairs):
            raise InputError(
                f"There are {len(pairs):,} gold documents, but {name} has {len(others):,}."
            )
        rows = [(gold, other, own) for (gold, own), other in zip(pairs, others, strict=True)]
        names.insert(0, name)
    if not (analyses := analyse(rows)):
        raise InputError("The gold and the predictions have no kind of label in common.")
    html = render(
        "errors.html",
        verdict=_verdict(test, analyses) if test else None,
        **error_sections(analyses, names, len(rows)),
    )
    return write_page(Path(path), html, "errors", "a page of errors")


def error_sections(analyses: list[Analysis], names: list[str], documents: int) -> dict[str, Any]:
    """What `errors.html` needs, and so every template that extends it."""
    labels = {label for own in analyses if own.name == "spans" for label in own.by_label()}
    levels = {
        own.name: {"kinds": own.level.kinds, "passages": own.passages, "cases": own.cases}
        for own in analyses
    }
    data = {"labels": legend(labels), "systems": names, "levels": levels}
    return {"analyses": analyses, "documents": documents, "data": data}


def _verdict(test: Mapping[str, Any], analyses: list[Analysis]) -> str:
    """Told from the leader's side, so it holds whichever system `compare` was given first."""
    tested = next((a for a in analyses if a.subtask.number == test["subtask"]), analyses[0])
    first, second = (scores["f1"] for scores in tested.scores)
    sign = -1 if test["difference"] < 0 else 1
    low, high = sorted(sign * edge + 0.0 for edge in test["interval"])
    lead = f"{'AB'[second > first]} is ahead by {abs(test['difference']):.1f} {tested.measure}"
    return (
        f"{lead if test['difference'] else 'The two score the same'} (95% interval {low:.1f} to "
        f"{high:.1f}). The difference is {'' if test['significant'] else 'not '}significant in a "
        f"paired bootstrap over documents (p = {test['p_value']:.2g})."
    )
