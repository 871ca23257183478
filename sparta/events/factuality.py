"""Whether a protest took place, or was only planned, threatened, called off, denied or imagined."""

from sparta.events.tense import FUTURE, PAST, tense_of_word
from sparta.events.wording import Offsets, Wording, any_of, wording_of

# A cue counts only when nothing but "hold a big ..." stands between it and the trigger, so that
# "will compensate the victims of the riot" stays a riot.
_HOLD = any_of(
    r"""be have been go going hold holding stage staging launch launching organi[sz]e organi[sz]ing
    start begin embark join take taking lead mount observe resort proceed call carry undertake
    participate come sit down walk commence declare do make engage
    ir irse hacer realizar iniciar convocar celebrar organizar declarar declararse salir comenzar
    llevar_a_cabo sumarse participar haber fazer entrar deflagrar promover sair aderir haver cruzar
    comecar"""
)
_LINK = any_of(
    "on in into to for out part up upon with ahead an? the another a_la al en em de as un una um uma o la el"
)
_BARRIER = any_of(
    """of in on at to for from by with and or but the that who which when while after before during
    since against over about as because if this these those their its his her ongoing current recent
    last yesterday continue end stop was were is are has have had said de del en a al con por para y
    e o que tras durante desde contra el la los las su sus do da dos das em no na com apos ao os as
    se continuar seguir mantener manter fin fim"""
)
_KIND = rf"(?: (?!{_BARRIER} |\w+ed(?<!ited)(?<!ated)(?<!ewed) )\w+){{0,4}}"
_ADVERB = r"(?: (?:not|also|soon|again|now|then|still|\w+ly|\w+mente|tambien|tambem|se))"
_THEN = rf"{_ADVERB}{{0,2}}(?:(?: {_HOLD}){{1,2}}(?: {_LINK}){{0,3}}{_KIND})?"
_A = rf"(?: (?:an?|another|more|un|una|um|uma|nuev[oa]s?|nov[oa]s?|mas|mais|la|el|o))?{_KIND}"

_AHEAD = any_of(
    r"""will shall ll would could may might should must won_t wont
    (?:plan|plans|planned|planning|intend\w*|threat\w*|vow\w*|promis\w+|pledg\w+|prepar\w+|set|due
    |expected|scheduled|likely|ready|poised|going|about|is|are|want\w*|hop\w+|vot(?:e|es|ed|ing)
    |right|permission|permit|refus\w+|whether|free|slated|supposed|balloted)_to
    (?:has|have)_(?:decided|resolved|agreed)_to consider(?:s|ing)? mull(?:s|ing)?
    (?:urg|ask|call|invit|appeal|encourag|exhort|warn)\w*(?:_\w+){1,4}_to
    (?:va|van|vamos|iba|iban|llam\w+|convoc\w+|dispuest\w+|derecho|invit\w+|inst[aoe]\w*)_a
    amenaz\w+_(?:con|de) planea\w* preve\w* pretend\w+ podri?a\w* puede\w* previsto
    vai vao vamos ira irao iria iriam deve devem deverao pode podem poderao ameac\w+ promet\w+
    planej\w+ estudam? estudian? decidem deciden direito_de"""
)
_FUTURE_HOLD = any_of(
    r"""(?:realiza|inicia|celebra|organiza|convoca|declara|comenza|comeca|entra|sald|sai|promove
    |suma|participa|ha|fa|hab|have|i|lleva|cruza)r(?:an?|ao|ia[nm]?|emos)"""
)
_ANNOUNCES = any_of(
    r"""plan plans planning threaten(?:s|ed|ing)? announc(?:e|es|ed|ing) prepar(?:e|es|ing)(?:_for)?
    (?:call|calls|called|calling|plans?|vot\w+|ballot\w*|brac\w+|notice|permission|permit)_for
    (?:threats?|warn\w*|notice|fears?|risk|possibility|event|case|ahead|eve|rumou?rs?)_of
    avert\w* avoid\w* prevent(?:s|ed)? forestall foil\w* thwart\w* rul\w+_out
    anunci(?:a|an|am|o|ou|aron|aram|ado) convoc(?:a|an|am|ar) prepara[nm]? aprova(?:m|ram)?
    aprovou aprueban? marcam? evit\w+ descart\w+ (?:amenazas?|ameacas?|aviso|preaviso|indicativo
    |estado|convocatoria|posibilidad|possibilidade|caso|riesgo|risco)_de"""
)
_PLANNED = any_of(
    "planned proposed threatened upcoming forthcoming impending looming possible potential "
    "scheduled intended imminent would_be any tomorrow_?s? next_\\w+_s proxim[oa] posibles? "
    "possivel eventual futur[oa]s? inminente iminente cualquier qualquer"
)
_DAY_AHEAD = any_of(
    r"""tomorrow next_(?:week|month|year|\w+day) (?<!la_)(?<!esta_)manana amanha proxim[oa]_(?!a_|d[oae]_)\w+
    \w+_que_(?:viene|vem)"""
)
_WHICH = r"(?:, )?(?:(?:which|that|que) )?(?:(?:is|are|was|were|has|have|had|been|esta|estava|estaba) ){0,2}"
_OWN_WORDS = rf"(?:(?:of|by|de|d[oa]s?|del|in|en|em) )?(?:(?!{_BARRIER} )\w+ ){{0,2}}"
_IS_AHEAD = any_of(
    r"""(?:planned|scheduled|set|slated|due|expected|called)_(?:for|to_(?:start|begin|take|be_held))
    (?:will|would|could|to)_(?:start|begin|commence|take_place|be_held|go_ahead|be_staged|kick)
    (?:previst|programad|convocad|marcad|agendad|anunciad)[oa]s?_para
    (?:se_)?(?:comenza|empeza|inicia|realiza|celebra|arranca|parti|sald|comeca|acontece|ocorre)r(?:an?|ao)
    tendra_lugar (?:vai|deve)_(?:comecar|acontecer|ocorrer) sera_realizad[oa]
    looms? threats? notice ballot vote plans? warning"""
)
_NOT = any_of(
    "not never didn_?t don_?t doesn_?t hasn_?t haven_?t weren_?t wasn_?t nao nunca jamas nem ni tampoco"
)
_HELD = any_of(
    r"""held staged gone went joined taken hubo hay habia ha han habido se declar\w+ realiz\w+ hici\w+
    hizo fueron sali\w+ sum\w+ particip\w+ estan? houve fez fizeram entr\w+ ader\w+ estao foram
    registr\w+ on there was"""
)
_DENIES = (
    r"(?:den(?:y|ies|ied)|neg(?:o|ou|aron|aram|am?)|niegan?|desm[ie]+nt\w+)"
    rf"(?: (?:that|que|reports|rumou?rs|claims|of)){{0,2}}(?: (?!{_BARRIER} )\w+| the| l[oa]s| [oa]s){{0,3}}"
    rf"(?: (?:had|have|were|was|been|hubiera|haya|tenha|{_HELD}|{_HOLD}|{_LINK})){{0,4}}"
)
_CALLED_OFF = any_of(
    r"""call(?:s|ed|ing)?_off cancel\w* postpon\w+ defer\w* put_off shelv\w+ scrapp\w+ abandon\w+
    withdr[ae]wn? dropp?(?:ed|s) desconvoc\w+ aplaz\w+ posp[ou]\w+ adia(?:m|d[oa]|ram)? adiou
    desist\w+_d[aeo]"""
)
_SUSPENDED = r"(?:suspen[ds]\w+|ban(?:s|ned)?|prohib\w+|proib\w+)"
_ITS = rf"(?: (?:the|an?|its|their|his|her|la|el|su|sus|una?|o|sua|uma?|of|de))*{_KIND}"
_COUNTED_DAYS = r"(?:\w+ ){1,3}(?:hours?|days?|weeks?|months?|horas?|dias?|semanas?|mes|meses)"
_WAS_UNDER_WAY = (
    rf"(?:after|for|tras|despues de|luego de|apos|depois de) {_COUNTED_DAYS}"
    r"(?! of (?:talks|negot\w+)| de (?:negoc|convers|reuni|dialog)\w+)"
    r"|(?:days?|weeks?|months?) (?:old|long)|began|begun|started|lasted|entered|since|ongoing"
    r"|resum\w+|(?:return\w*|back) to work|comenzo|empezo|inici(?:o|ou|ad[oa])|comecou|duro|durou"
    r"|durava|llevaba|mantenian?|desde|retom\w+|reanud\w+|(?:volv|volt|vuelv)\w+ a[lo] traba\w+"
)
_IF = r"(?:if|unless|whether|si|caso|should)(?: (?!that |que )\w+){0,4}"


def has_happened(
    text: str, start: int, end: int, trigger: Offsets, lang: str | None = None
) -> bool:
    """False only where the sentence says that this trigger's protest has not taken place."""
    wording = wording_of(text, start, end, lang, around=trigger)
    first, last = wording.in_line(*trigger)
    if first == last:
        return True
    words = range(wording.index(first), wording.index(last - 1) + 1)
    tenses = [tense_of_word(wording.accented[index], wording.lang) for index in words]
    if _is_denied(wording, first, last):
        return False
    if wording.lang != "en" and FUTURE in tenses[:2]:
        return False
    if PAST in tenses[:2] and not wording.follows("be|have|ser", first, 8):
        return True
    return not (_lies_ahead(wording, first, last) or _was_called_off(wording, first, last))


def _is_denied(wording: Wording, first: int, last: int) -> bool:
    no = _NOT if wording.lang != "es" else f"(?:{_NOT}|no)"  # In Portuguese, "no" is "in the".
    none = (
        "(?:no|without(?: any)?)" if wording.lang == "en" else "(?:sin|sem|ningun\\w*|nenhum\\w*)"
    )
    return (
        wording.follows(rf"{no}(?: (?:{_HELD}|{_HOLD}|{_LINK}|any|yet)){{0,5}}", first, 60)
        or wording.follows(f"{none}(?: such| major| further)?", first, 24)
        or wording.follows(_DENIES, first)
        or wording.precedes(
            rf"{_OWN_WORDS}(?:(?:did )?{no}|failed to) (?:take place|took place|happen\w*"
            r"|materiali[sz]ed?|go ahead|se (?:realizo|produjo|celebro)|tuvo lugar|aconteceu|ocorreu)",
            last,
        )
    )


def _lies_ahead(wording: Wording, first: int, last: int) -> bool:
    if wording.follows(f"{_AHEAD}{_THEN}|{_FUTURE_HOLD}(?: {_LINK}){{0,3}}{_KIND}", first):
        return True
    if wording.follows(_IF, first, 50) and not wording.follows("the|la|el|a|o|this|esta", first, 8):
        return True
    is_planned = (
        wording.follows(f"{_ANNOUNCES}{_A}|{_PLANNED}{_KIND}", first)
        or wording.precedes(f"{_OWN_WORDS}{_WHICH}{_IS_AHEAD}", last)
        or wording.precedes(
            rf"{_OWN_WORDS}(?:(?:on|for|from|para|el|del|de|da|do|na|no|a partir) ){{0,3}}{_DAY_AHEAD}",
            last,
        )
    )
    return is_planned and not wording.has(r"went ahead|began|started|comenzo|comecou")


def _was_called_off(wording: Wording, first: int, last: int) -> bool:
    def is_object_of(verb: str) -> bool:
        return wording.follows(f"{verb}{_ITS}", first) or wording.precedes(
            rf"{_OWN_WORDS}(?:(?:is|was|were|has|have|had|been|fue|ha|sido|foi|e|quedo|se) ){{1,3}}{verb}",
            last,
        )

    if is_object_of(_CALLED_OFF):
        return not wording.has(_WAS_UNDER_WAY)
    # A strike is mostly suspended once it is under way, and a ban is often defied.
    return is_object_of(_SUSPENDED) and wording.has(
        rf"{_DAY_AHEAD}|planned|scheduled|due to (?:start|begin)|previst[oa]|marcad[oa]|convocad[oa] para"
    )
