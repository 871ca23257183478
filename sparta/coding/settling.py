"""Several coders' answers as one: where they agree, and what stays open."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from sparta.coding.agreement import Agreement, agreement
from sparta.coding.answers import Coding, Codings, Judgement
from sparta.coding.details import DETAILS, NOT_STATED, Details, plain
from sparta.coding.sample import SampledArticle
from sparta.coding.workbook import ADD, DECISION, KEEP, MERGE, PROTEST, SAME_AS

Answer = TypeVar("Answer")


class Dispute(NamedTuple):
    number: int
    article: Any
    event: str | None
    question: str
    answers: str
    outcome: str


@dataclass
class Settled:
    article: SampledArticle
    coding: Coding = field(default_factory=Coding)
    coders: dict[tuple[str | None, str], list[str]] = field(default_factory=dict)
    """Who gave each settled answer, by its event's key and its question."""
    disagreements: list[Dispute] = field(default_factory=list)

    def vote(self, key: str | None, question: str, answers: Mapping[str, Answer]) -> Answer | None:
        """The answer of more than half of those who gave one."""
        answers = {coder: answer for coder, answer in answers.items() if answer is not None}
        if not answers:
            return None
        ((best, votes),) = Counter(map(plain, answers.values())).most_common(1)
        backers = [coder for coder, answer in answers.items() if plain(answer) == best]
        winner = answers[backers[0]] if 2 * votes > len(answers) else None
        if winner is not None:
            self.coders[key, question] = backers
        if votes < len(answers):
            said = "; ".join(f"{coder}: {_worded(answer)}" for coder, answer in answers.items())
            outcome = "open" if winner is None else _worded(winner)
            about = self.article.number, self.article.id, key, question
            self.disagreements.append(Dispute(*about, said, outcome))
        return winner


def settle(article: SampledArticle, by_coder: Mapping[str, Coding]) -> Settled:
    settled = Settled(article)
    coding, vote = settled.coding, settled.vote
    coding.is_protest = vote(None, PROTEST, {name: c.is_protest for name, c in by_coder.items()})
    for key in (claim.key for claim in article.claims):
        said = {name: c.verdicts[key] for name, c in by_coder.items() if key in c.verdicts}
        decision = vote(key, DECISION, {name: verdict.decision for name, verdict in said.items()})
        if decision == MERGE:
            target = vote(key, SAME_AS, {name: verdict.same_as for name, verdict in said.items()})
            coding.verdicts[key] = Judgement(decision, {}, target)
        elif decision:
            details = {name: v.details for name, v in said.items() if decision == KEEP}
            coding.verdicts[key] = Judgement(decision, _settled_details(settled, key, details))
    readers = [name for name, c in by_coder.items() if c.is_protest is not None or c.added]
    for number, group in enumerate(_same_additions(by_coder), 1):
        key = f"added {number}"
        if vote(key, ADD, {name: name in group for name in readers}):
            settled.coders[added_key(len(coding.added)), "event"] = list(group)
            coding.added.append(_settled_details(settled, key, group))
    return settled


def added_key(index: int) -> str:
    return f"A{index + 1}"


def _settled_details(settled: Settled, key: str, said: Mapping[str, Details]) -> Details:
    votes = {d: settled.vote(key, d, {n: own.get(d) for n, own in said.items()}) for d in DETAILS}
    return {detail: value for detail, value in votes.items() if value is not None}


def _same_additions(by_coder: Mapping[str, Coding]) -> list[dict[str, Details]]:
    """Two coders add the same event unless they give it different days or places."""

    def conflict(one: Details, other: Details) -> bool:
        pairs = ((one.get(d, NOT_STATED), other.get(d, NOT_STATED)) for d in ("day", "place"))
        return any(NOT_STATED not in (a, b) and plain(a) != plain(b) for a, b in pairs)

    groups: list[dict[str, Details]] = []
    for name, coding in by_coder.items():
        for details in coding.added:
            free = (g for g in groups if name not in g)
            group = next((g for g in free if not any(conflict(details, d) for d in g.values())), {})
            groups += [] if group else [group]
            group[name] = details
    return groups


def _worded(answer: object) -> str:
    return ("yes" if answer else "no") if isinstance(answer, bool) else str(answer)


def agreements(codings: Codings) -> dict[str, Agreement]:
    """Alpha for each question that two coders answered."""
    units: dict[str, dict[Hashable, list[Hashable]]] = defaultdict(lambda: defaultdict(list))
    for number, by_coder in codings.items():
        for coding in by_coder.values():
            for question, unit, answer in _answers(coding):
                units[question][number, unit].append(plain(answer))
    found = {name: agreement(units[name].values()) for name in ("article", "event", *DETAILS)}
    return {name: result for name, result in found.items() if result["units"]}


def _answers(coding: Coding) -> Iterator[tuple[str, str | None, Hashable]]:
    if coding.is_protest is not None:
        yield "article", None, coding.is_protest
    for key, verdict in coding.verdicts.items():
        yield "event", key, verdict.decision
        yield from ((detail, key, value) for detail, value in verdict.details.items())
