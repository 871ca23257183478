"""The phrases that name a day, a week, a month or a year."""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from sparta.events.number_words import NUMBER_WORD
from sparta.events.wording import Wording, any_of, compiled
from sparta.formats.days import MONTHS

_WEEKDAY_NAMES = """monday lunes segunda, tuesday martes terca, wednesday miercoles quarta,
    thursday jueves quinta, friday viernes sexta, saturday sabado, sunday domingo"""
WEEKDAYS = {name: n for n, names in enumerate(_WEEKDAY_NAMES.split(",")) for name in names.split()}
WEEKDAYS |= {f"{n + 2}a": n for n in range(5)}  # "4ª feira".
ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_PART = any_of("morning afternoon evening night manana tarde noche madrugada mediodia manha noite")
# Days from the article's date.
NEAR_DAYS = {
    "(?:the )?day before yesterday|anteayer|antier|antes de ayer|ante?anoche|ante[os]ntem"
    "|antes de ontem": -2,
    "(?:the )?day after tomorrow|pasado manana|depois de amanha": 2,
    r"yesterday|last (?:night|evening)|overnight(?! (?:on |from )?\w+day )|ayer|anoche|ontem"
    "|(?:noche|noite) pas+ada|(?:pasada|ultima) (?:noche|noite)": -1,
    f"today|tonight|hoy|hoje|(?:this|[nd]?esta|este|pasada) {_PART}": 0,
    "tomorrow|amanha|(?<! la )(?<! una )(?<! media )(?<! misma )(?<! esa )(?<! cada )manana": 1,
}
# Days from the day that the text named last.
LINKED_DAYS = {
    f"(?:that|(?:the|that) same) (?:day|{_PART})|later in the day|earlier in the day"
    f"|(?:[nd]?es+[ea]|aquel|aquella|naquel[ea]|mism[oa]|mesm[oa])(?: m[ie]sm[oa])? (?:dia|{_PART})"
    "|hours (?:later|earlier)|horas (?:despues|depois|antes|mas tarde)": 0,
    f"(?:next|following) (?:day|{_PART})|the day after|(?:dia|{_PART}) (?:siguiente|seguinte)": 1,
    f"previous (?:day|{_PART})|the (?:day|night) before|(?:dia|{_PART}) anterior"
    "|(?:la|na) v[ie]spera": -1,
}
HOLIDAYS = {
    "christmas eve|nochebuena|vespera de natal": (12, 24),
    "christmas(?: day)?|navidad|dia de natal": (12, 25),
    "boxing day": (12, 26),
    "new year ?s eve|nochevieja": (12, 31),
    "new year ?s day|ano nuevo|ano novo": (1, 1),
    "international women ?s day|dia internacional d(?:e la mujer|a mulher)": (3, 8),
    "may day|dia (?:internacional )?d(?:el|o) traba(?:j|lh)(?:o|ador)": (5, 1),
}
UNITS = {
    "day": "days?|dias?",
    "weekend": "week ?end|fin de semana|(?:fim|final) de semana",
    "week": "weeks?|semanas?",
    "fortnight": "fortnight",
    "month": "months?|mes(?:es)?",
    "year": "years?|anos?",
}
LAST = any_of("last past previous pasad[oa]s? passad[oa]s? ultim[oa]s?")
NEXT = any_of("next coming proxim[oa]s? venider[oa] entrante que_viene que_vem")
THIS = any_of("this [nd]?est[ea] [nd]ess[ea] corriente corrente presente")
UNTIL = (
    "(?:to|until|till|through|and|-|y|e|al?|ao|hasta|ate|para)(?: (?:on|the|el|n?[oa]|dia)){0,2}"
)
_FULL_MONTHS = any_of(
    """january february march april may june july august september october november december enero
    febrero marzo abril mayo junio julio agosto sep?tiembre octubre noviembre diciembre janeiro
    fevereiro marco maio junho julho setembro outubro novembro dezembro"""
)
_YEAR = r"(?:1[89]|20)\d\d"
_MEASURE = any_of(
    r"""km kms kilomet\w+ miles? met(?:er|re|ro)s blocks hours? horas? hs h minut\w+ days? dias
    weeks? months? years? anos % per por_ciento 000 mil million people personas pessoas protesters
    workers students am pm a_\._m p_\._m"""
)
_STREET = any_of(
    """avenida av avda calle plaza parque puente barrio colonia hospital estadio rua praca largo
    ponte viaduto bairro movimiento movimento"""
)
# Without "feira", a weekday also means "second" to "sixth": "na segunda fase".
_ORDERED = (
    r"(?!(?:[aeo]|as|os|em|n[oa]s?|d[eoa]s?|com|por|pel[oa]|para|que|quando|apos|contra|ate|uma?"
    r"|cerca|mais|foi|\w+(?:ram|ou|es|os)) )[a-z]+"
)
# "The day after the vote" is not counted from a day that the text has named.
_OF_AN_EVENT = (
    r"(?:(?<=after)|(?<=before)) (?!in |at |and )[a-z]+"
    r"|(?:(?<=iente)|(?<=inte)|(?<=rior)|(?<=pera)) (?:del?|d[oa]|al|ao)"
)
_PAPER = "times|telegraph|mail|nation|standard|herald|independent|monitor|mirror|tribune"
_BEFORE_A_PERIOD = any_of(
    """in since during from until early late mid en em desde durante hasta ate
    (?:end|beginning|start|month)_of (?:finales|fines|principios|comienzos|mediados|inicio|fim|final
    |meados)_de"""
)


@dataclass(frozen=True)
class DayPhrase:
    start: int  # In the wording's line.
    end: int
    kind: str
    parts: dict[str, str]
    is_doubtful: bool = False  # It may be a name or another word, unless a tagger has marked it.


@cache
def _grammar(lang: str) -> list[tuple[str, re.Pattern[str]]]:
    """Where two rules overlap, the earlier one wins."""
    # "5 out of 10" is no date in English.
    short = {name for name in MONTHS if len(name) <= 4 and name.isascii()}
    short -= {"out", "set", "ago", "mai", "mars", "dez"} if lang == "en" else {"mars"}
    month = rf"(?P<month>{_FULL_MONTHS}|(?:{'|'.join(sorted(short))})(?: \.(?= \d))?)"
    weekday = "|".join(name for name in WEEKDAYS if name[-1] != "a")
    ordinal = any_of("segunda terca quarta quinta sexta")
    weekday += f"|(?:{ordinal}|[2-6]a) feira" + (f"|{ordinal}" if lang == "pr" else "")
    weekday = f"(?P<weekday>{weekday})"
    number = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th|\.?o|ro|er)?"
    day = f"(?:{number}|(?:twenty |thirty )?{any_of(ORDINALS)}|thirtieth|primei?ro)"
    # "The second march" is no day, but "the second of March" is.
    cardinal = "" if lang == "en" else f"|(?:(?:vinte|trinta|treinta) [ey] )?{NUMBER_WORD}"
    spelt = f"(?:{number}|(?:{day}{cardinal})(?= (?:of|de) ))"
    before = f"(?:(?P<before>{LAST}|{NEXT}|{THIS}) )?"
    # In "on Monday next to the court" and "na terça próximo ao estádio", the word is about space.
    spatial = "past |pasadas |(?:next|coming|proxim[oa]s?) (?:to|from|a[lo]?s?|d[eoa]s?) "
    after = f"(?: (?!{spatial})(?P<after>{LAST}|{NEXT})(?! (?:week|month|year|night|semana|mes) ))?"
    year = (
        rf"(?:(?: ,| of| del?)? (?P<year>{_YEAR})(?! {_MEASURE} )|(?: ,| of| del?| do)?"
        f" (?P<years>(?:{LAST}|{NEXT}|{THIS}) (?:year|ano)|ano (?:{LAST}|{NEXT})))?"
    )
    named = f"{before}(?:{weekday} (?:[,(] )?)?(?:(?:the|dias?) )?"
    of_week = f"(?:(?:{LAST}|{NEXT}|{THIS}) (?:week|semana)|semana (?:{LAST}|{NEXT}))"
    in_brackets = rf"\( (?:dia )?(?P<day>{number})(?:[/.](?P<month>\d\d?))? \)"
    unit = f"(?P<unit>{'|'.join(UNITS.values())})"
    one_unit = f"{UNITS['weekend']}|week|semana|month|mes|year|ano"
    count = rf"(?P<count>\d{{1,3}}|an?|(?:{NUMBER_WORD} (?:[ye] )?)?{NUMBER_WORD})"
    about = any_of(r"unos unas casi mas_de cerca_de quase mais_de uns umas apenas \w+mente solo ya")
    rules = [
        ("numeric", r"\d{4} - \d\d - \d\d(?:t)?|\d\d? - \d\d? - \d{4}|\d{4}/\d\d?/\d\d?"
         r"|\d\d?/\d\d?/(?:\d\d){1,2}|\d\d?\.\d\d?\.\d{4}"),
        ("calendar", rf"{named}(?:(?P<first>{number})(?: , \d\d?){{0,5}} {UNTIL} )?"
         rf"(?P<day>{spelt}) (?:of |de |\. )?{month}{year}{after}(?: \))?"),
        ("calendar", rf"{named}{month} (?:the )?(?P<day>{day})(?! {_MEASURE} )"
         rf"(?: {UNTIL} (?P<final>{number})(?! {_MEASURE} ))?{year}" if lang == "en" else ""),
        ("calendar", rf"{before}{weekday} (?:de manha |a tarde |a noite )?{in_brackets}"),
        ("calendar", rf"{before}(?:{weekday} (?:, )?|dia |em (?=\d\d/))"
         r"(?P<day>[0-3]?\d)/(?P<month>[01]?\d)" if lang != "en" else ""),
        ("near", f"(?P<word>{'|'.join(NEAR_DAYS)})(?:(?: ,)? {weekday}(?! (?:[,(] )?\\d))?"
         f"(?: {in_brackets})?"),
        ("calendar", rf"{before}(?:{weekday} (?:, dia |dia )?|dias? )"
         rf"(?P<day>{number})(?! {_MEASURE} | [a-z]{{3,}}[aeo]s )"
         rf"(?: {UNTIL} (?P<final>{number})(?! {_MEASURE} ))?"
         rf"(?: (?:de|do|del)? ?(?P<months>{THIS} mes|mes (?:{LAST}|{NEXT})))?{after}"
         if lang != "en" else
         rf"(?:{weekday} (?:, )?(?:the )?|(?<= on )the |(?<= since )the )"
         rf"(?P<day>\d\d?(?:st|nd|rd|th))(?: of (?P<months>(?:this|last|next) month)"
         rf"|(?= (?:[^a-z]|$|(?:in|at|and|when|to|the|after|over|against) )))"),
        ("weekday", f"(?P<weeks>{of_week}) (?:, )?(?:on )?{weekday}"),
        ("weekday", f"{before}{weekday}(?: {_PART})?"
         f"(?:(?: ,| of| de la| de| da)? (?P<weeks>{of_week}))?{after}"),
        ("calendar", rf"(?P<bare>el) (?P<day>{number})(?! {_MEASURE} | [b-df-np-x] )"
         if lang == "es" else ""),
        ("ago", f"(?P<running>{LAST}) {count} {unit}"),
        ("ago", f"{count} (?P<running>ultim[oa]s) {unit}"),
        ("holiday", "|".join(HOLIDAYS)),
        ("ago", f"{count} {unit} (?:ago|atras)"),
        ("ago", f"(?:hace|hacia|ha|faz) (?:{about} )?{count} {unit}"),
        ("linked", f"{count} {unit} (?P<way>later|earlier|before|despues|depois|antes|mas tarde)"
         "(?! (?:the|an?|del?|d[oa]s?) )"),
        ("linked", f"(?P<word>{'|'.join(LINKED_DAYS)})(?!{_OF_AN_EVENT} )"),
        ("month", f"{before}(?:mes de )?(?P<month>{_FULL_MONTHS}){year}{after}"),
        ("period", f"(?P<unit>{one_unit}) (?P<after>{LAST}|{NEXT})" if lang != "en" else ""),
        ("period", f"(?P<before>{LAST}|{NEXT}|{THIS}) (?P<unit>{one_unit})"),
        ("period", f"(?P<unit>{UNITS['weekend']})|(?:earlier )?in the week"),
        ("year", f"(?P<year>{_YEAR})"),
    ]  # fmt: skip
    return [(kind, re.compile(f" ({rule})(?= )")) for kind, rule in rules if rule]


def _is_doubtful(wording: Wording, start: int, end: int, kind: str, parts: dict[str, str]) -> bool:
    words = wording.line[start:end]

    def follows(pattern: str) -> bool:
        return wording.follows(pattern, start, 24)

    if "bare" in parts or "running" in parts:  # "El 17", "the last two years".
        return True
    if kind == "calendar":
        if "year" not in parts and compiled(r"(?:the )?(?:\d+[a-z]+ march|march [a-z]+)").fullmatch(
            words
        ):
            return not follows("(?:on|since|from|until)(?: the)?")  # "Their 10th march".
        # "Avenida 9 de Julio", "about 20 march on parliament", and a dateline.
        is_name = follows(rf"{_STREET}(?: \.| del?| do)?|about|some|over|than")
        return (is_name and words[0].isdigit()) or wording.precedes(
            r"movement|square|avenue|\( (?:efe|afp|reuters?)", end
        )
    if kind == "weekday":  # "Every Friday", "the Sunday Times", "Santo Domingo", "pela segunda".
        is_short = parts["weekday"] in ("segunda", "terca", "quarta", "quinta", "sexta")
        if is_short and words.endswith(parts["weekday"]) and wording.precedes(_ORDERED, end):
            return True
        if words == parts["weekday"] and (is_short or words == "domingo"):
            return not follows("el|del|al|n[oa]|d[eoa]|desde|ate|para|hasta|entre|[aeoy]")
        is_paper = words.startswith("s") and wording.precedes(_PAPER, end) and not follows("on")
        return is_paper or follows("every|each|cada|tod[oa]|black|bloody|mail on")
    if kind == "near":
        is_paper = words == "today" and follows("usa|(?<!in )(?:russia|india)")
        return is_paper or wording.precedes("e[nm] dia", end)
    if kind == "year":
        return not follows(f"{_BEFORE_A_PERIOD}|of") or wording.precedes(_MEASURE, end)
    if kind != "month" or {"year", "years", "after"} & parts.keys() or "mes de" in words:
        return False
    # "March" is also a protest, "may" a verb, and "Julio" and "Marco" are men.
    if "before" not in parts:
        return not follows(_BEFORE_A_PERIOD)
    is_noun = words.endswith(" march") and (parts["before"] != "last" or follows("the|their|its"))
    return is_noun and not wording.written[wording.index(end - 1)].istitle()


@lru_cache(maxsize=64)
def day_phrases(wording: Wording) -> list[DayPhrase]:
    """In the order of the text. "3 to 5 May" is two phrases."""
    phrases, taken = [], bytearray(len(wording.line))
    for kind, rule in _grammar(wording.lang):
        for found in rule.finditer(wording.line):
            start, end = found.span(1)
            if any(taken[start:end]):
                continue
            taken[start:end] = b"\1" * (end - start)
            parts = {name: value for name, value in found.groupdict().items() if value}
            phrase = DayPhrase(
                start, end, kind, parts, _is_doubtful(wording, start, end, kind, parts)
            )
            if other := next((name for name in ("first", "final") if name in parts), None):
                one, two = ("first", "day") if other == "first" else ("day", "final")
                head = parts | {"day": parts[one], "until": parts[two]}
                tail = {name: value for name, value in parts.items() if name != "weekday"}
                phrases.append(replace(phrase, end=found.end(one), parts=head))
                phrase = replace(phrase, start=found.start(two), parts=tail | {"day": parts[two]})
            phrases.append(phrase)
    return sorted(phrases, key=lambda phrase: phrase.start)
