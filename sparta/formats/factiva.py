"""Factiva downloads: XML, and pages with or without field codes such as HD and PD."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sparta.errors import InputError
from sparta.formats.days import day_of_line, parse_day
from sparta.formats.downloads import Download, Story, one_line
from sparta.formats.packed import require_small_markup
from sparta.formats.paragraphs import html_paragraphs

# An article closes with its accession number: a source code, a date and a serial number.
_CLOSES = re.compile(r"(?m)^(?:AN\s+)?Do[ck]umento? (\w{2,10}(?:19|20)\d{6}\w{5,10})\s*$")
_CODES = (
    "SE HD BY CR WC PD ET SN SC NGC GC ED PG VOL LA CY LP TD ART CT RF CO IN NS RE IPC IPD PUB AN"
)
_CODE = re.compile(rf"({_CODES.replace(' ', '|')}|CLM|CX)(?:\t\s*(.*))?", re.DOTALL)
_KEPT = {"BY": "byline", "SE": "section", "LA": "language", "RE": "regions", "NS": "subjects"}
_KEPT_IN_XML = {"byline": "byline", "sectionName": "section", "baseLanguage": "language"}
_WORD_COUNT = re.compile(r"[\d.,\s]+(?:words|palabras|palavras|mots|Wörter|parole)", re.IGNORECASE)
_TIME = re.compile(r"\d\d?[:h.]\d\d(?: ?[AP]M)?(?: [A-Z]{2,4})?")
_LANGUAGE = re.compile(r"(?i)english|ingl[eéê]s|spanish|espa[nñ]h?ol|portugu[eéê]se?")
_COPYRIGHT = re.compile(r"(?i)copyright\b|©|\(c\)|all rights reserved|derechos reservados")
_BYLINE = re.compile(r"(?i)(?:by|por) ")


def is_factiva(text: str) -> bool:
    return bool(_CLOSES.search(text))


def factiva_download(paragraphs: Sequence[str]) -> Download:
    """From the paragraphs of a download that was saved as text or by Word."""

    def stories() -> Iterator[Story]:
        *parts, rest = _CLOSES.split("\n".join(paragraphs))
        for text, id in zip(parts[::2], parts[1::2], strict=True):
            yield _story([line.strip() for line in text.split("\n") if line.strip()], id)
        if any(_WORD_COUNT.fullmatch(line) for line in rest.split("\n")):
            yield Story([], fault='it has no closing "Document" line, so the file was cut short.')

    return Download(stories())


def factiva_page(root: Any) -> Download | None:
    """None if the page is not Factiva's."""
    boxes = (div for div in root.iter("div") if "Article" in div.get("class", ""))
    articles = [div for div in boxes if re.fullmatch(r"article \w{2,5}Article", div.get("class"))]
    return Download(map(_page_story, articles)) if articles else None


def _page_story(article: Any) -> Story:
    paragraphs = html_paragraphs(article)
    closing = _CLOSES.fullmatch(paragraphs[-1]) if paragraphs else None
    story = _story(paragraphs[:-1] if closing else paragraphs, closing[1] if closing else None)
    if not _has_codes(paragraphs):
        # The page's own classes are surer than the order of its lines.
        marked = [(node.get("class") or "", node) for node in article.iter("p", "span", "b", "pre")]
        body = [p for kind, n in marked if "articleParagraph" in kind for p in html_paragraphs(n)]
        heads = [one_line("".join(n.itertext())) for kind, n in marked if "Headline" in kind]
        story = story._replace(paragraphs=body or story.paragraphs)
        story = story._replace(headline=" ".join(heads) or story.headline)
    return story


def _story(lines: list[str], id: str | None) -> Story:
    return (_coded if _has_codes(lines) else _plain)(lines)._replace(id=id)


def _has_codes(lines: list[str]) -> bool:
    return {"PD", "SN"} <= {found[1] for line in lines if (found := _CODE.fullmatch(line))}


def _coded(lines: list[str]) -> Story:
    values: defaultdict[str, list[str]] = defaultdict(list)
    code = ""
    for line in lines:
        if (found := _CODE.fullmatch(line)) and found[1] not in values:
            code = found[1]
            values[code] = [found[2]] if found[2] else []
        else:
            values[code].append(line)
    day, source, headline = (one_line(" ".join(values[name])) for name in ("PD", "SN", "HD"))
    fields = {
        name: one_line(" ".join(values[code])) for code, name in _KEPT.items() if values[code]
    }
    return Story(values["LP"] + values["TD"], parse_day(day), source, headline, fields)


def _plain(lines: list[str]) -> Story:
    """A headline, a byline, a word count, a day, a time, the source, its details, the body."""
    counts = [at for at, line in enumerate(lines) if _WORD_COUNT.fullmatch(line)]
    after = counts[0] if counts else 0
    at = next((at for at in range(after, len(lines)) if day_of_line(lines[at])), None)
    if at is None:
        return Story(lines[1:], headline="".join(lines[:1]))
    above, below = lines[: after or at], lines[at + 1 :]
    fields = {"byline": above.pop()} if len(above) > 1 and _BYLINE.match(above[-1]) else {}
    source, *rest = [line for i, line in enumerate(below) if i or not _TIME.fullmatch(line)] or [""]
    start = 0
    for index, line in enumerate(rest[:8]):
        if _LANGUAGE.fullmatch(line):
            fields["language"], start = line, index + 1
        elif _COPYRIGHT.search(line):
            start = index + 1
            break
    return Story(rest[start:], day_of_line(lines[at]), source, "".join(above[-1:]), fields)


def factiva_xml(content: bytes, name: str) -> Download:
    from lxml import etree

    require_small_markup(content, name)
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as problem:
        raise InputError(f"{name} is not whole XML: {problem.msg}.") from None
    if next(root.iter(etree.Entity), None) is not None:
        raise InputError(f"{name} uses XML entities of its own, which sparta does not expand.")
    articles = [n for n in root.iter("{*}article") if n.find("{*}accessionNo") is not None]
    if not articles:
        raise InputError(f"{name} is XML, but not Factiva's. Save its articles as a table.")
    counts = (node.get("count", "") for node in root.iter("{*}ppsarticleResultSet"))
    return Download(map(_xml_story, articles), sum(int(n) for n in counts if n.isdecimal()) or None)


def _xml_story(article: Any) -> Story:
    def text(tag: str) -> str:
        return one_line(" ".join("".join(n.itertext()) for n in article.iterfind(f"{{*}}{tag}")))

    paragraphs = [
        one_line("".join(node.itertext()))
        for part in ("leadParagraph", "tailParagraphs")
        for node in article.iterfind(f"{{*}}{part}/{{*}}paragraph")
    ]
    fields = {name: value for tag, name in _KEPT_IN_XML.items() if (value := text(tag))}
    day = parse_day(text("publicationDate"))
    return Story(paragraphs, day, text("sourceName"), text("headline"), fields, text("accessionNo"))
