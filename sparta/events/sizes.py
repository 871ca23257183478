"""The size of the crowd, where a sentence states it."""

from collections.abc import Iterable
from dataclasses import dataclass

from sparta.events import size_words as words
from sparta.events.number_words import NUMBER_WORD, SCALES, value_of
from sparta.events.wording import Offsets, Wording, any_of, compiled, wording_of

_SCALE = any_of(" ".join(SCALES))
_NUMBER = (
    r"(?:\d{1,3}(?: \d\d\d(?= )){1,2}|\d[\d.,]*(?:k|m(?= people ))?"
    f"|(?:half a|medio|meio|a)(?= {_SCALE} )|{NUMBER_WORD}|{_SCALE})"
    rf"(?: {_SCALE}(?= )|(?<!\d) (?:(?:and|y|e) )?{NUMBER_WORD}(?= )){{0,7}}"
)
_FIGURE = f" (?:(?P<vague>{'|'.join(words.VAGUE)})|(?P<number>{_NUMBER}))(?= )"
_RANGE_WORD = " (?:to|and|or|-|y|e|a|o|ou) "
_FILLER = rf"(?:(?!{words.ENDS_A_NOUN_PHRASE} )[a-z]+ )"


_OF = r" (?:(?:of|de) (?:(?:the|its|their|l[oa]s|sus) (?:\w+ s )?(?:\d\S* )?)?)?"
_NOUN = (
    f"{_OF}{_FILLER}{{0,5}}?"
    f"(?:(?P<things>{words.THINGS}(?! {words.PEOPLE} ))"
    f"|(?P<bystanders>{words.BYSTANDERS})|{words.PEOPLE})(?= )"
)


@dataclass(frozen=True)
class CrowdSize:
    """`high` equals `low` for a single figure. `offsets` has the words of each figure."""

    low: int
    high: int
    is_number: bool
    offsets: tuple[Offsets, ...]


@dataclass(frozen=True)
class _Figure:
    start: int
    end: int
    low: int
    high: int
    is_number: bool


def crowd_size(
    text: str, start: int, end: int, lang: str | None = None, participants: Iterable[Offsets] = ()
) -> CrowdSize | None:
    """The first figure for those who took part, with any other estimates of the same crowd.

    `participants` are spans that count as people, whatever their words.
    """
    wording = wording_of(text, start, end, lang)
    marked = bytearray(len(wording.line) + 1)
    for span in participants:
        first, last = wording.in_line(*span)
        marked[first:last] = b"\1" * (last - first)
    crowd: list[_Figure] = []
    for figure in _figures(wording):
        if _is_crowd(wording, figure, marked, is_known=bool(crowd)) and (
            not crowd or _is_estimate(wording, figure) or _makes_exact(wording, figure, crowd[-1])
        ):
            crowd.append(figure)
    if not (crowd := [figure for figure in crowd if figure.is_number] or crowd):
        return None
    return CrowdSize(
        min(figure.low for figure in crowd),
        max(figure.high for figure in crowd),
        crowd[0].is_number,
        tuple(wording.in_text(figure.start, figure.end) for figure in crowd),
    )


def _figures(wording: Wording) -> list[_Figure]:
    figures: list[_Figure] = []
    for found in compiled(_FIGURE).finditer(wording.line):
        start, end = found.start() + 1, found.end()
        if found["vague"]:
            rule = next(r for r in words.VAGUE if compiled(f"(?:{r}) ").match(wording.line, start))
            value = words.VAGUE[rule]
        else:
            value = value_of(found["number"]) or 0
        if value < 2 or found[0].strip() in words.FALSE_FRIENDS[wording.lang]:
            continue
        figure = _Figure(start, end, value, value, not found["vague"])
        last = figures[-1] if figures else None
        if last and compiled(_RANGE_WORD).fullmatch(wording.line, last.end, start):
            # In "entre 10 e 15 mil", the scale belongs to both.
            scale = SCALES.get(found[0].split()[-1], 1)
            low = last.low * scale if last.low < scale and last.low * scale < value else last.low
            if low < value <= 20 * low and not _is_year(wording, last):
                figure = _Figure(figures.pop().start, end, low, value, figure.is_number)
        figures.append(figure)
    return figures


def _is_year(wording: Wording, figure: _Figure) -> bool:
    return bool(
        compiled(r"(?:19|20)\d\d").fullmatch(wording.line, figure.start, figure.end)
    ) and wording.follows(words.BEFORE_A_YEAR, figure.start, 30)


def _is_estimate(wording: Wording, figure: _Figure) -> bool:
    return wording.follows(words.ESTIMATE_BEFORE, figure.start) or wording.precedes(
        rf"(?:(?:de )?{words.PEOPLE} )?(?:[,(] )?{words.ESTIMATE_AFTER}", figure.end
    )


def _takes_part(wording: Wording, end: int, verbs: str = words.TAKE_PART) -> bool:
    """Whether the phrase that begins with the figure is the subject of such a verb."""
    aside = "(?:, [a-z ]{1,60} , )?"
    return wording.precedes(rf"(?:(?!{words.ENDS_A_SUBJECT} )[a-z]+ ){{0,14}}?{aside}{verbs}", end)


def _makes_exact(wording: Wording, figure: _Figure, vague: _Figure) -> bool:
    """As in "thousands protested, and 4,000 marched"."""
    fits = not vague.is_number and figure.is_number and vague.low <= figure.high < 20 * vague.low
    return fits and _takes_part(wording, figure.end)


def _is_crowd(wording: Wording, figure: _Figure, marked: bytearray, is_known: bool) -> bool:
    start, end = figure.start, figure.end
    if wording.precedes(words.MEASURES, end) or wording.follows(words.LABELS, start, 24):
        return False
    if _is_year(wording, figure) or (figure.high <= 31 and wording.precedes("march|may", end)):
        return False
    if figure.high < 10 and not wording.precedes(
        rf"{_FILLER}{{1,3}}(?:(?:who|que) )?{words.TAKE_PART}", end
    ):
        return False  # A handful is mostly the speakers, the leaders or the victims.
    after = wording.after(end)
    noun = compiled(_NOUN).match(after)
    if noun and noun["things"]:
        return False
    if noun and noun["bystanders"]:
        # Taggers often mark the police who faced the crowd.
        is_marked = marked[end + noun.end() - 1] and not wording.precedes(words.POLICE, end)
        is_counted = is_marked or _bystanders_protest(wording, figure)
    else:
        phrase = compiled(f"{_OF}{_FILLER}{{1,3}}").match(after)
        is_counted = bool(
            noun
            or (phrase and any(marked[end + 1 : end + phrase.end() - 1]))
            or (phrase and _takes_part(wording, end))
            or _stands_for_people(wording, figure, is_known)
        )
    return is_counted and not _are_victims(wording, figure, end + (noun.end() if noun else 0))


def _bystanders_protest(wording: Wording, figure: _Figure) -> bool:
    """Police and soldiers also gather and block roads, but only protesters make demands."""
    own_clause = f"(?:(?!(?:as|when|while|who|after|which|from|{words.PEOPLE}) )[a-z]+ ){{1,18}}"
    led_by = f"(?:protest|demonstration|march|strike) (?:of|by)(?: {words.ABOUT})*"
    return (
        _takes_part(wording, figure.end, words.PROTEST)
        or wording.precedes(own_clause + words.DEMAND, figure.end)
        or wording.follows(led_by, figure.start)
    )


def _stands_for_people(wording: Wording, figure: _Figure, is_known: bool) -> bool:
    """For a figure without a noun: "a crowd of 500", "15.000 según la policía"."""
    start, end = figure.start, figure.end
    if wording.precedes(f"strong|(?:more |others )?{words.TAKE_PART}", end):
        return True
    if wording.follows(f"{words.CROWD_OF}(?: {words.ABOUT})*", start):
        return True
    if not figure.is_number and wording.follows(words.JOINED_BY, start):
        return True
    if wording.precedes(rf"of|de|(?!{words.ENDS_A_NOUN_PHRASE} )[a-z]+", end):
        return False
    return _is_estimate(wording, figure) and (is_known or wording.has(words.TURNOUT))


def _are_victims(wording: Wording, figure: _Figure, noun_end: int) -> bool:
    """The arrested, the hurt, the dismissed and those whom the protest is for."""
    if wording.follows(
        rf"(?:\d+|{NUMBER_WORD}|some) (?:of the|de l[oa]s|d[oa]s)", figure.start, 30
    ):
        return False  # "Thirty of the 500 were arrested".
    if wording.follows(rf"{words.DONE_TO}(?: {words.ABOUT})*", figure.start):
        return True
    if wording.precedes(
        rf"who (?:(?!after |when |as |for )[a-z]+ ){{2,14}}{words.PROTEST}", noun_end
    ):
        return False  # "157 workers who were sacked marched".
    more = rf"(?:(?!{words.TAKE_PART} ){_FILLER}){{0,3}}"
    others = rf"(?:, [a-z\d ]{{1,50}} , |(?:and|y|e) (?:\d+|{NUMBER_WORD}) {more})?"
    if wording.precedes(f"{more}{others}{words.SUFFERED}", noun_end):
        return True
    return wording.follows(words.CAUSE, figure.start, 120) and not (
        wording.precedes(r"(?:\w+ ){0,3}(?:protest|demonstrat|manifest)\w+s", figure.end)
        or _takes_part(wording, figure.end)
        or _is_estimate(wording, figure)
    )
