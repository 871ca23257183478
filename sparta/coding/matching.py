"""A blind coder's events, set against the model's."""

from collections.abc import Sequence

from sparta.coding.answers import Coding, Judgement
from sparta.coding.details import NOT_STATED, Details, PlaceMatching, agrees, judged
from sparta.coding.sample import Claim
from sparta.coding.workbook import KEEP, REJECT

# The day or the place makes a match. The size and the form only choose between matches.
_WEIGHTS = {"day": 3, "place": 4, "size": 1, "form": 1}
_ENOUGH = 3


def matched(claims: Sequence[Claim], described: list[Details], how: PlaceMatching) -> Coding:
    """As a coder who saw the model's events would have answered."""
    from scipy.optimize import linear_sum_assignment

    pairs: dict[int, int] = {}
    if claims and described:
        scores = [[_likeness(claim, details, how) for details in described] for claim in claims]
        best = zip(*linear_sum_assignment(scores, maximize=True), strict=True)
        # An article's only event is the coder's only event, however wrong its details are.
        is_only = len(claims) == len(described) == 1
        pairs = {i: j for i, j in best if is_only or _may_match(scores[i][j], described[j])}
    verdicts = {
        claim.key: Judgement(KEEP, judged(claim, described[pairs[i]], how))
        if i in pairs
        else Judgement(REJECT, {})
        for i, claim in enumerate(claims)
    }
    return Coding(True, verdicts, [d for j, d in enumerate(described) if j not in pairs.values()])


def _likeness(claim: Claim, details: Details, how: PlaceMatching) -> float:
    return sum(
        0.1 if value == NOT_STATED else _WEIGHTS[detail]
        for detail, value in details.items()
        if agrees(claim.event, detail, value, how)
    )


def _may_match(score: float, details: Details) -> bool:
    """An event with no day and no place has nothing to tell it from any other."""
    return score >= _ENOUGH or all(
        details.get(d, NOT_STATED) == NOT_STATED for d in ("day", "place")
    )
