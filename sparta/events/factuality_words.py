"""The words that mark a protest as planned, denied or called off, in the spelling of `Wording`."""

from sparta.events.wording import any_of

HOLD = any_of(
    """be have go going hold holding stage staging launch launching organi[sz]e organi[sz]ing start
    begin embark join take taking lead mount observe resort proceed call carry undertake
    participate come sit commence declare engage ir irse hacer realizar iniciar convocar celebrar
    organizar declarar declararse salir comenzar llevar_a_cabo sumarse participar haber fazer entrar
    deflagrar promover sair aderir haver cruzar comecar"""
)
HELD = any_of(
    r"""held staged gone went joined taken been had was were there hubo hay habia ha han habido se
    hubiera haya declar\w+ realiz\w+ hici\w+ hizo fueron sali\w+ sum\w+ particip\w+ estan? houve
    tenha havido fez fizeram entr\w+ ader\w+ estao foram registr\w+"""
)
WILL_HOLD = (
    "(?:realiza|inicia|celebra|organiza|convoca|declara|comenza|comeca|entra|sald|sai|promove|suma"
    "|participa|ha|fa|hab|have|i|lleva|cruza)r(?:an?|ao|ia[nm]?|emos)"
)
LINK = any_of(
    "on in into to for out part up upon with ahead an? the another al en em de as una? uma? o la el"
)
ADVERB = any_of(
    r"not also soon again now then instead \w+ly \w+mente tambien tambem se today on_\w+day"
)
# These end the run of adjectives before a trigger.
BARRIER = any_of(
    r"""of in on at to for from by with and or but the that who which when while after before during
    since against over about as because if this these those their its his her ongoing current recent
    last yesterday continue end stop was were is are has have had said de del en a al con por para y
    e o que tras durante desde contra el la los las su sus do da dos das em no na com apos ao os as
    se continuar seguir mantener manter fin fim hasta ate until will would
    \w+ed(?<!ited)(?<!ated)(?<!ewed)(?<!nned)(?<!osed)(?<!uled)"""
)
# Before a verb.
AHEAD = any_of(
    r"""will shall ll would could (?<!\d_)(?<!th_)(?<!in_)(?<!the_)may might should must won_?t
    (?:plan|plans|planned|planning|inten[dt]\w*|threat\w*|vow\w*|promis\w+|pledg\w+|prepar\w+|set|due
    |expected|scheduled|likely|ready|poised|going|about|is|are|want\w*|hop\w+|vot(?:e|es|ed|ing)
    |right|permission|permit|refus\w+|whether|slated|supposed|balloted|not)_to
    (?:has|have)_(?:decided|resolved|agreed)_to consider(?:s|ing)? mull(?:s|ing)?
    (?:urg\w+|ask\w*|call\w*_(?:up)?on|invit\w+|appeal\w*|encourag\w+|expect\w*)(?:_[\w,]+){1,5}_to
    (?:va|van|vamos|iba|iban|llam\w+|convoc\w+|dispuest\w+|derecho|invit\w+|inst[aoe]\w*)_a
    amenaz\w+_(?:con|de) planea\w* preve\w* pretend\w+ podri?a\w* pueden? previsto
    vai vao(?!_as_) vamos ira irao iria iriam deve devem deverao pode podem poderao ameac\w+
    promet\w+ planej\w+ estudam? estudian? decidem deciden direito_de"""
)
# Before a noun.
ANNOUNCES = any_of(
    r"""plan plans planning threaten(?:s|ed|ing)? announc(?:e|es|ed|ing) prepar(?:e|es|ing)(?:_for)?
    (?:call|calls|called|calling|plans?|vot\w+|ballot\w*|brac\w+|notice|permission|permit)_for
    (?:threats?|warn\w*|notice|fears?|risk|possibility|event|case|ahead|eve|rumou?rs?)_of
    avert\w* avoid\w* prevent(?:s|ed)? forestall foil\w* thwart\w* rul\w+_out
    anunci(?:a|an|am|o|ou|aron|aram|ado) convoc(?:a|an|am|ar) prepara[nm]? aprova(?:m|ram)?
    aprovou aprueban? marcam? evit\w+ descart\w+ llam\w+_al? amenaz\w+_con ameac\w+_com
    (?:amenazas?|ameacas?|aviso|preaviso|indicativo|estado|posibilidad|possibilidade|caso|riesgo
    |risco)_de"""
)
PLANNED = any_of(
    r"""planned proposed threatened upcoming forthcoming impending looming possible potential
    scheduled intended imminent tomorrow_?s? next_\w+_s proxim[oa] posibles? possivel eventual
    futur[oa]s? inminente iminente"""
)
DAY_AHEAD = any_of(
    r"""tomorrow next_(?:week|month|year|\w+day) (?<!la_)(?<!esta_)manana(?!_de) amanha
    proxim[oa]_(?!(?:aos?|as?|d[oae]s?)_)\w+ \w+_que_(?:viene|vem)"""
)
# After a noun.
IS_AHEAD = any_of(
    r"""(?:planned|scheduled|set|slated|due|expected|called)_(?:for(?!_by)|to_(?:start|begin|take|be_held))
    (?:will|would|could|to)_(?:start|begin|commence|take_place|be_held|be_staged|kick) will_go_ahead
    (?:previst|programad|convocad|marcad|agendad|anunciad)[oa]s?_para(?!_(?:hoy|hoje|ayer|ontem
    |\w+[aei]r)_) tendra_lugar (?:vai|deve)_(?:comecar|acontecer|ocorrer) sera_realizad[oa]
    (?:se_)?(?:comenza|empeza|inicia|realiza|celebra|arranca|parti|sald|comeca|acontece
    |ocorre)r(?:an?|ao) looms?"""
)
NOT = any_of(
    "not never (?:did|do|does|has|have|had|were|was|are|is)n_?t nao nunca jamas nem tampoco"
)
DENIES = any_of(r"den(?:y|ies|ied) neg(?:o|ou|aron|aram|am?) niegan? desm[ie]+nt\w+")
TAKE_PLACE = any_of(
    r"""take_place took_place happen\w* materiali[sz]ed? go_ahead se_(?:realizo|produjo|celebro)
    tuvo_lugar aconteceu ocorreu"""
)
CALLED_OFF = any_of(
    r"""call(?:s|ed|ing)?_off cancel\w* postpon\w+ defer\w* put_off shelv\w+ scrapp\w+ averted
    descartad[oa] desconvoc\w+ aplaz\w+ posp[ou]\w+ adia(?:m|d[oa]|ram)? adiou desist\w+_d[aeo]"""
)
SUSPENDED = any_of(r"suspen[ds]\w+ withdr[ae]wn? ban(?:s|ned)? prohib\w+ proib\w+")
_LENGTH = r"(?:\w+_){1,3}(?:hours?|days?|weeks?|months?|horas?|dias?|semanas?|mes|meses)"
WAS_UNDER_WAY = any_of(
    rf"""(?:after|tras|despues_de|luego_de|apos|depois_de)_{_LENGTH}(?!_(?:of|de)_(?:talks|nego[ct]
    |convers|reuni|dialog)) (?:days?|weeks?|months?)_(?:old|long)
    (?:[4-9]|\d\d+|four|five|six|seven|eight|nine|ten)_day (?:week|month)_strike began begun started
    lasted entered since ongoing resum\w+ (?:return\w*|back)_to_work comenzo empezo
    inici(?:o|ou|ad[oa]) comecou duro durou durava llevaba mantenian? desde retom\w+ reanud\w+
    (?:volv|volt|vuelv)\w+_a[lo]_traba\w+"""
)
WAS_TO_START = any_of(
    """planned scheduled proposed threatened (?:due|set|was)_to_(?:start|begin) previst[oa]
    marcad[oa] programad[oa] convocad[oa]_para"""
)
WAS_TO_COME = f"{DAY_AHEAD}|{WAS_TO_START}"
FORBIDS = r"(?:banned|barred|outlawed|prohibited|prohibi(?:o|eron)|proibi(?:u|ram))"
# These show that a protest which was announced also took place.
WENT_AHEAD = any_of(
    r"""went_ahead began comenzo comecou heed(?:ed|ing) dispers\w+ broke_up gathered led_to
    (?:answered|answering|observed|followed)_(?:\w+_){1,2}call
    (?:drew|attracted|reunio|reuniu|paraly[sz]ed|paralizo)"""
)
