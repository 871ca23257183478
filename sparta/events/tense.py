"""Whether the verb that a time phrase belongs to looks back or ahead."""

from functools import lru_cache

from sparta.events.wording import Wording, any_of, compiled

PAST, UNKNOWN, FUTURE = -1, 0, 1

# These read words with their accents: "marchó" and "marchará" differ from "marco" and "para".
_PAST = {
    "en": r"""\w{2,}[^e]ed(?<!hundred)(?<!united) agreed freed was were had did said told took held
        began went came met led left made fell rose saw gave got threw struck sat stood ran broke
        fought shot spoke won lost sent found brought became shut blew drew burnt beat sang swept
        wrote kept caught fled tore begun taken""",
    "es": r"""\w{2,}ó \w+[aeAE]ron \w{2,}aban? fue dijo hizo tuvo hubo estuvo dio vio puso quiso
        pudo vino produjo mantuvo detuvo propuso impuso obtuvo sostuvo era eran había habían
        (?:celebr|realiz|ocurr|registr|inici|deten|her)[ai]d[oa]s?""",
    "pr": r"""\w{3,}ou \w+[aei]ram \w{2,}[ei]u(?<!museu)(?<!europeu) \w{2,}avam? foi foram fez disse
        teve houve esteve deu viu veio pôs manteve era eram havia
        (?:realiz|ocorr|registr|inici)[ai]d[oa]s?""",
}
_FUTURE = {
    "en": "will shall ll would upcoming forthcoming",
    "es": r"""\w*(?:[aei]|[dbn]|quer)r(?:á|án|é|emos)(?<!\birán) \w*(?:ar|er|ir|dr)ían sería haría
        prevé prevén planean? pretenden?""",
    "pr": r"""\w*[aeio]r(?:á|ão|emos)(?<!pará)(?<!ceará)(?<!verão)(?<!ribeirão)(?<!mutirão)
        \w*[aei]riam vai vão vamos devem? pretendem? prometem? planejam? ameaçam?""",
}
# Words that put what comes after them in the future, whatever their own tense.
_INTENTS = (
    any_of(
        r"""plans? planned planning scheduled expected due set slated going intends? threaten\w*
        vow\w* likely is are postponed"""
    )
    + r" (?:to|for)|(?:va|van|vamos|iran) al?|amenaz\w+ con"
    + r"|(?:previst|programad|convoca|marca|agenda|aplaza|adia)\w* para"
)
_BEFORE_A_NOUN = r"against|over|at|of|to|the|a|s|its|their|government|\w+ed|\w+ing"
_RELATIVES = ("who", "which", "que", "quienes")
_NEW_CLAUSE = frozenset(
    """, ; : - that which who when where while but and que quien cuando quando donde onde pero mas
    mientras enquanto y e""".split()  # noqa: SIM905
)


@lru_cache(maxsize=20_000)
def tense_of_word(word: str, lang: str) -> int:
    if compiled(any_of(_FUTURE[lang])).fullmatch(word):
        return FUTURE
    return PAST if compiled(any_of(_PAST[lang])).fullmatch(word) else UNKNOWN


def _tense_at(wording: Wording, index: int) -> int:
    words = wording.words
    pair = " ".join(words[index : index + 2])
    if compiled(_INTENTS).fullmatch(pair) or pair == "won t":
        # "Marched against plans to cut jobs on Monday": the noun gives the clause no tense.
        is_noun = index and compiled(_BEFORE_A_NOUN).fullmatch(words[index - 1])
        return UNKNOWN if is_noun and pair.startswith(("plan ", "plans ")) else FUTURE
    if wording.lang == "es" and compiled(r"han? \w+(?:[ai]do|ho|to)").fullmatch(pair):
        return PAST
    tense = tense_of_word(wording.accented[index], wording.lang)
    # In "will be held" and "será realizado" the participle has no tense of its own.
    is_passive = index and words[index - 1] in ("be", "ser", "sera", "seran", "serao")
    return UNKNOWN if tense == PAST and is_passive else tense


def tense_around(wording: Wording, start: int, end: int) -> int:
    """That of the verb before the phrase in its clause, or the next one, or an earlier one."""
    first, last = wording.index(start), wording.index(end - 1)
    earlier = range(first - 1, max(first - 60, -1), -1)
    stop = next((i for i in earlier if wording.words[i] in _NEW_CLAUSE), earlier.stop)
    later = range(last + 1, min(last + 40, len(wording.words)))
    # After "and" or a comma, the phrase may still belong to the verb before.
    pause = next((i for i in later if wording.words[i] in _NEW_CLAUSE), later.stop)
    # In "On Monday, men who will lose their jobs marched", the first verb is not the main one.
    relative = next((i for i in range(pause, later.stop) if wording.words[i] in _RELATIVES), None)
    inner = relative and next((i for i in range(relative, later.stop) if _tense_at(wording, i)), 0)
    for indices in (
        range(first - 1, stop, -1),
        range(later.start, pause),
        range(stop, earlier.stop, -1),
        (i for i in range(pause, later.stop) if i != inner),
    ):
        for index in indices:
            if tense := _tense_at(wording, index):
                return tense
            if wording.words[index] in ("is", "are") and index < first:
                return UNKNOWN  # The verbs before that one are another clause's.
    return UNKNOWN
