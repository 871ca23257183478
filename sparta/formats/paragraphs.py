"""The paragraphs of text, Word and HTML files. A line break inside one is kept."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.formats.cleaning import BLOCK_TAGS
from sparta.formats.packed import office_file, require_small_markup

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_IN_WORD = {"br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-", "softHyphen": "\u00ad"}
# An older Word's copy of a text box, moved text at its old place, and the tab stops of a style.
_NOT_TEXT = ("{*}Fallback", f"{_WORD}moveFrom", f"{_WORD}pPr")
_HTML_SPACE = re.compile(r"[ \t\r\n\f]+")


def text_paragraphs(lines: Iterable[str]) -> Iterator[str]:
    block: list[str] = []
    for line in lines:
        if line := line.strip().lstrip("\ufeff"):
            block.append(line)
        elif block:
            yield "\n".join(block)
            block = []
    if block:
        yield "\n".join(block)


def word_paragraphs(path: Path, name: str) -> list[str]:
    """Those of the body, tables and links included, with tracked changes accepted."""
    import docx
    from lxml import etree

    with office_file(path, name, "Word"), path.open("rb") as file:
        body = docx.Document(file).element.body
    etree.strip_elements(body, *_NOT_TEXT)
    # The library's own `paragraphs` leave out tables and insertions, and are ten times slower.
    signs = {_WORD + tag: sign for tag, sign in (_IN_WORD | {"p": "\0"}).items()}
    nodes = body.iter(f"{_WORD}t", *signs)
    return _filled("".join(signs.get(node.tag) or node.text or "" for node in nodes))


def parse_html(page: str | bytes, name: str) -> Any:
    """Bytes are read in the encoding that the page declares."""
    from lxml import etree

    content = page.encode() if isinstance(page, str) else page
    require_small_markup(content, name)
    encoding = "utf-8" if isinstance(page, str) else None
    parser = etree.HTMLParser(encoding=encoding, huge_tree=True, remove_comments=True)
    root = etree.fromstring(content, parser) if content.strip() else None
    if root is None or parser.error_log.filter_from_fatals():
        raise InputError(f"{name} is empty, or is HTML that cannot be read to its end.")
    etree.strip_elements(root, "script", "style", "head", with_tail=False)
    return root


def html_paragraphs(element: Any) -> list[str]:
    from lxml import etree

    parts = []
    for event, node in etree.iterwalk(element, ("start", "end")):
        parts.append("\0" if node.tag in BLOCK_TAGS else "\n" if node.tag == "br" else "")
        if text := node.text if event == "start" else node is not element and node.tail:
            parts.append(_HTML_SPACE.sub(" ", text))
    return _filled("".join(parts).replace("\n\n", "\n"))


def _filled(text: str) -> list[str]:
    return [paragraph for part in text.split("\0") if (paragraph := part.strip())]
