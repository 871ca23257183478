"""The rows of a filled workbook as answers. What cannot be read is unanswered, and is reported."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import TypeVar

from sparta.coding.answers import Coding, Judgement, Remark
from sparta.coding.details import (
    CONFIRMED,
    DETAILS,
    Details,
    PlaceMatching,
    agrees,
    judged,
    parsed,
    shown,
)
from sparta.coding.filled import FilledRow, FilledWorkbook
from sparta.coding.matching import matched
from sparta.coding.sample import Claim, SampledArticle
from sparta.coding.workbook import ADD, DECISION, KEEP, MERGE, NOTE, PROTEST, REJECT, SAME_AS, YOURS
from sparta.errors import InputError
from sparta.formats.days import order_shown

Answer = TypeVar("Answer")
_YES_OR_NO = dict.fromkeys(("yes", "y", "true", "1", "sí", "si", "sim"), True)
_YES_OR_NO |= dict.fromkeys(("no", "n", "false", "0", "não", "nao"), False)
_DECISIONS = {word: word for word in (KEEP, REJECT, MERGE, ADD)}
_ANSWERS = (PROTEST, DECISION, *YOURS.values(), SAME_AS, NOTE)


class AnswerReader:
    def __init__(self, workbook: FilledWorkbook, gazetteer: str | None = None) -> None:
        self._places = PlaceMatching(workbook.copy.is_blind, gazetteer)
        self.workbook = workbook
        self.problems: list[Remark] = []
        self.notes: list[Remark] = []
        self._articles = {str(article.number): article for article in workbook.copy.articles}
        self._claims = {c.key: (a, c) for a in workbook.copy.articles for c in a.claims}
        # 25/04/2024 shows how the same coder means 03/04/2024.
        orders = {order_shown(row.cells.get(YOURS["day"], "")) for row in workbook.rows} - {None}
        self._day_first = orders.pop() if len(orders) == 1 else None

    def codings(self) -> dict[int, Coding]:
        """By the article's number, for those that have an answer."""
        rows = defaultdict(list)
        for row in self.workbook.rows:
            number, key = row.cells.get("article", ""), row.cells.get("kind", "").upper()
            if key in self._claims and self._claims[key][0] is not self._articles.get(number):
                raise InputError(
                    f"{self.workbook.path}, row {row.line}: {key} belongs to article "
                    f"{self._claims[key][0].number}, not {number!r}. Were only some columns "
                    "sorted? Undo that, or go back to an earlier copy."
                )
            if number in self._articles:
                rows[number].append(row)
            elif any(name in row.cells for name in _ANSWERS):
                self._report(row, "it has answers, but not the number of one of the articles.")
        codings = {int(n): self._coding(self._articles[n], own) for n, own in rows.items()}
        return {number: coding for number, coding in codings.items() if coding != Coding()}

    def _coding(self, article: SampledArticle, rows: list[FilledRow]) -> Coding:
        answers = [(row, self._choice(row, PROTEST, _YES_OR_NO)) for row in rows]
        coding, by_claim = Coding(self._only(answers)), defaultdict(list)
        for row in rows:
            if note := row.cells.get(NOTE):
                self.notes.append(Remark(str(self.workbook.path), row.line, article.id, note))
            if (key := row.cells.get("kind", "").upper()) in self._claims:
                by_claim[key].append((row, self._verdict(row, *self._claims[key])))
            elif (details := self._added(row, article)) is not None:
                coding.added.append(details)
        coding.verdicts = {k: v for k, found in by_claim.items() if (v := self._only(found))}
        # Sorting the rows must change nothing.
        coding.added.sort(key=lambda details: [str(details.get(name)) for name in DETAILS])
        return self._completed(coding, article, rows)

    def _completed(self, coding: Coding, article: SampledArticle, rows: list[FilledRow]) -> Coding:
        row = next((row for row in rows if row.cells.get("kind") == "question"), rows[0])
        has_event = coding.added or any(v.decision != REJECT for v in coding.verdicts.values())
        if coding.is_protest is False:
            if not has_event:
                return Coding(False, {claim.key: Judgement(REJECT, {}) for claim in article.claims})
            self._report(row, "the answer is no, yet an event is kept or added. Change one.")
            return Coding()
        if coding.is_protest is None:
            if (coding.verdicts or coding.added) and PROTEST not in row.cells:
                self._report(row, f"its events have answers, but {PROTEST} has none.")
        elif self.workbook.copy.is_blind and coding.added:
            return matched(article.claims, coding.added, self._places)
        elif open_keys := [c.key for c in article.claims if c.key not in coding.verdicts]:
            events = "its events" if self.workbook.copy.is_blind else ", ".join(open_keys)
            self._report(row, f"the answer is yes, but there is none for {events}.")
        elif not has_event:
            self._report(row, "the answer is yes, with no event. One missed event is counted.")
        return Coding() if self.workbook.copy.is_blind and coding.is_protest is None else coding

    def _verdict(self, row: FilledRow, article: SampledArticle, claim: Claim) -> Judgement | None:
        self._notice_edits(row, claim)
        decision, details = self._choice(row, DECISION, _DECISIONS), self._details(row, article)
        if decision == ADD:
            self._report(row, f"{claim.key} is the model's event. Choose keep, reject or merge.")
        elif decision == MERGE:
            return Judgement(MERGE, {}, self._merged_with(row, article, claim))
        elif decision:
            if SAME_AS in row.cells:
                self._report(row, f"{SAME_AS} is filled in, but the decision is not merge.")
            return Judgement(
                decision, judged(claim, details, self._places) if decision == KEEP else {}
            )
        elif (details or SAME_AS in row.cells) and DECISION not in row.cells:
            self._report(row, f"{claim.key} has answers, but no decision.")
        return None

    def _merged_with(self, row: FilledRow, article: SampledArticle, claim: Claim) -> str | None:
        """A key of this workbook, an id from events.csv, or else the article's one other event."""
        others = [other.key for other in article.claims if other is not claim]
        typed = row.cells.get(SAME_AS, others[0] if len(others) == 1 else "")
        known = self._claims.get(typed.upper())
        if (target := known[1].event.event if known else typed) not in ("", claim.event.event):
            return target
        self._report(row, f"{claim.key} is to be merged, but {SAME_AS} names no other event.")
        return None

    def _added(self, row: FilledRow, article: SampledArticle) -> Details | None:
        decision = self._choice(row, DECISION, _DECISIONS)
        if decision not in (None, ADD):
            self._report(row, f"{decision} stands on a row that is none of the model's events.")
            return None
        details = self._details(row, article)
        if CONFIRMED in details.values():
            self._report(row, f"{CONFIRMED} stands on a row that is none of the model's events.")
            details = {name: value for name, value in details.items() if value != CONFIRMED}
        return details if decision or details else None

    def _details(self, row: FilledRow, article: SampledArticle) -> Details:
        details = {}
        for detail, column in YOURS.items():
            if column not in row.cells:
                continue
            try:
                value = parsed(detail, row.cells[column], self._day_first)
                # A spreadsheet gives "7 May" the present year. A day's grace is for time zones.
                published = article.published or date.max
                if isinstance(value, date) and value - published > timedelta(1):
                    raise ValueError(f"is after the article's own day, {published}.")
                details[detail] = value
            except ValueError as cause:
                self._report(row, f"{row.cells[column]!r:.60} under {column} {cause}")
        return details

    def _notice_edits(self, row: FilledRow, claim: Claim) -> None:
        """A spreadsheet may respell the model's day or size, and that is no edit."""
        for detail in (d for d in DETAILS if d in row.cells and YOURS[d] not in row.cells):
            text, original = row.cells[detail], " ".join(shown(claim.event, detail).split())
            is_same = text[:100] == original[:100]
            with suppress(ValueError):
                readings = (parsed(detail, text, order) for order in (True, False))
                is_same = is_same or any(
                    agrees(claim.event, detail, one, self._places) for one in readings
                )
            if not is_same:
                self._report(row, f"the model's {detail} was edited. Type under {YOURS[detail]}.")

    def _choice(self, row: FilledRow, column: str, choices: dict[str, Answer]) -> Answer | None:
        typed = row.cells.get(column)
        if typed and typed.casefold() not in choices:
            self._report(row, f"{typed!r:.60} is not in the list of {column}")
        return choices.get((typed or "").casefold())

    def _only(self, answers: Iterable[tuple[FilledRow, Answer | None]]) -> Answer | None:
        """The one answer of rows that answer the same question, as copied rows do."""
        given = [(row, answer) for row, answer in answers if answer is not None]
        for row, answer in given:
            if answer != given[0][1]:
                self._report(row, f"row {given[0][0].line} answers the same question differently.")
                return None
        return given[0][1] if given else None

    def _report(self, row: FilledRow, text: str) -> None:
        article = self._articles.get(row.cells.get("article", ""))
        text = text if text.endswith((".", "?")) else f"{text}."
        self.problems.append(
            Remark(str(self.workbook.path), row.line, article and article.id, text)
        )
