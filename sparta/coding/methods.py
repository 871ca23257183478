"""The figures as a table and as a paragraph for a paper."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypedDict

from sparta.coding.agreement import Agreement
from sparta.coding.details import DETAILS
from sparta.coding.measures import Figure
from sparta.coding.sample import SampleDesign
from sparta.runtime.text_tables import text_table

_QUESTIONS = {"article": "whether an article reports a protest", "event": "the decision on events"}


class CodedStratum(TypedDict):
    stratum: str
    articles: int
    drawn: int
    coded: int


def figures_table(figures: Mapping[str, Figure], markdown: bool = False) -> str:
    rows = [["measure", "%", "95% interval", "articles"]]
    for name, figure in figures.items():
        value = "-" if figure["value"] is None else f"{100 * figure['value']:.1f}"
        rows.append([name, value, _interval(figure, 100, 1), str(figure["articles"])])
    return text_table(rows, markdown=markdown)


def agreement_table(agreement: Mapping[str, Agreement], markdown: bool = False) -> str:
    rows = [["agreement on", "alpha", "95% interval", "units"]]
    for name, one in agreement.items():
        alpha = "-" if one["alpha"] is None else f"{one['alpha']:.2f}"
        rows.append([name, alpha, _interval(one, 1, 2), str(one["units"])])
    return text_table(rows, markdown=markdown)


def methods_page(
    design: SampleDesign,
    strata: Sequence[CodedStratum],
    blind: Sequence[bool],
    has_final: bool,
    figures: Mapping[str, Figure],
    agreement: Mapping[str, Agreement],
) -> str:
    """`blind` has one entry for each coder."""
    sentences = [
        *_design_sentences(design, strata, blind, has_final),
        *_figure_sentences(figures),
        *_agreement_sentences(agreement),
    ]
    counts = [["stratum", "articles", "drawn", "coded"]]
    counts += [[s["stratum"], *map(str, (s["articles"], s["drawn"], s["coded"]))] for s in strata]
    tables = [figures_table(figures, True), text_table(counts, markdown=True)]
    tables += [agreement_table(agreement, True)] if agreement else []
    return "\n\n".join(["# Validation", " ".join(sentences), *tables]) + "\n"


def _design_sentences(
    design: SampleDesign, strata: Sequence[CodedStratum], blind: Sequence[bool], has_final: bool
) -> Iterable[str]:
    models = _listed([Path(model).name for model in design.models])
    yield (
        f"We used sparta {design.made_with} with the model{'s' * (len(design.models) > 1)} "
        f"{models} to extract {design.events:,} protest events from "
        f"{sum(s['articles'] for s in strata):,} articles."
    )
    if design.unreadable:
        yield f"A further {design.unreadable:,} could not be read, and are left out."
    drawn, coded = sum(s["drawn"] for s in strata), sum(s["coded"] for s in strata)
    found = sum(stratum.drawn for stratum in design.strata if stratum.has_events)
    yield (
        f"We drew a stratified random sample of {drawn:,} articles (seed {design.seed}): {found:,} "
        f"in which the model had found an event, and {drawn - found:,} in which it had not."
    )
    sight = "without seeing" if all(blind) else "with sight of"
    sight = f"{sum(blind)} of them without seeing" if any(blind) and not all(blind) else sight
    who = "One coder" if len(blind) == 1 else f"A team of {len(blind)} coders"
    yield f"{who} judged {'all' if coded == drawn else coded} of them, {sight} the model's answers."
    if has_final:
        yield "A final coding replaced theirs for the articles that it covered."
    yield (
        "Estimates are weighted for the sampling and describe the table before any correction. "
        "Their 95% intervals come from a stratified finite-population Bayesian bootstrap of "
        "articles, with Jeffreys' prior."
    )


def _figure_sentences(figures: Mapping[str, Figure]) -> Iterable[str]:
    known = {
        name: f"{100 * value:.1f}% ({_interval(figure, 100, 1)})"
        for name, figure in figures.items()
        if (value := figure["value"]) is not None
    }
    for unit in ("article", "event"):
        names = [name for name in ("precision", "recall") if f"{unit} {name}" in known]
        if names:
            yield f"For {unit}s, {_listed([f'{n} was ' + known[f'{unit} {n}'] for n in names])}."
    if "duplicate events" in known:
        yield f"Of the real events, {known['duplicate events']} were marked as duplicates."
    if details := [detail for detail in DETAILS if f"{detail} accuracy" in known]:
        listed = _listed([f"{known[f'{detail} accuracy']} for the {detail}" for detail in details])
        yield f"Among correctly found events, accuracy was {listed}."
    if unknown := [name for name in figures if name not in known]:
        yield f"The answers gave no estimate of {_listed(unknown, 'or')}."


def _agreement_sentences(agreement: Mapping[str, Agreement]) -> Iterable[str]:
    alphas = [
        f"{one['alpha']:.2f} for {_QUESTIONS.get(name, f'the {name}')} (n = {one['units']:,})"
        for name, one in agreement.items()
        if one["alpha"] is not None
    ]
    if alphas:
        yield f"Krippendorff's alpha between the coders was {_listed(alphas)}."
    else:
        yield "Agreement between coders was not measured."


def _interval(ends: Figure | Agreement, scale: int, digits: int) -> str:
    low, high = ends["low"], ends["high"]
    if low is None or high is None:
        return "-"
    return f"{scale * low:.{digits}f} to {scale * high:.{digits}f}"


def _listed(items: Sequence[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, (", ".join(items[:-1]), items[-1])))
