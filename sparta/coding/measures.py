"""Precision, recall and the accuracy of each column, for the whole extraction."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypedDict

from sparta.coding.answers import Coding, Codings
from sparta.coding.details import CONFIRMED, DETAILS
from sparta.coding.intervals import NEITHER, RIGHT, WRONG, Observed, Tally, estimate
from sparta.coding.sample import SampledArticle, Stratum
from sparta.coding.workbook import KEEP, MERGE, REJECT


class Figure(TypedDict):
    value: float | None
    """A share from 0 to 1, or None if the answers do not give one."""
    low: float | None
    high: float | None
    articles: int
    """How many coded articles it rests on."""


class Measure(NamedTuple):
    tally: Callable[[SampledArticle, Coding], Tally | None]
    """None where the coder has not said enough."""
    with_events: Sequence[Tally] = (RIGHT, WRONG)
    without_events: Sequence[Tally] = ()
    """What an article can add, by whether the model found events in it."""


def _article_precision(article: SampledArticle, coding: Coding) -> Tally | None:
    return None if coding.is_protest is None else RIGHT if coding.is_protest else WRONG


def _article_recall(article: SampledArticle, coding: Coding) -> Tally | None:
    if coding.is_protest:
        return RIGHT if article.claims else WRONG
    return None if coding.is_protest is None else NEITHER


def _rows_by_decision(
    right: Sequence[str], wrong: Sequence[str], article: SampledArticle, coding: Coding
) -> Tally | None:
    """An event of three articles has three chances to be drawn, so each counts a third."""
    if len(coding.verdicts) < len(article.claims):
        return None
    rows = [(coding.verdicts[claim.key].decision, 1 / claim.reports) for claim in article.claims]
    return Tally(*(sum(share for d, share in rows if d in side) for side in (right, wrong)))


def _event_recall(article: SampledArticle, coding: Coding) -> Tally | None:
    if coding.is_protest is None or len(coding.verdicts) < len(article.claims):
        return None
    # An event that is merged with one of another article is still found in this one.
    own = {claim.event.event for claim in article.claims}
    kept = sum(verdict.decision == KEEP for verdict in coding.verdicts.values())
    merged = {v.same_as for v in coding.verdicts.values() if v.decision == MERGE}
    found = max(kept + len(merged - own - {None}), bool(merged))
    # To leave out a yes that has no event would flatter recall most where it is worst.
    return Tally(found, max(len(coding.added), coding.is_protest and not found))


def _detail_accuracy(detail: str, article: SampledArticle, coding: Coding) -> Tally | None:
    verdicts = [(coding.verdicts.get(c.key), 1 / c.reports) for c in article.claims]
    given = [(v.details[detail], share) for v, share in verdicts if v and detail in v.details]
    if not given and any(not v or v.decision == KEEP for v, _ in verdicts):
        return None
    return Tally(*(sum(s for v, s in given if (v == CONFIRMED) == side) for side in (True, False)))


MEASURES = {
    "article precision": Measure(_article_precision),
    "article recall": Measure(_article_recall, (RIGHT, NEITHER), (WRONG, NEITHER)),
    "event precision": Measure(partial(_rows_by_decision, [KEEP, MERGE], [REJECT])),
    "event recall": Measure(_event_recall, (RIGHT, WRONG), (WRONG, NEITHER)),
    "duplicate events": Measure(partial(_rows_by_decision, [MERGE], [KEEP])),
    **{f"{detail} accuracy": Measure(partial(_detail_accuracy, detail)) for detail in DETAILS},
}


def figure(
    measure: Measure,
    strata: Sequence[Stratum],
    articles: Mapping[int, SampledArticle],
    codings: Codings,
) -> Figure:
    observed, used = [], 0
    for stratum in strata:
        if possible := measure.with_events if stratum.has_events else measure.without_events:
            own = [
                (articles[n], c) for n, c in codings.items() if articles[n].stratum == stratum.name
            ]
            tallies, count = _tallies(measure, own)
            observed.append(Observed(stratum.size, tallies, possible))
            used += count
    value, low, high = estimate(observed) or (None, None, None)
    return Figure(value=value, low=low, high=high, articles=used)


def _tallies(
    measure: Measure, coded: Sequence[tuple[SampledArticle, dict[str, Coding]]]
) -> tuple[dict[Tally, float], int]:
    """How often each tally occurs in a stratum, and in how many articles."""
    rows, unfinished = [], 0
    for article, by_coder in coded:
        said = [(measure.tally(article, c), c.is_protest) for c in by_coder.values()]
        given = [(tally, is_protest) for tally, is_protest in said if tally is not None]
        rows.append(given)
        unfinished += not given and any(is_protest for _, is_protest in said)
    # A no is finished at once and a yes takes work, so unfinished articles are mostly good ones.
    # The noes are thinned to match, or half a workbook would make the model look worse.
    finished = sum(is_protest is True for given in rows for _, is_protest in given[:1])
    thinning = finished / (finished + unfinished) if unfinished else 1
    tallies: dict[Tally, float] = defaultdict(float)
    for given in rows:
        for tally, is_protest in given:
            tallies[tally] += (thinning if is_protest is False else 1) / len(given)
    return tallies, sum(map(bool, rows))
