"""The form of a protest, from its trigger words and their sentence."""

from collections import Counter
from collections.abc import Iterable

from sparta.events.wording import Offsets, Wording, any_of, compiled, wording_of

_WAY = any_of(
    r"""\w*roads? \w*ways? streets? traffic bridges? entrances? gates? junctions? tracks? lanes?
    border routes? access carreteras? rutas? calles? vias? avenidas? autopistas? autovias? puentes?
    trafico transito accesos? circulacion rodovias? estradas? ruas? pistas? pontes? acessos? br
    marginal trecho faixas?"""
)
_STREETS = "(?:streets?|calles?|ruas?|avenidas?)"
_GAP = r"(?:[a-z\d]+_){0,4}?"
# At one position the earlier entry wins, so "hunger strike" is read before "strike".
_WORDS = {
    "other": r"""hunger_strikes? fast(?:s|ed|ing)? huelgas?_de_hambre greves?_de_fome ayuno jejum
        self_immolat\w+ petition\w* abaixo_assinado
        boycott?\w*(?!_(?:\w+_)?(?:class|lecture|work|dut|court)) boicot\w*""",
    "armed attack": r"""(?:air|drone|missile)_?strikes? bomb(?:s|ed|ings?)? blasts? explosions?
        explo[ds](?:ed|ion|ao|oes|iones|iu) detonat\w+ ambush\w* gunned gun_?(?:fire|battle|fight)
        shoot_?outs? assassinat\w+ kidnap\w* abduct\w+ landmines? grenades? ied atentados?
        emboscad\w+ tirote\w+ se[cq]uestr\w+ coche_bomba carro_bomba""",
    "strike": r"""strik(?:es?|ing|ers) struck_work walk_?outs? walk(?:ed|s|ing)?_(?:out|off)
        stoppages? down(?:ed|ing)?_(?:their_)?tools stay_?aways? stayed_away go_slow work_to_rule
        industrial_action bandhs? hartals? shut_?downs? stopp?(?:ed)?_work(?:ing)?
        boycott?\w*_(?:\w+_)?(?:class|lecture|work|dut|court)\w* huelg\w+ paros? greves? grevistas
        parali[sz]a\w+ cese_de_actividades cruz\w+_os_bracos brazos_caidos pararam pararon""",
    "blockade": rf"""block(?:ed|ing|ades?|aded|ading) blocks?_{_GAP}{_WAY} road_?blocks?
        (?:burn|queim|quem)\w+_(?:de_)?(?:t[iy]res|pneus|neumaticos|llantas) barricad\w+ r[ao]sta_roko
        rail_roko chakka_jam gherao\w* bloque\w+ piquetes?_en tranques? trancaco interdi[tc]\w+
        (?:cort|cerr|cierr|fech|tranc|obstru|interromp|interrump|clos|shut)\w*_{_GAP}{_WAY}""",
    "occupation": r"""occup(?:y|ied|ies|ying|ations?) sit_?ins? sit_down encampments? camp(?:ed|ing)
        (?:took|taken|taking)_over take_?over squatt(?:ed|ing) ocup(?:a|an|am|o|ou|ar\w*|ad\w+|ac\w+
        |ando)(?!_(?:\w+_){0,2}(?:calles?|ruas?|avenidas?)_) acamp\w+ encierros? encerr\w+ sentadas? invad\w+ invas(?:ao|oes|ion)
        tom(?:as?|aron|an|o|ad[oa]|aram)(?!_(?:\w+_){0,2}(?:calles?|ruas?|parte|plazas?)_)""",
    "riot": r"""riot(?:s|ed|ing|ers)?(?!_(?:police|gear|squad|officers)) clash\w* rampag\w+ loot\w+
        vandal\w+ arson torch(?:ed|ing) pelt\w+ ston(?:ed|ing) ransack\w+ unrest violence
        (?:threw|throwing|hurl\w+)_(?:\w+_)?(?:stones|rocks|bottles|bombs) turned_violent smash\w+
        set_(?:\w+_){0,3}(?:ablaze|alight|fire) disturbios? motin\w* motim enfrentamientos? saque\w+
        enfrentaron altercados choques apedre\w+ incendi\w+ destroz\w+ tumultos? confrontos?
        (?:queim|quem)ar\w+ burn(?:ed|t) depred\w+
        quebra_quebra rebeli(?:ao|on) revueltas?""",
    "demonstration": r"""protest\w* demonstrat\w+ demos? march\w* rall(?:y|ie[sd]|ying) picket\w*
        vigil\w* gather\w+ dharnas? processions? agitat\w+ slogans chant\w+ streets? assembled
        converged parad\w+ manif[ie]+st\w+ concentr\w+ mo[vb]iliz\w+ cacerol\w+ plant[oa]n\w*
        escraches? mitin piquetes? calles? ruas? atos? passeatas? carreatas? panelacos? comicios?
        caminhadas? caravanas? reuni\w+ congreg\w+ desfil\w+ march""",
}
_ATTACK = any_of(
    r"""attack\w* kill\w+ shot fir(?:ed?|ing) raid\w* storm\w+ atac\w+ ataques? mat(?:aron|aram|o|ou)
    asesin\w+ assassin\w+ dispar\w+"""
)
_ARMED = any_of(
    r"""militants? rebels? gunm[ae]n insurgents? maoists? naxal\w* terrorists? guerr?ill\w+
    armed_(?:men|groups?) militia\w* extremists? fighters guerrilh\w+ rebeldes terroristas
    (?:hombres|homens|grupos?)_armados? milicianos"""
)
_RULE = " (?:" + "|".join(f"({any_of(words)})" for words in _WORDS.values()) + ")(?= )"
# What others did, or what the protest was about, says nothing of its form.
_NOT_THEIR_ACT = (
    r"(?:police|officers|troops|soldiers|forces|policia|pm|agentes|against|over|contra|por"
    r"|after|tras|apos|threaten\w+|amenaz\w+|ameac\w+|will|would|not|no|sin|sem|without|nao)"
    r"(?: \w+){0,3}"
)


def form_of(
    text: str, start: int, end: int, triggers: Iterable[Offsets], lang: str | None = None
) -> str:
    """One of `event.FORMS`. Where the triggers only say "protest", the sentence may say how."""
    wording = wording_of(text, start, end, lang)
    spans = [wording.in_line(*trigger) for trigger in triggers]
    forms = [form for span in spans if (form := _form_at(wording, *span))]
    if set(forms) <= {"demonstration"}:
        is_general = all(
            compiled(r"protest|manif|demonstr|agitat").search(wording.line, *span) for span in spans
        )
        if is_general or not forms:
            forms += _forms_in_sentence(wording, has_trigger=bool(forms))
    return main_form(forms[:1] + [form for form in forms[1:] if form != "demonstration"])


def main_form(forms: Iterable[str]) -> str:
    """One form for an event, from those of its sentences in the order of the text.

    Any protest may be called a demonstration, so a more specific form wins if the first sentence
    or a quarter of them have it.
    """
    forms = list(forms)
    counts = Counter(form for form in forms if form not in ("demonstration", "other"))
    for form, count in counts.most_common():
        if form == forms[0] or 4 * count >= len(forms):
            return form
    return "demonstration" if "demonstration" in forms else next(iter(counts), "other")


def _form_at(wording: Wording, start: int, end: int) -> str | None:
    # The words after a trigger complete it, as in "cut the road" or "walked out".
    line = wording.line
    lead = len("hunger ") if wording.follows("hunger", start, 10) else 0
    lead = len("air ") if wording.follows("air", start, 6) else lead
    found = [
        _form_named(match.lastindex)
        for match in compiled(_RULE).finditer(line, start - 1 - lead, end + 60)
        if match.start() < end
    ]
    form = next((form for form in found if form != "demonstration"), found[0] if found else None)
    if form == "riot" or (not form and compiled(f" {_ATTACK} ").search(line, start - 1, end + 1)):
        is_armed = compiled(f" {_ARMED} ").search(line, max(start - 200, 0), end + 200)
        return "armed attack" if is_armed else "riot"
    if not form and wording.precedes(rf"(?:\w+ ){{0,2}}{_STREETS}", end):
        return "demonstration"  # "Ocuparam a avenida" and "filled the streets".
    return form


def _form_named(group: int | None) -> str:
    return list(_WORDS)[(group or 1) - 1]


def _forms_in_sentence(wording: Wording, has_trigger: bool) -> list[str]:
    forms = [
        _form_named(found.lastindex)
        for found in compiled(_RULE).finditer(wording.line)
        if not wording.follows(_NOT_THEIR_ACT, found.start() + 1, 50)
    ]
    # A bomb or a riot that stands beside "protest" is mostly its cause or its aftermath.
    return [form for form in forms if not has_trigger or form not in ("riot", "armed attack")]
