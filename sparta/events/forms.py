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
    "other": r"""hunger_strikes? fast(?:s|ed|ing)? refus\w+_food huelgas?_de_hambre greves?_de_fome
        ayuno jejum immolat\w+ set_\w+self_(?:on_fire|ablaze|alight) petition\w* abaixo_assinado
        boicot\w* (?<!class_)boycott?\w*(?!_(?:\w+_)?(?:class|lecture|work|dut|court))""",
    "armed attack": r"""(?:air|drone|missile)_?strikes? (?<!petrol_)bomb(?:s|ed|ings?|a)? blasts?
        explo[ds](?:ed|ions?|ao|oes|iones|iu|ives) bl[eo]wn?_(?:\w+self_)?up detonat\w+ ambush\w*
        gunned gun_?(?:fire|battle|fight) shoot_?outs? shootings? shot_(?:dead|at) exchange_of_fire
        opened_(?:\w+_)?fire (?:suicide|terror|terrorist)_attacks? massacre\w* assassinat\w+
        kidnap\w* abduct\w+ landmines? grenades? ied atentados? emboscad\w+ tirote\w+ masacre
        se[cq]uestr\w+ dinamit\w+""",
    "strike": r"""strik(?:es?|ing|ers) struck walk_?outs? walk(?:ed|s|ing)?_(?:out|off) stoppages?
        down(?:ed|ing)?_(?:their_)?(?:tools|shutters) (?:tools?|pen|chalk)_down stay_?aways?
        stayed_(?:away|off) go_slow work_to_rule industrial_action bandhs? hartals? shut_?downs?
        (?:stopp?|ceas)(?:ed?)?_(?:work|working|production) abstain\w+_from mass_(?:casual_)?leave
        withdrew_their_(?:labou?r|services) sick_?outs? class_boycotts?
        boycott?\w*_(?:\w+_)?(?:class|lecture|work|dut|court)\w* huelg\w+ paros? greves? grevistas
        parali[sz]a\w+ cese_de_actividades cruz\w+_os_bracos brazos_caidos parar[aoe][mn]""",
    "blockade": rf"""block(?:ed|ing|ades?|aded|ading) blocks?_{_GAP}{_WAY} road_?blocks? barricad\w+
        (?:burn|queim|quem)\w+_(?:de_)?(?:t[iy]res|pneus|neumaticos|llantas) obstruct\w+ roko
        chakka_jam gherao\w* sieges? besieg\w+ bloque\w+ tranques? tranca\w+ interdi[tc]\w+
        guarimbas? (?:cort|cerr|cierr|fech|obstru|interromp|interrump|clos|shut|imped|impid|barr
        |trav)\w*_{_GAP}{_WAY}""",
    "occupation": r"""occup(?:y|ied|ies|ying|ations?) sit_?ins? sit_down encampments? camp(?:ed|ing)
        pitched_tents (?:took|taken|taking)_over take_?over squatt(?:ed|ing) acamp\w+ encierros?
        encerr(?:aron|ados) sentadas? invad\w+ invas(?:ao|oes|ion)
        ocup(?:a|an|am|o|ou|ar\w*|ad\w+|ac\w+|ando)(?!_(?:\w+_){0,2}(?:calles?|ruas?|avenidas?)_)
        tom(?:as?|aron|an|o|ad[oa]s?|aram)(?!_(?:\w+_){0,2}(?:calles?|ruas?|parte|plazas?)_)""",
    "riot": r"""riot(?:s|ed|ing|ers)?(?!_(?:police|gear|squad|officers)) clash\w* rampag\w+ loot\w+
        vandal\w+ arson torch(?:ed|ing) pelt\w+ ston(?:ed|ing) stone_throwing ransack\w+ unrest
        violence turned_violent smash\w+ trashed damag(?:ed|ing) overturned scuffl\w+ fought battles
        lynch\w+ disturbances? mutin\w+ assault\w+ burn(?:ed|t)(?!_(?:\w+_)?(?:effig|cop|flag))
        (?:threw|throw\w+|hurl\w+|lobb\w+)_(?:\w+_)?(?:stones|rocks|bricks|bottles|petrol|molotov)
        sett?(?:ing)?_(?:\w+_){0,3}(?:ablaze|alight|fire) disturbios? motin\w* motim desmanes
        saque\w* enfrent(?:amientos?|aron) altercados choques? chocaron apedre\w+ incendi\w+
        destroz\w+ (?:lanz|arroj|jog|atir)\w+_(?:piedras|pedras|coc?[tq]\w+)
        (?:prend|ate)\w+_f(?:ue|o)go (?:queim|quem)(?:ar\w+|o|ou|ad\w+) tumultos? confrontos?
        depred\w+ quebra_quebra rebeli(?:ao|on) revueltas? revoltas?""",
    "demonstration": r"""protest\w* demonstrat\w+ demos? march\w* rall(?:y|ie[sd]|ying) picket\w*
        vigil\w* gather\w+ dharnas? morchas? satyagraha processions? agitat\w+ stir slogans chant\w+
        streets? assembled converged parad\w+ placards banners? effig\w+ human_chains? meetings?
        chained heckl\w+ booed sang singing toyi flags manif[ie]+st\w+ concentr\w+ mo[vb]iliz\w+
        (?:cacerol|bocin|tractor|bander|ruid)azos? (?:panel|buzin|apit)acos? plant[oa]n\w*
        escraches? mitin piquetes? calles? ruas? ac?tos? passeatas? carreatas? comicios?
        camin(?:at|had)as? caravanas? reuni\w+ congreg\w+ desfil\w+ encaden\w+ abuche\w+
        vai(?:aram|as) consignas pancartas? cartazes faixas""",
}
_ATTACK = any_of(
    r"""attack\w* kill\w+ shot fir(?:ed?|ing) raid\w* storm\w+ atac\w+ ataques?
    mat(?:aron|aram|o|ou) asesin\w+ assassin\w+ dispar\w+"""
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
    # The words beside a trigger complete it, as in "cut the road" or "hunger strike".
    line = wording.line
    lead = next(
        (len(word) for word in ("hunger ", "air ") if line.endswith(f" {word}", 0, start)), 0
    )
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
