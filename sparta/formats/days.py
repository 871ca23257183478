"""Calendar days, as spreadsheets and news databases spell them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

# The usual names of a column with the day of publication, as `columns_named` takes them.
DATE_NAMES = (
    {"published", "publishedat", "publishedon", "publisheddate", "publishdate", "publicationdate"}
    | {"datepublished", "datepublish", "dateofpublication", "pubdate", "articledate"}
    | {"fechadepublicación", "fechadepublicacion", "fechapublicacion", "publicado"}
    | {"datadepublicação", "datadepublicacao", "datapublicacao", "webpublicationdate"},
    {"date"},
    {"fecha", "data", "datetime", "timestamp", "day", "seendate", "createdat"},
)
# English, Spanish and Portuguese, then the other languages of the databases' own pages.
_MONTH_NAMES = """
january jan enero ene janeiro janvier januar gennaio januari
february feb febrero fevereiro fev février februar febbraio februari
march mar marzo março marco mars märz maart
april apr abril abr avril aprile
may mayo maio mai maggio mei
june jun junio junho juin juni giugno
july jul julio julho juillet juli luglio
august aug agosto ago août augustus
september sep sept septiembre setiembre setembro set septembre settembre
october oct octubre outubro out octobre oktober ottobre
november nov noviembre novembro novembre
december dec diciembre dic dezembro dez décembre dezember dicembre
"""
MONTHS = {
    name: number
    for number, names in enumerate(_MONTH_NAMES.strip().splitlines(), 1)
    for name in names.split()
}
_MONTH = rf"(?P<month>{'|'.join(sorted(MONTHS, key=len, reverse=True))})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.?[º°]|\.)?"
_GAP = r"(?:\s+(?:of|del?)\s+|[\s,/-]+)"
_SPELLINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<!\d)(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)(?!\d)",
        rf"(?<![\d:]){_DAY}{_GAP}{_MONTH}{_GAP}(?P<year>\d{{4}}|(?<=[-/])\d\d|\d\d$)(?![\d:])",
        rf"\b{_MONTH}{_GAP}{_DAY}(?: [\d:]{{8}}(?: \S+)?)?{_GAP}(?P<year>\d{{4}})(?!\d)",
        rf"(?<!\d)(?P<year>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}(?!\d)",
        r"^(?P<year>(?:18|19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:T?\d{4,6}Z?|\.0)?$",
    )
]
_NUMBERS = re.compile(r"(?<![\d:])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?![\d:])")
_EXCEL_DAY_ZERO = date(1899, 12, 30)


def parse_day(text: str, day_first: bool | None = None) -> date | None:
    """None if it names no day, or if 03/04/2024 stands there and the order is not given."""
    text = text.strip().lstrip("'")[:100]
    with suppress(ValueError):
        for spelling in _SPELLINGS:
            if found := spelling.search(text):
                month = MONTHS.get(found["month"].lower()) or int(found["month"])
                return date(_year(found["year"]), month, int(found["day"]))
        if found := _NUMBERS.search(text):
            first, second = int(found[1]), int(found[3])
            order = True if first == second else order_shown(text)
            if (order := day_first if order is None else order) is None:
                return None
            return date(_year(found[4]), *((second, first) if order else (first, second)))
        if re.fullmatch(r"[1-5]\d{4}(\.\d+)?", text):
            return _EXCEL_DAY_ZERO + timedelta(int(text[:5]))
        if re.fullmatch(r"1\d{9}(\d{3})?(\.\d+)?", text):  # Unix time, as pandas writes JSON.
            return datetime.fromtimestamp(int(text[:10]), UTC).date()
    return None


def order_shown(text: str) -> bool | None:
    """Whether a date of three numbers must have its day first. None if it may be either."""
    found = _NUMBERS.search(text[:100])
    if not found or (int(found[1]) > 12) == (int(found[3]) > 12):
        return None
    return int(found[1]) > 12


def is_ambiguous(text: str) -> bool:
    return parse_day(text, day_first=True) != parse_day(text, day_first=False)


def day_of_line(line: str) -> date | None:
    """The day of a line that holds little else, such as "July 1, 2019 Monday 9:20 AM GMT"."""
    if len(line) > 90 or re.match(r"[^\d:]+:", line):
        return None
    found = next(filter(None, (spelling.search(line) for spelling in _SPELLINGS)), None)
    return parse_day(line) if found and len(line[: found.start()].split()) <= 1 else None


def _year(digits: str) -> int:
    """Two digits are read as Excel reads them."""
    return int(digits) + (0 if len(digits) == 4 else 2000 if int(digits) < 30 else 1900)
