"""Nexis downloads, from their paragraphs.

The classic layout opens each article with "1 of 10 DOCUMENTS", and has the source above the
headline. Nexis Uni has the headline first, then "Body", and closes with "End of Document".
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sparta.formats.days import day_of_line
from sparta.formats.downloads import Download, Story, one_line

_OF = r"(?:of|de|von|sur|van|di)"
_COUNTER = (
    rf"(?:FOCUS - )?\d+ {_OF} (?P<of>\d[\d.,]*) (?i:do[ck]ument[a-z]*)"
    rf"|(?i:do[ck]umento?) \d+ {_OF} (?P<all>\d[\d.,]*)"
)
_END = r"(?i:end of document|fi[nm] d(?:el|[oue]) documento?|ende des dokuments|einde van document)"
_BODY = r"Body|Cuerpo|Corpo|Corps|Texto"
_OPENS, _CLOSES, _BEGINS = (
    re.compile(rf"^[^\S\n]*(?:{pattern})[^\S\n]*$", re.MULTILINE)
    for pattern in (_COUNTER, _END, _BODY)
)
_STATED = re.compile(r"^(?:Do[ck]ument[a-z]*|Result[a-z]*) \((\d+)\)", re.MULTILINE)
_REQUESTED = re.compile(
    r"^(?:Download Request|Solicit\w+ de \w+):.*?([\d, -]*\d)\s*$", re.MULTILINE
)
_COPYRIGHT = re.compile(r"(?i)copyright\b|©|\(c\) ?\d")
_AFTER_BODY = re.compile(r"Classification|Clasificación|Classificação|Graphic|Gráfico")

# Only known names are fields, since a transcript has lines such as "REPORTER: ...".
_FIELD_NAMES = """
byline autor firma; section sección seção; length longitud extensión extensão tamanho comprimento;
dateline; highlight destacado destaque; headline titular manchete; body; source fuente fonte;
load_date fecha_de_carga data_de_carga data_de_carregamento data_do_carregamento;
language idioma língua lengua; publication_type tipo_de_publicación tipo_de_publicação pub_type;
journal_code código_de_la_revista; document_type tipo_de_documento; graphic gráfico; type; url;
subject materia asunto assunto; organization; company; person; industry; geographic; country; state;
city; ticker; notes; correction; correction_date; distribution; series; edition; acc_no
"""
_FIELDS = {name: row.split()[0] for row in _FIELD_NAMES.split(";") for name in row.split()}
_FIELD = re.compile(r"([^\W\d][\w -]{1,30}):\s*(.*)", re.DOTALL)
_CLOSING_FIELDS = ("load_date", "language", "publication_type")
_MOST_BEFORE_DAY = 6


def is_nexis(text: str) -> bool:
    return bool(_OPENS.search(text) or (_CLOSES.search(text) and _BEGINS.search(text)))


def nexis_download(paragraphs: Sequence[str]) -> Download:
    text = "\n\n".join(paragraphs)
    if counters := list(_OPENS.finditer(text)):
        ends = [counter.start() for counter in counters[1:]] + [len(text)]
        parts = (text[counter.end() : end] for counter, end in zip(counters, ends, strict=True))
        total = int(re.sub(r"\D", "", counters[0]["of"] or counters[0]["all"]))
        requested = _REQUESTED.findall(text, 0, counters[-1].start())
        return Download(map(_classic, parts), sum(map(_count, requested)) or total)
    return Download(_uni_stories(text), sum(map(int, _STATED.findall(text))) or None)


def _count(numbers: str) -> int:
    """Of a request such as "1-3, 7"."""
    ranges = [list(map(int, re.findall(r"\d+", part))) for part in numbers.split(",")]
    return sum(ends[-1] - ends[0] + 1 for ends in ranges if ends)


def _paragraphs(text: str) -> list[str]:
    return [paragraph for part in text.split("\n\n") if (paragraph := part.strip())]


def _field(paragraph: str) -> tuple[str, str] | None:
    found = _FIELD.match(paragraph)
    name = found and _FIELDS.get(re.sub("[ -]", "_", found[1].strip().lower()))
    return (name, found[2]) if found and name else None


def _classic(text: str) -> Story:
    paragraphs, day, source = _paragraphs(text), None, ""
    above: list[str] = []
    for index, paragraph in enumerate(paragraphs[:_MOST_BEFORE_DAY]):
        lines = paragraph.split("\n")
        if dated := [at for at, line in enumerate(lines) if day_of_line(line)]:
            above += lines[: dated[0]]
            day, paragraphs = day_of_line(lines[dated[0]]), paragraphs[index + 1 :]
            source = next((line for line in reversed(above) if not _COPYRIGHT.match(line)), "")
            break
        above += lines
    else:  # A magazine may give only its month.
        source, paragraphs = "".join(paragraphs[:1]), paragraphs[1:]
    first_field = next((i for i, p in enumerate(paragraphs[:4]) if _opens_article(p)), None)
    start = int(len(paragraphs) > 1) if first_field is None else first_field
    headline, fields = " ".join(paragraphs[:start]), {}
    while start < len(paragraphs) and _opens_article(paragraphs[start]):
        name, value = _field(paragraphs[start]) or ("", "")
        if name == "body":
            paragraphs[start] = value
            break
        fields[name], start = one_line(value), start + 1
    body, closing = _without_closing(paragraphs[start:])
    headline = fields.pop("headline", headline)
    return Story(list(map(_unwrapped, body)), day, source, one_line(headline), fields | closing)


def _opens_article(paragraph: str) -> bool:
    field = _field(paragraph)
    return bool(field and field[0] not in _CLOSING_FIELDS and paragraph[:3].isupper())


def _without_closing(paragraphs: list[str]) -> tuple[list[str], dict[str, str]]:
    """The body, and the fields and the copyright notice that follow it."""
    fields = list(map(_field, paragraphs))
    last = {field[0]: at for at, field in enumerate(fields) if field}
    end = min((last[name] for name in _CLOSING_FIELDS if name in last), default=len(paragraphs))
    if end == len(paragraphs) > 1 and _COPYRIGHT.match(paragraphs[-1]):
        end -= 1
    while end > 1 and fields[end - 1]:
        end -= 1
    found = {field[0]: one_line(field[1]) for field in fields[end:] if field}
    return paragraphs[:end], found


def _unwrapped(paragraph: str) -> str:
    """A line that ends in a hyphen keeps its end, so that the word can be put together."""
    return re.sub(r"(?<!\w-)\n", " ", paragraph) if "\n" in paragraph else paragraph


def _uni_stories(text: str) -> Iterator[Story]:
    *whole, rest = _CLOSES.split(text)
    yield from map(_uni, whole)
    if _BEGINS.search(rest):
        yield _uni(rest)._replace(fault='it has no "End of Document", so the file was cut short.')


def _uni(text: str) -> Story:
    head, *body = _BEGINS.split(text, maxsplit=1)
    if not body:
        return Story([], fault=f'it has no "Body". It ends: {one_line(head)[-120:]!r}.')
    lines = [line.strip() for line in head.split("\n") if line.strip()]
    fields = {field[0]: one_line(field[1]) for field in map(_field, lines) if field}
    # A cover page or a running head may come first, so the article's own lines are found backwards.
    days = [at for at, line in enumerate(lines) if at and day_of_line(line)]
    above = [at for at, pair in enumerate(pairwise(lines)) if _COPYRIGHT.match(pair[1])]
    at = (days or above or [2])[-1]
    headline, source, day = ["", "", *lines, "", "", ""][at : at + 3]
    paragraphs = _paragraphs(re.sub(r"\n(?=[\w -]+:\s)", "\n\n", body[0]))
    end = next((i for i, p in enumerate(paragraphs) if _AFTER_BODY.fullmatch(p)), len(paragraphs))
    fields |= {field[0]: one_line(field[1]) for field in map(_field, paragraphs[end:]) if field}
    kept, closing = _without_closing(paragraphs[:end])
    return Story(kept, day_of_line(day), source, one_line(headline), fields | closing)
