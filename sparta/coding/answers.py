"""What coders said, once it has been read from their workbooks."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sparta.coding.details import Details


class Judgement(NamedTuple):
    """On one event of one article."""

    decision: str
    details: Details
    same_as: str | None = None
    """For a merge, the id of the other event."""


@dataclass
class Coding:
    """One coder's answers on one article. What was not answered is None, or is not there."""

    is_protest: bool | None = None
    verdicts: dict[str, Judgement] = field(default_factory=dict)
    """By the claim's key."""
    added: list[Details] = field(default_factory=list)


class Remark(NamedTuple):
    """A coder's note, or an answer that could not be used."""

    workbook: str
    line: int | None
    article: object
    text: str


Codings = dict[int, dict[str, Coding]]
"""By the article's number, then by coder."""
