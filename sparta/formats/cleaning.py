"""The text that a model reads, with the way back to the text as it was given."""

import html
from bisect import bisect_right
from collections.abc import Iterator

import regex

BLOCK_TAGS = frozenset(
    """address article aside blockquote body caption center dd div dl dt figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hr html li main nav ol p pre section table tbody td tfoot
    th thead title tr ul""".split()  # noqa: SIM905
)
_INLINE_TAGS = """a abbr b big br button cite code del em embed font head hlt i iframe img ins link
    mark meta noscript o:p picture q small source span strike strong sub sup time tt u video"""
_TAG_NAME = "|".join([*BLOCK_TAGS, *_INLINE_TAGS.split()])
_ATTRIBUTE = r"""\s++[\w:.-]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))"""
_LINE_END = r"[ \t]*+(?:\r\n|[\r\n])[ \t]*+"
# Only known tags are markup, so that "<mask>" and "a < b > c" stay text.
_FAULT = regex.compile(
    rf"""
      (?P<hidden> <!(?:--[^>]{{0,2000}}+>|(?i:doctype)[^<>]*+>)
        | <(?P<code>(?i:script|style))\b[^<>]*+>(?:[^<]++|<(?!/?(?i:script|style)))*+</(?P=code)> )
    | </?(?P<tag>(?i:{_TAG_NAME}))(?:{_ATTRIBUTE}(?:\s++[a-z-]++(?!\s*=))*+)*+\s*+/?>
    | &(?:amp;)*(?P<entity>\#\d{{1,7}};|\#[xX][0-9a-fA-F]{{1,6}};|[A-Za-z]\w{{1,30}};)
    | \u00ad(?:{_LINE_END})?
    | (?P<hyphen>[-‐])(?<=[\p{{L}}\p{{M}}\p{{N}}].){_LINE_END}(?=[\p{{L}}\p{{N}}])
    """,
    regex.VERBOSE,
)
_MAY_HAVE_FAULTS = regex.compile(r"[<&\u00ad]|[-‐][ \t]*+[\r\n]")
_HALF_BEFORE = regex.compile(r"(?r)[\p{L}\p{M}\p{N}-]{1,40}")
_HALF_AFTER = regex.compile(r"[\p{L}\p{M}\p{N}-]{1,40}")

# A hyphen after or before one of these belongs to the word. In "pro-test" it does not.
_BEFORE_HYPHEN = frozenset(
    """anti non self well long short high low left right far half full one two three four five six
    seven eight nine twenty thirty forty fifty hunger state pós pré pró sem recém""".split()  # noqa: SIM905
)
_AFTER_HYPHEN = frozenset(
    """in ins up ups off out outs down old based led run owned wing style like class term time hour
    day week month year democracy government life choice independence president presidente ministro
    feira chefe geral""".split()  # noqa: SIM905
)
_WHOLE_WORDS = frozenset(
    """within without throughout today yesterday monday tuesday wednesday thursday friday saturday
    sunday holiday overtime sometime meantime lifetime called killed failed filled pulled fuelled
    rallied travelled cancelled controlled assembled settled following growing throwing showing
    allowing unlike statement statements statewide longer highway higher lower farmers farmer
    shortage shortages fully sixty ninety fourteen sixteen seventeen eighteen nineteen semana
    walkout walkouts lockout shutdown crackdown lockdown turnout standoff layoff mayor thousand
    anticipated welfare""".split()  # noqa: SIM905
)


class CleanText:
    """Without markup, entities, soft hyphens and the breaks in words that span two lines."""

    def __init__(self, original: str) -> None:
        self._original = original
        # For each change: where it lies in the clean text, and where in the original.
        self._starts: list[int] = []
        self._changes: list[tuple[int, int, int]] = []
        parts, done, length = [], 0, 0
        for start, end, replacement in self._replacements():
            parts += [original[done:start], replacement]
            self._starts.append(length := length + start - done)
            self._changes.append((length := length + len(replacement), start, end))
            done = end
        self.text = "".join([*parts, original[done:]])

    @property
    def is_changed(self) -> bool:
        return bool(self._starts)

    def in_original(self, start: int, end: int) -> tuple[int, int]:
        """The shortest stretch of the original that gives `text[start:end]`."""
        return self._source_of(start)[0], self._source_of(end - 1)[1]

    def _source_of(self, index: int) -> tuple[int, int]:
        if (change := bisect_right(self._starts, index) - 1) < 0:
            return index, index + 1
        clean_end, start, end = self._changes[change]
        if index < clean_end:
            return start, end
        return end + index - clean_end, end + index - clean_end + 1

    def _replacements(self) -> Iterator[tuple[int, int, str]]:
        if not _MAY_HAVE_FAULTS.search(self._original):
            return
        words: set[str] | None = None
        for found in _FAULT.finditer(self._original):
            if tag := (found["tag"] or "").lower():
                new = "\n\n" if tag in BLOCK_TAGS else "\n" if tag == "br" else ""
            elif found["entity"]:
                new = html.unescape(f"&{found['entity']}").replace("\u00ad", "")
                new = html.unescape(found[0]) if new.endswith(";") and len(new) > 1 else new
            elif found["hyphen"]:
                words = words or set(_HALF_AFTER.findall(self._original.lower()))
                new = self._at_line_end(found, words)
            else:
                new = " " if found["hidden"] else ""
            if new != found[0]:
                yield found.start(), found.end(), new

    def _at_line_end(self, found: regex.Match[str], words: set[str]) -> str:
        """Whether the hyphen stays. The article's own spelling of the word decides first."""
        before = _HALF_BEFORE.match(self._original, 0, found.start())
        after = _HALF_AFTER.match(self._original, found.end())
        assert before and after
        left, right = before[0].lower(), after[0].lower()
        if left + right in words or left + right in _WHOLE_WORDS:
            return ""
        if right in ("and", "or", "y", "e", "ou"):  # As in "pre- and post-war".
            return "- "
        is_capitalised = after[0][0].isupper() and not before[0].isupper()
        is_listed = left in _BEFORE_HYPHEN or right in _AFTER_HYPHEN or f"{left}-{right}" in words
        has_more = "-" in left + right or left[-1].isdigit() or right[0].isdigit()
        return "-" if is_capitalised or is_listed or has_more else ""
