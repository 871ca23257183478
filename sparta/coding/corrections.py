"""The extraction's events with the settled answers applied, and a list of who changed what."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from sparta.coding.answers import Judgement, Remark
from sparta.coding.details import CONFIRMED, DETAILS, NOT_STATED, Details, plain, shown
from sparta.coding.editing import edited
from sparta.coding.settling import Dispute, Settled, added_key
from sparta.coding.workbook import DECISION, MERGE, REJECT
from sparta.events.event import SPAN_FIELDS, Account, Event
from sparta.extraction.folder import Extraction
from sparta.formats.table_writers import as_text


class Change(NamedTuple):
    event: str
    article: Any
    change: str
    before: str | None
    after: str | None
    coders: str


class _Ruling(NamedTuple):
    """A settled verdict, with the article that it was given on."""

    on: Settled
    key: str
    verdict: Judgement

    def by(self, question: str) -> list[str]:
        return self.on.coders[self.key, question]


class Corrections:
    def __init__(
        self, source: Extraction, settled: Sequence[Settled], gazetteer: str | None
    ) -> None:
        self._gazetteer = gazetteer
        self.events = {event.event: event for event in source.events}
        self.reviews: dict[str, str] = {}
        """By event: kept, corrected or added."""
        self.coders: dict[str, set[str]] = defaultdict(set)
        self.changes: list[Change] = []
        self.disagreements: list[Dispute] = []
        self.problems: list[Remark] = []
        self._source_ids = set(self.events)
        self._copy_of = {
            position: as_text(article.duplicate_of)
            for position, article in enumerate(source.articles())
            if article.duplicate_of is not None
        }
        rulings = defaultdict(list)
        for one in settled:
            for claim in one.article.claims:
                if verdict := one.coding.verdicts.get(claim.key):
                    rulings[claim.event.event].append(_Ruling(one, claim.key, verdict))
        for id, own in rulings.items():
            self._judge(id, own)
        merged_into: dict[str, str] = {}
        for id, own in rulings.items():
            for ruling in (r for r in own if r.verdict.decision == MERGE and r.verdict.same_as):
                self._merge(id, ruling, merged_into)
        for one in settled:
            for index, details in enumerate(one.coding.added):
                self._add(one, added_key(index), details)

    def _judge(self, id: str, rulings: list[_Ruling]) -> None:
        """A rejection speaks for its article and that article's copies, not for other sources."""
        event = self.events[id]
        kept = [ruling for ruling in rulings if ruling.verdict.decision != REJECT]
        vouched = {ruling.on.article.position for ruling in kept}
        for ruling in (r for r in rulings if r.verdict.decision == REJECT):
            article = ruling.on.article
            source = self._source(article.position, article.id)
            left = [
                account
                for account in event.accounts
                if account.position in vouched
                or (account.position != article.position and not self._copies(account, source))
            ]
            event = self._with_accounts(event, left)
            change = "article removed" if left else "rejected"
            self._log(id, ruling.on, change, ruling.by(DECISION), _described(event))
        if not event.accounts:
            del self.events[id]
            return
        for ruling in kept:
            self.reviews.setdefault(id, "kept")
            self.coders[id].update(ruling.by(DECISION))
        for detail in DETAILS:
            event = self._corrected(event, detail, [r for r in kept if detail in r.verdict.details])
        self.events[id] = event

    def _corrected(self, event: Event, detail: str, rulings: list[_Ruling]) -> Event:
        # One article's silence is no correction of what another one states.
        is_alone = len(event.accounts) == len(rulings) or event.sources == 1
        stating = [r for r in rulings if r.verdict.details[detail] != NOT_STATED]
        rulings = stating or (rulings if is_alone else [])
        values = [ruling.verdict.details[detail] for ruling in rulings]
        if set(values) <= {CONFIRMED}:
            return event
        first = rulings[0]
        if len(set(map(plain, values))) > 1:
            said = "; ".join(
                f"article {r.on.article.number}: {r.verdict.details[detail]}" for r in rulings
            )
            about = first.on.article.number, first.on.article.id, first.key, detail
            self.disagreements.append(Dispute(*about, said, "open"))
            return event
        after = self._edited(event, detail, first.verdict.details, first.on)
        coders = [coder for ruling in rulings for coder in ruling.by(detail)]
        self._log(event.event, first.on, detail, coders, shown(event, detail), shown(after, detail))
        return after

    def _merge(self, id: str, ruling: _Ruling, merged_into: dict[str, str]) -> None:
        target = ruling.verdict.same_as or ""
        while id in merged_into:
            id = merged_into[id]
        while target in merged_into:
            target = merged_into[target]
        if target not in self.events:
            fate = "was rejected" if target in self._source_ids else "is not an event"
            self._report(ruling.on, f"{ruling.key} was not merged: {target!r:.60} {fate}.")
        elif target != id:
            copy, event = self.events.pop(id), self.events[target]
            own = {account.position for account in event.accounts}
            accounts = [*event.accounts, *(a for a in copy.accounts if a.position not in own)]
            spans = {
                name: tuple(dict.fromkeys(getattr(event, name) + getattr(copy, name)))
                for name in SPAN_FIELDS
            }
            self.events[target] = self._with_accounts(replace(event, **spans), accounts)
            merged_into[id] = target
            self._log(id, ruling.on, "merged", ruling.by(DECISION), after=target)
            self._mark(target, ruling.by(DECISION))

    def _add(self, one: Settled, key: str, details: Details) -> None:
        article = one.article
        id = f"added-{article.position}-{key}"
        event = self._with_accounts(Event(id), [Account(article.id, article.position, (), {})])
        details = {"day": NOT_STATED} | details
        for detail in details:
            event = self._edited(event, detail, details, one)
        self.events[id] = event
        self._log(id, one, "added", one.coders[key, "event"], after=_described(event))
        self.reviews[id] = "added"

    def _edited(self, event: Event, detail: str, details: Details, one: Settled) -> Event:
        event = edited(event, detail, details[detail], one.article.published, self._gazetteer)
        if detail == "place" and event.place_text and not event.place:
            self._report(
                one, f"{event.place_text!r:.60} is not in the gazetteer, so it has no coordinates."
            )
        return event

    def _source(self, position: int, id: Any) -> str:
        return self._copy_of.get(position, as_text(id))

    def _copies(self, account: Account, source: str) -> bool:
        return self._source(account.position, account.article) == source

    def _with_accounts(self, event: Event, accounts: Sequence[Account]) -> Event:
        sources = len({self._source(account.position, account.article) for account in accounts})
        ids = tuple(account.article for account in accounts)
        return replace(event, accounts=tuple(accounts), articles=ids, sources=sources)

    def _log(
        self,
        id: str,
        one: Settled,
        change: str,
        coders: Iterable[str],
        before: str | None = None,
        after: str | None = None,
    ) -> None:
        names = sorted(set(coders))
        self.changes.append(Change(id, one.article.id, change, before, after, "; ".join(names)))
        self._mark(id, names)

    def _mark(self, id: str, coders: Iterable[str]) -> None:
        self.reviews[id] = "corrected"
        self.coders[id].update(coders)

    def _report(self, one: Settled, text: str) -> None:
        self.problems.append(Remark("", None, one.article.id, text))


def _described(event: Event) -> str:
    return "; ".join(f"{detail}: {shown(event, detail)}" for detail in DETAILS)
