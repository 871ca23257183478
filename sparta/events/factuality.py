"""Whether a protest took place, or was only planned, threatened, called off, denied or imagined."""

from sparta.events import factuality_words as words
from sparta.events.tense import FUTURE, PAST, tense_of_word
from sparta.events.wording import Offsets, Wording, compiled, wording_of

# A cue counts only when nothing but "hold a big ..." stands between it and the trigger, so that
# "will compensate the victims of the riot" stays a riot.
_KIND = rf"(?: (?!{words.BARRIER} )\w+){{0,4}}"
_HOLD_A = f"(?: {words.LINK}){{0,3}}{_KIND}"
_THEN = f"(?: {words.ADVERB}){{0,2}}(?:(?: {words.HOLD}){{1,2}}{_HOLD_A})?"
_A = "(?:an?|another|una?|uma?)"
_THE = "(?:the|its|their|his|her|la|el|los|las|sus?|os?|as?|suas?|seus?)"
_OWN_WORDS = rf"(?:(?:of|by|de|d[oa]s?|del|in|en|em) )?(?:(?!{words.BARRIER} )\w+ ){{0,2}}"
_IS = "(?:is|are|was|were|has|have|had|been|esta|estava|estaba|fue|ha|sido|foi|quedo|se)"
_WHICH = f"(?:, )?(?:(?:which|that|que) )?(?:{_IS} ){{0,2}}"
_STRIKE_TALK = tuple(f"strike {word}" for word in ("threat", "notice", "ballot", "vote", "plan"))
_SELDOM_ANNOUNCED = ("sit in", "occupation", "blockade", "fast", "hunger", "dharna", "agitation")
_ON = "(?:(?:on|for|from|para|el|del|de|da|do|na|no|a partir) ){0,3}"


def has_happened(
    text: str, start: int, end: int, trigger: Offsets, lang: str | None = None
) -> bool:
    """False only where the sentence says that this trigger's protest has not taken place."""
    wording = wording_of(text, start, end, lang, around=trigger)
    first, last = wording.in_line(*trigger)
    if first == last:
        return True
    if _is_denied(wording, first, last):
        return False
    own = wording.accented[wording.index(first) : wording.index(last - 1) + 1][:2]
    tenses = [tense_of_word(word, wording.lang) for word in own]
    if FUTURE in tenses:
        return False
    if PAST in tenses and not wording.follows("be|have|ser", first, 8):
        return True
    return not (
        _lies_ahead(wording, first, last)
        or _is_imagined(wording, first, last)
        or _was_called_off(wording, first, last)
        or _is_forbidden(wording, first, last)
    )


def _is_denied(wording: Wording, first: int, last: int) -> bool:
    no = (
        f"(?:{words.NOT}|no)" if wording.lang == "es" else words.NOT
    )  # Portuguese "no" is "in the".
    none = (
        "no(?! (?:one|to|more|less|fewer|end) )"
        if wording.lang == "en"
        else r"(?<! a )n[ie]n[gh]u[nm]a?"
    )
    verbs = f"(?: (?:{words.HELD}|{words.HOLD}|{words.LINK}|any|yet)){{0,5}}"
    denies = (
        rf"{words.DENIES}(?: (?:that|que|reports|rumou?rs|claims|of)){{0,2}}(?: {_THE})?{_KIND}"
    )
    # In "denied that the march was violent", the march is taken for granted.
    is_given = wording.follows("the|la|el|o", first, 8)
    return (
        wording.follows(f"{no}{verbs}|(?:without|sin|sem)(?: any)?", first, 60)
        or wording.follows(f"(?:were|was|been|is|are) {none}{_KIND}|{none}", first, 50)
        or (not is_given and wording.follows(f"{denies}{verbs}", first))
        or wording.precedes(rf"{_OWN_WORDS}(?:(?:did )?{no}|failed to) {words.TAKE_PLACE}", last)
    )


def _lies_ahead(wording: Wording, first: int, last: int) -> bool:
    if wording.follows(rf"(?:refus|hop|want)\w+ to (?:join|take part in) the{_KIND}", first):
        return False
    if wording.follows(f"{words.AHEAD}{_THEN}|{words.WILL_HOLD}{_HOLD_A}", first):
        return True
    # "Will march to the square and block the road", "will lead her members in a march".
    joined = r"(?:will|would|plans? to|threat\w+ to) (?:(?!\w+ed |but |who |that )\w+ ){1,8}"
    is_plural = wording.line[last - 1] == "s"
    if not is_plural and wording.follows(f"{joined}(?:in a{_KIND}|and|and then)", first):
        return True
    # A headline: "Nurses to strike". In "Farmers block roads to protest", they did.
    subject = "{0,1}" if wording.line.startswith(("protest", "demonstrat"), first) else "{0,3}"
    if first < 100 and compiled(rf" (?:(?!\w+ed |to )\w+ ){subject}\w+s to{_THEN} ").fullmatch(
        wording.line, 0, first
    ):
        return True
    return _is_announced(wording, first, last) and not wording.has(words.WENT_AHEAD)


def _is_announced(wording: Wording, first: int, last: int) -> bool:
    # Tomorrow is the day of the meeting in "will meet the leaders of the strike tomorrow".
    is_running = wording.line.endswith("ing", 0, last) or wording.follows(
        f"(?:end|continue|resume|suspend|off|of|about|over) {_THE}{_KIND}", first
    )
    return (
        wording.follows(f"{words.ANNOUNCES}(?: {_A})?{_KIND}|{words.PLANNED}{_KIND}", first)
        or wording.precedes(f"{_OWN_WORDS}{_WHICH}{words.IS_AHEAD}", last)
        or wording.line.startswith(_STRIKE_TALK, first)
        or (not is_running and wording.precedes(f"{_OWN_WORDS}{_ON}{words.DAY_AHEAD}", last))
        or (
            wording.follows(rf"(?:call|convoc|marc|program|agend)\w+(?: {_A})?{_KIND}", first)
            and wording.precedes(rf"{_OWN_WORDS}(?:for \w+day|para (?:el|o|a|los|est[ea]))", last)
        )
    )


def _is_forbidden(wording: Wording, first: int, last: int) -> bool:
    is_banned = wording.follows(
        rf"{words.FORBIDS}(?: (?:{_THE}|{_A}|all){_KIND}|(?: \w+){{1,3}} from{_THEN})", first
    ) or wording.precedes("(?:is|are) (?:illegal|banned|rare|common|forbidden)", last)
    # A ban is often defied, or follows the protest.
    defied = rf"{words.WENT_AHEAD}|but|though|although|despite|def[iy]\w*|after|pero|mas|tras|apos"
    return is_banned and not wording.has(defied)


def _is_imagined(wording: Wording, first: int, last: int) -> bool:
    if wording.follows("the|its|their|this" if wording.lang == "en" else f"{_THE}|esta", first, 10):
        return False
    if wording.follows(f"(?:if|unless|whether|si|caso)(?: {_THE}| {_A})?{_KIND}{_THEN}", first):
        return True
    is_subject = wording.follows(f"(?:{_A}|any|cualquier|qualquer){_KIND}", first, 40)
    if wording.lang == "en":
        return is_subject and wording.precedes("would|could|will|might", last)
    following = wording.index(last - 1) + 1
    return is_subject and FUTURE in [
        tense_of_word(word, wording.lang) for word in wording.accented[following : following + 1]
    ]


def _was_called_off(wording: Wording, first: int, last: int) -> bool:
    def is_object_of(verb: str) -> bool:
        # Nobody is asked, or refuses, to call off a strike that has not begun.
        if wording.follows(f"(?:to|not) {verb}(?: {_THE}){_KIND}", first):
            return wording.has(words.WAS_TO_COME)
        return wording.follows(f"{verb}(?: {_THE}| {_A})?{_KIND}", first) or (
            wording.precedes(f"{_OWN_WORDS}(?:{_IS} ){{1,3}}{verb}", last)
            and not wording.follows(f"(?:by|of|to|during|por|pel[oa])(?: {_THE})?{_KIND}", first)
        )

    is_split = wording.follows(rf"call\w* {_THE}{_KIND}", first) and wording.precedes("off", last)
    if is_split or is_object_of(words.CALLED_OFF):
        if wording.line.startswith(_SELDOM_ANNOUNCED, first):
            return wording.has(words.WAS_TO_COME)
        return not wording.has(words.WAS_UNDER_WAY) or wording.has(words.WAS_TO_START)
    # A strike is mostly suspended once it is under way.
    return is_object_of(words.SUSPENDED) and wording.has(words.WAS_TO_START)
