"""Raw text to sentences and Treebank-style words, with offsets into the text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import regex
import sentencex

from sparta.document import Document, Sentence
from sparta.formats.cleaning import CleanText
from sparta.formats.columns import HEADLINE_NAMES, value_under
from sparta.formats.overlap import text_key
from sparta.languages import iso_code

# The standard library's \w would break Hindi at each vowel sign.
_LETTER = r"[\p{L}\p{N}\p{M}_\u00ad\u200c\u200d]"
_BLANK = r"\s\x00-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff"
_CLITIC = rf"(?i:['’](?:s|re|ve|ll|d|m))(?!{_LETTER})"
_NOT = rf"(?i:n['’]t)(?!{_LETTER})"
_WORD = regex.compile(
    rf"""
      (?:https?://|www\.)[^{_BLANK}"<>“”]*[\p{{L}}\p{{N}}/]
    | \p{{L}}+(?={_NOT}) | {_NOT} | (?<={_LETTER}|\.){_CLITIC}
    | [\#@]?{_LETTER}++
      (?: (?: [-‐‑/&@॰\x91-\x97]
            | (?!{_CLITIC})['’]
            | (?<=\d)(?:[,:](?=\d)|[\u00a0\u202f](?=\d{{3}}(?!\d)))
            | (?!(?<=\p{{Ll}}{{2}})\.\p{{Lu}})\.     # but not in "killed.The police"
          ) {_LETTER}++
      )*+
      # As in the Treebank, an abbreviation keeps its stop unless it ends the sentence.
      (?: ॰ | \.(?= [,;:] | {_CLITIC} | \s+["“‘«(¿¡$—–-]*+\s*+[\p{{L}}\p{{N}}₹€£] ) )?
    | \.{{2,}} | -{{2,}} | `` | ''
    | \p{{Regional_Indicator}}{{2}}
    | [^{_BLANK}](?:[\p{{M}}\p{{Emoji_Modifier}}\U000e0020-\U000e007f]|\u200d\p{{So}}?)*+
    """,
    regex.VERBOSE,
)
_VISIBLE = regex.compile(f"[^{_BLANK}]")
_LAST_VISIBLE = regex.compile(f"(?r)[^{_BLANK}]")
_QUOTE = regex.compile('["“”«»„’]')
_RESPELLED = {"“": "``", "«": "``", "„": "``", "”": "''", "»": "''", "’": "'"}

_LINE_END = regex.compile(r"\r\n|[\n\r\x0b\x0c\x85\u2028\u2029]")
_OPEN_ENDING = regex.compile(
    r"(?:,|(?<!\S)(?:the|an?|of|in|to|and|at|by|from|with|de|del|d[ao]s?|el|la|l[ao]s|en|em|y|e))$"
)
_WIDEST_WRAP = 120
_NARROWEST_WRAP = 30
_SENTENCES_ABOVE_A_DATELINE = 3
# sentencex takes quadratic time in a long stretch of some scripts.
_STRETCH = 4_000

# sentencex never splits inside quotes or brackets, so one stray quote would swallow a page.
_ENCLOSER = regex.compile(r"""["“”«»„‘()\[\]`]|(?<!\p{L})['’]|['’](?!\p{L})""")
_CLOSERS = regex.compile(r"""[.!?…।॥。！？」』"'”’»)\]]*+(?: ?[”»)\]]| ''(?!\S))*+""")
# With no space, "killed.The" is two sentences, but "a.C." and "page?id=1" are single words.
_INSIDE_WORD = regex.compile(r"(?<![।॥。！？])(?!(?<=\p{Ll}{2}[.!?])\p{Lu})[\p{L}\p{N}]")
_CONTINUES = regex.compile(r"\s*+(?:[,;:]|(?:[—–-] ?)?\p{Ll})")
# News abbreviations after which sentencex splits, and initials.
_ABBREVIATION = regex.compile(
    r"""(?r)(?<![\p{L}\p{M}\p{N}'’-])(?:\p{Lu}
    | (?i:av|avda|sr|sra|srta|sres|dr|dra|prof|profa|gral|lic|ing|sto|sta|dep|pça|núm|pág|cel
         |mr|mrs|ms|rs|smt|shri|govt|supt|insp|dept|capt|lt|col|sgt|adv|approx|vs|ud|uds)
    | Gen|Gov|Sen|Rep|Rev|Fr|St|Mt|EE|डॉ|डा|प्रो|श्री|रु|पं|मो|स्व|कि|मी|[बसजडटपव]ी|[कज]े|ए[मनसल]?|आर
    )\.""",
    regex.VERBOSE,
)
# "9 a.m. Monday" and "23rd. May" go on, and "9 a.m. Police came" does not.
_TIME_OR_ORDINAL = regex.compile(r"(?r)(?i:\d ?[ap]\. ?m|\d(?:st|nd|rd|th))\.")
_CALENDAR = r"""(?i:(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june
    |july|august|september|october|november|december|jan|feb|aug|sept?|oct|nov|dec|local|eastern
    |central|pacific|gmt|utc|[ecmpib][sd]?t|\w+\ time)\b"""
_CALENDAR_WORD = regex.compile(rf"\s++(?:{_CALENDAR}|\p{{Ll}})", regex.VERBOSE)
# After "D.C." or "U.S.", a capitalised function word opens a sentence. A name does not.
_LAST_ABBREVIATION = regex.compile(
    rf"""\.(?:
      (?<=\p{{Lu}}\.\p{{Lu}}\.|EE\.\ ?UU\.)
      (?=\s++(?:The|An?|It|He|She|They|We|This|That|There|But|On|In|At|El|La|Los|Las|Una?|En|Pero
               |Según|Os?|As|Uma?|Em|N[oa]s?|Mas|Segundo)\s++\p{{Ll}})
    | (?<=\d\ ?[ap]\.\ ?m\.)(?=\s++(?!{_CALENDAR})\p{{Lu}}\p{{Ll}})
    )""",
    regex.VERBOSE,
)
_DATELINE = regex.compile(
    r"""\s*+\p{Lu}(?:
      [\p{L} .,'’/\d-]{2,60}?\(\p{Lu}[\p{L} ./&-]{1,30}\)\s*+(?:\.\ ?[-–—]|[-–—_]++|:)
    | [\p{L} ,'’/\d-]{2,60}?\.[-–—]
    | \p{Lu}[\p{Lu} .'’-]{1,30}(?:,\ [\p{L} .,\d]{2,30}?)?(?:\s++[-–]++\s|\s*+(?:—|--)|:\s)
    )\s*+(?=["“'‘¿¡]?[\p{Lu}\p{N}])""",
    regex.VERBOSE,
)


def dateline_length(paragraph: str) -> int:
    """Of an opening such as "LIMA, 13 mar (EFE).-". It is 0 where there is none."""
    found = _DATELINE.match(paragraph, 0, 120)
    return found.end() if found else 0


def split(text: str, lang: str | None = None) -> tuple[Sentence, ...]:
    """The sentences of `text`, with words as in CASE files and their offsets."""
    clean = CleanText(text)
    return tuple(_sentence(clean, start, end) for start, end in sentence_spans(clean.text, lang))


def split_document(article: Document) -> Document:
    return replace(article, sentences=split(article.text or "", article.lang))


def with_headline(article: Document) -> Document:
    """With the sentences of its headline column, unless its text opens with them anyway."""
    headline = value_under(article.meta, HEADLINE_NAMES) or ""
    key, opening = text_key(headline), (article.text or "")[: 4 * len(headline) + 200]
    if not key or not article.sentences or key in text_key(opening):
        return article
    return replace(article, headline=split_document(Document(text=headline, lang=article.lang)))


def split_words(text: str) -> Sentence:
    """All of `text` as one sentence. The rules for words are the same in every language."""
    clean = CleanText(text)
    return _sentence(clean, 0, len(clean.text))


def _sentence(clean: CleanText, start: int, end: int) -> Sentence:
    text = clean.text
    offsets = tuple([match.span() for match in _WORD.finditer(text, start, end)])
    words = [text[left:right] for left, right in offsets]
    if _QUOTE.search(text, start, end):
        _respell_quotes(text, words, offsets)
    if clean.is_changed:
        offsets = tuple(clean.in_original(*pair) for pair in offsets)
    return Sentence(tuple(words), offsets=offsets)


def _respell_quotes(text: str, words: list[str], offsets: tuple[tuple[int, int], ...]) -> None:
    is_open = False
    for index, word in enumerate(words):
        if word == '"':
            start, end = offsets[index]
            before, after = text[start - 1 : start], text[end : end + 1]
            free_before = not before.strip() or before in "([{‘"
            free_after = not after.strip() or after in ".,;:!?)]}"
            is_open = not is_open if free_before == free_after else free_before
            words[index] = "``" if is_open and after else "''"
        elif word in _RESPELLED:
            words[index] = _RESPELLED[word]
        elif word[0] == "’" or word == "n’t":
            words[index] = word.replace("’", "'")


def sentence_spans(text: str, lang: str | None = None) -> list[tuple[int, int]]:
    """Each sentence's start and end. Only blank characters lie outside them."""
    spans: list[tuple[int, int]] = []
    for start, end in _paragraphs(text):
        paragraph = _LINE_END.sub(_spaces, text[start:end])
        opening = dateline_length(paragraph) if len(spans) < _SENTENCES_ABOVE_A_DATELINE else 0
        found = {
            *_cuts(paragraph, iso_code(lang or "en")),
            *(m.end() for m in _LAST_ABBREVIATION.finditer(paragraph)),
        }
        cuts = [opening, *sorted(cut for cut in found if cut > opening)]
        for left, right in pairwise([0, *cuts, end - start]):
            first = _VISIBLE.search(text, start + left, start + right)
            last = _LAST_VISIBLE.search(text, start + left, start + right)
            if first and last:
                spans.append((first.start(), last.end()))
    return spans


def _spaces(match: regex.Match[str]) -> str:
    return " " * len(match[0])


def _stops(paragraph: str, lang: str) -> Iterator[int]:
    """Where sentencex ends each sentence but the last."""
    masked = _ENCLOSER.sub(" ", paragraph).encode("utf-8", "replace").decode()
    start, size = 0, _STRETCH
    while True:
        found = sentencex.get_sentence_boundaries(lang, masked[start : start + size])
        is_last = start + size >= len(masked)
        # The stretch may end inside a word that decides the boundary before it.
        sure = found[: -1 if is_last else -2]
        yield from (start + one["start_index"] + len(one["text"].rstrip()) for one in sure)
        if is_last:
            return
        start, size = (start + found[-2]["start_index"], _STRETCH) if sure else (start, 2 * size)


def _cuts(paragraph: str, lang: str) -> Iterator[int]:
    cut = 0
    for stop in _stops(paragraph, lang):
        if _TIME_OR_ORDINAL.match(paragraph, 0, stop) and _CALENDAR_WORD.match(paragraph, stop):
            continue
        if stop <= cut or _ABBREVIATION.match(paragraph, 0, stop):
            continue
        if _INSIDE_WORD.match(paragraph, stop):
            continue
        closers = _CLOSERS.match(paragraph, stop)
        assert closers is not None
        cut = closers.end()
        # '"Go!" he said' and "etc. and" go on, but text in lower case has full stops too.
        is_plain_stop = cut == stop and paragraph[stop - 1] in ".।" and paragraph[stop - 2] != "."
        if is_plain_stop or not _CONTINUES.match(paragraph, cut):
            yield cut


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """Stretches that no sentence crosses. A line end separates them unless it is a hard wrap."""
    ends = list(_LINE_END.finditer(text))
    starts = [0] + [end.end() for end in ends]
    lines = [text[left:right].strip() for left, right in pairwise([*starts, len(text)])]
    start = 0
    for index, end in enumerate(ends):
        width = max(map(len, lines[max(0, index - 2) : index + 4]))
        if end[0] == "\u2029" or not _is_wrap(lines[index], lines[index + 1], width):
            yield start, end.start()
            start = end.end()
    yield start, len(text)


def _is_wrap(line: str, following: str, width: int) -> bool:
    if not line or not following:
        return False
    if following[0].islower() or _OPEN_ENDING.search(line[-6:]):
        return True
    # A wrapped line is full: the next word would not have fitted. A headline stops short.
    filled = len(line) + 1 + len(following.split(maxsplit=1)[0])
    return _NARROWEST_WRAP <= width <= _WIDEST_WRAP and filled >= 0.9 * width


_OPENERS = frozenset(["``", *"([{¿¡$£€₹“‘«"])
_ATTACHED = regex.compile(rf"''|[.,;:!?%)\]}}…।॥”’»]+|{_CLITIC}|{_NOT}")


def join_words(words: Iterable[str]) -> str:
    """Natural text from Treebank-style words."""
    parts, previous, attach, in_double, in_single = [], "", True, False, False
    for word in words:
        opens, closes = word in _OPENERS, bool(_ATTACHED.fullmatch(word))
        if word == '"':
            opens, closes = not in_double, in_double
            in_double = opens
        elif word == "'":
            opens = not in_single and not previous.endswith("s")  # As in "farmers' union".
            closes, in_single = not opens, opens
        elif word.startswith("'") and not closes:
            in_single = True  # The official files leave an opening quote on its word.
        elif word == "$" and previous in ("R", "US"):
            opens, closes = False, True
        parts += ["" if attach or closes else " ", '"' if word in ("``", "''") else word]
        previous, attach = word, opens
    return "".join(parts)
