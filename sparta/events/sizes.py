"""The size of the crowd, where a sentence states it."""

from collections.abc import Iterable
from dataclasses import dataclass

from sparta.events import size_words as words
from sparta.events.number_words import NUMBER_WORD, SCALES, value_of
from sparta.events.wording import Offsets, Wording, any_of, compiled, wording_of

_SCALE = any_of(" ".join(SCALES))
_NUMBER = (
    rf"(?:\d{{1,3}}(?: \d\d\d(?= )){{1,2}}|\d[\d.,]*|(?:half a|medio|meio|a)(?= {_SCALE} )"
    rf"|{NUMBER_WORD}|{_SCALE})(?: {_SCALE}(?= )|(?<!\d) (?:(?:and|y|e) )?{NUMBER_WORD}(?= )){{0,7}}"
)
_FIGURE = f" (?:(?P<vague>{'|'.join(words.VAGUE)})|(?P<number>{_NUMBER}))(?= )"
_RANGE_WORD = " (?:to|and|or|-|y|e|a|o|ou) "
_FILLER = rf"(?:(?!{words.ENDS_A_NOUN_PHRASE} )[a-z]+ )"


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
            not crowd
            or figure.is_number > any(other.is_number for other in crowd[-3:])
            or _is_estimate(wording, figure)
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


def _is_crowd(wording: Wording, figure: _Figure, marked: bytearray, is_known: bool) -> bool:
    start, end = figure.start, figure.end
    if wording.precedes(words.MEASURES, end) or wording.follows(words.LABELS, start, 24):
        return False
    after = wording.after(end, 160)
    lead = rf" (?:(?:of|de) (?:the |its |their |l[oa]s |sus )?)?{_FILLER}{{0,4}}?"
    noun = compiled(rf"{lead}(?:(?P<others>{words.OTHERS})|{words.PEOPLE})(?= )").match(after)
    if noun and noun["others"] and not marked[end + noun.end() - 1]:
        return False
    if not noun and (plain := compiled(rf"{lead}[a-z]+(?= )").match(after)):
        is_person = marked[end + plain.end() - 1] and not wording.precedes(words.OTHERS, end)
        acts = wording.precedes(rf"(?:of |de )?[a-z]+s (?:[a-z]+ )?{words.TAKE_PART}", end)
        noun = plain if is_person or acts else None
    stands_alone = wording.precedes(rf"[^a-z\d]|{words.ENDS_A_NOUN_PHRASE}(?<!of)(?<!de)|$", end)
    stands_alone |= not after.strip()
    is_counted = (
        noun
        or wording.precedes(f"strong|(?:more |others |of them )?{words.TAKE_PART}", end)
        or (stands_alone and wording.follows(f"{words.CROWD_OF}(?: {words.ABOUT})*", start))
        or (stands_alone and not figure.is_number and wording.follows(words.JOINED_BY, start))
        or (
            stands_alone
            and _is_estimate(wording, figure)
            and (is_known or wording.has(words.TURNOUT))
        )
    )
    if not is_counted or _is_year(wording, figure):
        return False
    if figure.high < 10 and not wording.precedes(
        rf"{_FILLER}{{1,3}}(?:(?:who|que|se) )?{words.TAKE_PART}", end
    ):
        return False  # A handful is mostly the speakers, the leaders or the victims.
    rest = end + (noun.end() if noun else 0)
    is_victim = wording.follows(rf"{words.DONE_TO}(?: {words.ABOUT})*", start)
    if is_victim and figure.high >= 10 and wording.precedes(words.TAKE_PART, rest):
        is_victim = not wording.follows(words.PASSIVE, start)
        is_victim &= not wording.precedes(r"\w+ed|\w+ron|\w+ram|took", rest)
    return not is_victim and not wording.precedes(
        rf"(?:(?!{words.TAKE_PART} ){_FILLER}){{0,3}}(?:, [a-z\d ]{{1,50}} , )?{words.SUFFERED}",
        rest,
    )
