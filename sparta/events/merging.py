"""Joining the events of different articles. A false merge is worse than a duplicate."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from msgspec import Struct, structs

from sparta.events.actors import Actors, actors_of
from sparta.events.event import SPAN_FIELDS, Event, distinct
from sparta.formats.overlap import text_key

# An event is compared with this many others of its day, place and form, so that time stays linear.
_MOST_RIVALS = 32
# Two newsrooms do not write a sentence of this many letters alike by chance.
_COPIED_SENTENCE = 100


class _Cluster(Struct, gc=False):
    reports: list[Event]
    actors: Actors

    def add(self, report: Event, actors: Actors) -> None:
        self.reports.append(report)
        self.actors = self.actors.completed_by(actors)


def merge_events(reports: Sequence[Event], originals: Mapping[int, int]) -> list[Event]:
    """Each report is an event as one article tells it, and they come in the articles' order.

    `originals` maps the position of an article that is a copy to that of its original.
    """
    clusters: list[_Cluster] = []
    rivals: defaultdict[Hashable, list[_Cluster]] = defaultdict(list)
    by_source: dict[Hashable, _Cluster] = {}
    turns: Counter[Hashable] = Counter()
    with_copies = set(originals.values())
    for report in reports:
        (account,) = report.accounts
        actors = actors_of(account.crowd, report.organizers, report.place or "")
        key, cluster, copied = _key(report), None, None
        source = originals.get(account.position, account.position)
        if key and source in with_copies:
            # A copy's second strike in a town is its original's second strike there.
            turns[key, account.position] += 1
            copied = key, source, turns[key, account.position]
            cluster = by_source.get(copied)
            if cluster and cluster.actors.agreement(actors) < 0:
                cluster = None
        is_exact = key and report.date_precision == "day" and report.geonameid
        if is_exact and not cluster:
            cluster = _match(report, actors, rivals[key][-_MOST_RIVALS:])
        if cluster:
            cluster.add(report, actors)
        else:
            clusters.append(cluster := _Cluster([report], actors))
            if is_exact:
                rivals[key].append(cluster)
        if copied:
            by_source.setdefault(copied, cluster)
    return list(_with_unique_ids(_merged(c.reports, originals) for c in clusters))


def _key(report: Event) -> Hashable:
    place = report.geonameid or text_key(report.place_text or "")
    return place and report.date and (report.date, report.date_precision, place, report.form)


def _match(report: Event, actors: Actors, rivals: Sequence[_Cluster]) -> _Cluster | None:
    position = report.accounts[0].position
    rivals = [c for c in rivals if c.reports[-1].accounts[0].position != position]
    agreements = [cluster.actors.agreement(actors) for cluster in rivals]
    if 1 in agreements:
        return rivals[agreements.index(1)]
    # Nameless protesters could be any of several, and a province sees many protests in a day.
    if agreements.count(0) == 1 and report.place_precision == "town":
        return rivals[agreements.index(0)]
    return None


def _merged(reports: list[Event], originals: Mapping[int, int]) -> Event:
    if len(reports) == 1:
        return reports[0]
    best = max(reports, key=lambda report: report.confidence or 0)
    sized = [report for report in reports if report.size is not None]
    sized = [report for report in sized if report.accounts[0].has_figure] or sized
    size_texts = distinct(report.size_text or "" for report in sized or reports)
    return structs.replace(
        best,
        event=reports[0].event,
        end_date=max(filter(None, (report.end_date for report in reports)), default=None),
        size=min((report.size or 0 for report in sized), default=None),
        size_high=max((report.size_high or report.size or 0 for report in sized), default=None),
        size_text="; ".join(size_texts) or None,
        articles=tuple(report.articles[0] for report in reports),
        sources=_sources(reports, originals),
        accounts=tuple(report.accounts[0] for report in reports),
        **{
            name: distinct(chain.from_iterable(getattr(report, name) for report in reports))
            for name in SPAN_FIELDS
        },
    )


def _sources(reports: list[Event], originals: Mapping[int, int]) -> int:
    """A paper that cut a wire story short still shares its sentence about the event."""
    seen: set[int | str] = set()
    count = 0
    for report in reports:
        position, sentence = report.accounts[0].position, text_key(report.evidence or "")
        marks: set[int | str] = {originals.get(position, position)}
        if len(sentence) >= _COPIED_SENTENCE:
            marks.add(sentence)
        count += seen.isdisjoint(marks)
        seen |= marks
    return count


def _with_unique_ids(events: Iterable[Event]) -> Iterator[Event]:
    """Ids repeat where an article is given twice."""
    seen: Counter[str] = Counter()
    for event in events:
        seen[event.event] += 1
        repeat = seen[event.event]
        yield event if repeat == 1 else structs.replace(event, event=f"{event.event}-{repeat}")
