"""Test sentences mark their spans with square brackets."""

import html
import unicodedata


def unmarked(marked):
    text, spans = "", []
    for part in marked.replace("]", "[").split("["):
        spans.append((len(text), len(text := text + part)))
    return text, spans[1::2]


def as_people_save_it(marked):
    yield marked
    yield marked.lower()
    yield marked.upper()
    yield marked.replace("'", " ")
    yield marked.replace("'", "’").replace(" ", "  \n")
    yield unicodedata.normalize("NFD", marked)
    yield "<p>" + html.escape(marked).replace(" ", " <b></b>") + "</p>"


def cases(table):
    """Lines of `sentence | answer` under a line that names their language."""
    lang = None
    for line in filter(None, map(str.strip, table.splitlines())):
        if "|" in line:
            yield lang, *(cell.strip() for cell in line.split("|"))
        else:
            lang = line
