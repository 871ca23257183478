"""The words around a crowd's size, in the spelling of `Wording`."""

from sparta.events.wording import any_of

_SEVERAL = "(?:several|a few|few|(?:a )?couple(?: of)?|vari[oa]s|algun[oa]s|alguns|algumas)"
_THOUSANDS = "(?:thousands?|miles|millares|milhares)"
# Count Love's pattern: the least that the words can mean. The longer phrases come first.
VAGUE = {
    f"(?:hundreds of|(?:cientos|centenares|centenas) de|{_SEVERAL} hundred) {_THOUSANDS}": 100_000,
    f"(?:tens of|(?:decenas|dezenas) de) {_THOUSANDS}": 10_000,
    f"{_SEVERAL} {_THOUSANDS}": 2000,
    f"{_SEVERAL} (?:hundreds?|cientos|centenares|centenas)": 200,
    f"(?:{_SEVERAL} (?:dozens?|decenas|docenas|dezenas))|dozens|decenas|docenas|dezenas": 20,
    "millions|millones(?= de )|milhoes(?= de )": 1_000_000,
    "lakhs": 100_000,
    "thousands|miles(?= de | se | march| sal| protest)|millares|milhares|un millar|um milhar": 1000,
    "medio millar|meio milhar": 500,
    "dos centenares|duas centenas": 200,
    "tres centenares|tres centenas": 300,
    "hundreds|cientos|centenares|centenas|un centenar|u[nm]a centena": 100,
    "medio centenar|meia centena|una cincuentena": 50,
    "scores|una cuarentena": 40,
    "una treintena|tres dezenas": 30,
    "una veintena|duas dezenas": 20,
    "una quincena": 15,
    "half a dozen|media docena|meia duzia": 6,
    "a dozen|una d[eo]cena|uma dezena|uma duzia": 10,
}
# Numbers in one language that are ordinary words in another.
FALSE_FRIENDS = {"en": ("once", "miles", "dos", "mil"), "es": (), "pr": ("dos", "doce")}
ABOUT = any_of(
    """about around some nearly almost roughly approximately over more_than less_than fewer_than
    at_least up_to close_to as_many_as an_estimated between only just another the its their all
    unos unas cerca_de mas_de casi al_menos alrededor_de en_torno_a hasta entre otr[oa]s a l[oa]s
    sus uns umas mais_de quase pelo_menos ao_menos em_torno_de aproximadamente ate outr[oa]s os"""
)
PEOPLE = any_of(
    r"""people persons men women youths? children citizens residents locals natives students pupils
    members activists employees staff nurses doctors medics civilians peasants migrants immigrants
    refugees veterans parents mothers relatives families participants militants rebels gunmen monks
    nuns priests muslims christians hindus sikhs dalits tribals fans inmates tenants vendors
    operators pickets professionals graduates undergraduates servants kids girls boys faithful
    volunteers cadres opponents professors judges investors idps evictees businesspeople
    crowd mob attendees applicants retirees aspirants detainees wives widows pastors
    (?:former|ex|retired|demobili[sz]ed)_(?:\w+_)?(?:soldiers|troops|officers|fighters|combatants)
    (?:protest|demonstrat|support|work|teach|farm|min|driv|trad|villag|march|strik|riot|labou?r
    |lawy|learn|lectur|campaign|follow|pension|prison|dwell|own|rid|hawk|squatt|truck|dock|clean
    |sympathi[sz]|mourn|back|picket|seek|grow|agitat|settl|youngst|employ)[eo]rs
    \w+(?:ists|[^e]men|women|workers|[^m]ians|icans|eans)
    personas pessoas gente hombres homens mujeres mulheres jovenes jovens vecin[oa]s alumn[oa]s
    alun[oa]s miembros membros emplead[oa]s empregad[oa]s funcionari[oa]s obrer[oa]s operari[oa]s
    maestr[oa]s profes+or[ea]s docentes medic[oa]s enfermei?r[oa]s campesin[oa]s camponeses
    indigenas indios ciudadan[oa]s cidadaos familias familiares padres madres pais maes jubilad[oa]s
    aposentad[oa]s asistentes residentes universitari[oa]s sanitari[oa]s bancari[oa]s
    metalurgicos rodoviarios ferroviarios sem_terra sem_teto choferes vecinos afiliados
    (?:manifest|estudi?|particip|milit|simpatiz|integr|comerci|habit|ambul|in?m?migr|migr)antes
    (?:trabaja|trabalha|pesca|mora|pobla|servi|segui|vende|apoia|educa)dor[ea]s
    (?:agricul|produc?|conduc|oposi)tor[ea]s \w+istas
    (?:min|camion|caminhon|ganad|comun|piquet|cocal|bomb|petrol|garimp)ei?r[oa]s"""
)
# These are the crowd only where the sentence says that they protested.
BYSTANDERS = any_of(
    """police policemen officers cops soldiers troops gendarmes security personnel paramilitary
    passengers commuters travell?ers tourists customers patients victims hostages journalists
    motorists voters inhabitants spectators policias? policiais agentes efectivos efetivos soldados
    militares antidisturbios uniformados carabineros guardias pms pasajeros passageiros viajeros
    usuarios turistas clientes pacientes victimas vitimas periodistas jornalistas habitantes"""
)
POLICE = r"(?:\w+ ){0,4}(?:polici\w+|police\w*|cops|officers|agentes|antidisturbios|pms)"
THINGS = any_of(
    """jobs cuts schools shops cars vehicles buses trucks tractors houses homes flights cities towns
    countries states districts villages factories hospitals universities unions groups parties
    organi[sz]ations companies signatures arrests deaths protests marches empleos escuelas vehiculos
    camiones tractores vuelos ciudades paises sindicatos firmas empresas organizaciones empregos
    escolas veiculos caminhoes onibus voos cidades estados entidades"""
)
MEASURES = any_of(
    r"""% per percent por_ciento por_cento billion bn [ap]_?\.?_?m o_clock
    (?:of_|de_)?(?:(?:second|minute|hour|day|week|month|year|decade|minuto|hora|dia|semana|ano
    |dollar|euro|pound|rupee|shilling|franc|peso|tonne|ton|acre|hectare|metre|meter|metro|mile
    |litre|litro|kilomet\w+|quilometro|time)s?|mes|meses|km|naira|rand|dolares|reais|soles|veces)
    (?:de_)?(?:january|february|april|june|july|august|september|october|november|december|enero
    |febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre|diciembre|janeiro
    |fevereiro|marco|maio|junho|julho|setembro|outubro|novembro|dezembro)"""
)
LABELS = any_of(
    r"""[$€£₹] rs rs_\. sh ksh shs n r usd article section articulo artigo ley lei grade form class
    route highway ruta br km chapter number aged? covid dia g january february april june july
    august september october november december (?:on|since|of)_(?:march|may)
    (?:jan|feb|aug|sept?|oct|nov |dec)(?:_\.)?"""
)
BEFORE_A_YEAR = any_of(
    r"""in since from until the a early late mid en em desde ano year march may \d\d?_,
    (?<!cerca_)(?<!mas_)(?<!mais_)(?<!alrededor_)(?<!grupo_)(?<!torno_)del?"""
)
ENDS_A_NOUN_PHRASE = any_of(
    """in on at to for from by with of and or but the a an as that who which when while after
    before during against over into near is are was were has have had will said according en el la
    los las al del de con por para y e o que se segun segundo em no na nos nas do da das ao com
    contra os um uma un una foram fueron han"""
)
TAKE_PART = "(?:(?:have|had|has|are|were|also|han|se) ){0,2}" + any_of(
    r"""march(?:ed|ing)? protest(?:ed|ing)? demonstrat(?:e|ed|ing) rall(?:y|ied|ying) gather\w*
    (?:took|take|taken|taking)_(?:to|part) turn(?:ed)?_(?:out|up) c[oa]me_out join(?:ed)?
    attend(?:ed)? assembled converged massed stormed blocked occupied staged walked_(?:out|off)
    went_on struck rioted picketed chant(?:ed|ing) thronged flooded poured packed filled camped
    chained held_(?:\w+_){0,2}(?:protest|demo|rall|march|vigil|sit)\w* boycotted lined
    participated downed descended barricaded
    (?:march|protest|manif[ie]+st|concentr|particip|moviliz|mobiliz|bloque|ocup|congreg|tom|cort
    |fech|par|realiz|encaden)(?:aron|an|aban|ado|aram|am|avam) sal(?:en|ieron) sa(?:em|iram)
    reun(?:en|em|ieron|iram) acudieron asistieron foram_as vao_as fizeram fazem compareceram"""
)
PROTEST = any_of(
    r"""marched protest(?:ed|ing|aron|an|aram|am) demonstrat(?:ed|ing) rallied rioted mutinied
    took_to (?:go|went)_on_(?:\w+_)?strike walked_out
    (?:staged|held|organi[sz]ed)_(?:\w+_){0,2}(?:protest|demonstration|sit|march)s? marcharon
    marcharam se_manifestaron"""
)
DEMAND = "(?:to (?:protest|demand)|in protest|demand(?:ed|ing)|para (?:protestar|exigir))"
ENDS_A_SUBJECT = any_of(
    """as when while after before that but because where against to were was said cuando
    mientras tras contra quando enquanto apos (?!united|unemployed|armed|retired|displaced|based
    |disabled|affiliated|dressed|demobili[sz]ed|integrated|disgruntled)[a-z]+ed"""
)
_CROWD = any_of(
    """crowds? group mob horde turnout attendance gathering rally march protest demonstration
    procession multitud multidao grupo asistencia participacion publico marcha manifestacion
    manifestacao"""
)
CROWD_OF = any_of(
    f"""{_CROWD}_(?:of|de) numbering numbered attended_by
    {_CROWD}(?:_[a-z]+){{0,4}}_(?:estimated_at|(?:swelled|grew|grown|swelling)_to|drew|attracted
    |reuniu|reune|reunio|congrego|juntou)
    (?:number_of_(?:protesters|demonstrators|marchers)|turnout|attendance)_(?:was|reached)"""
)
JOINED_BY = (
    "(?:(?:joined|attended|protests?|march|rally|demonstrations?|sit in|strike) by|drew|draws"
    f"|dispersed?|by the|in their|were in)(?: {ABOUT})*"
)
TURNOUT = f"{_CROWD}|{PEOPLE}|organi[sz]ers|organizadores|convocantes|{TAKE_PART}"
_SOURCE = any_of(
    """police organi[sz]ers authorities officials unions? ministry witnesses policia organizadores
    convocantes organizacion organizacao pm sindicatos? gobierno governo"""
)
ESTIMATE_BEFORE = (
    rf"(?:(?:[,;]|y|e) (?:l[oa]s?|[oa]s?) {_SOURCE} (?:,|en|em)|"
    r"(?:put|puts|estimat\w+|cifr\w+|calcul\w+|estim\w+|situ\w+|elev\w+|rebaj\w+)"
    rf"(?: [a-z]+){{0,5}} (?:at|en|em|a)|estim\w+|counted|contabiliz\w+|calcul\w+"
    rf"|{_SOURCE} (?:said|say|says|claim\w*|reported|(?:habl|fal)\w+ (?:de|em))(?: there were)?"
    rf"|(?:segun|segundo|para) (?:[a-z]+ )?{_SOURCE} ,(?: (?:eram|foram|eran|fueron))?)"
    f"(?: {ABOUT})*"
)
ESTIMATE_AFTER = (
    "(?:according to|segun|segundo|de acordo com|de acuerdo con|conforme|para (?:a|os))"
)
# What stands after these is what the protest is about.
CAUSE = (
    r"(?:protest|march|demonstrat|rall|strik|riot|manif|huelga|greve)\w*"
    r"(?: (?!by |of |de )[a-z]+){0,5}"
    r" (?:against|after|for|over [a-z]+|to (?:demand|protest)|demanding|an? [a-z]+ to|por|contra"
    r"|pel[oa]s?|para (?:exigir|pedir)|tras|apos)"
    r"(?: (?!(?:as|when|while|with|and|by) )[a-z]+){0,6}"
)
# Verbs and nouns whose object is not the crowd.
DONE_TO = any_of(
    r"""arrest(?:ed|ing|s)? detain(?:ed|ing)? kill(?:ed|ing|s)? injur(?:ed|ing) wound(?:ed|ing)
    jail(?:ed|ing)? sentenc(?:ed|ing) releas(?:ed?|ing) freed? rounded_up shot
    shot_dead sack(?:ed|ing)? fired dismiss(?:ed|ing)? la(?:y|id|ying)_off expel(?:led)?
    suspend(?:ed)? evict(?:ed|ing)? retrench(?:ed)? abducted kidnapped displac(?:ed|ing) booked
    represent(?:s|ing|ed)? employ(?:s|ing|ed) affect(?:s|ing|ed)? hire recruit
    will_mobili[sz]e reinstate deployed
    expect(?:s|ed|ing)? toll(?:_\w+){1,3} keep(?:s|ing) kept
    home_to left leav(?:es|ing) signed_by dej(?:o|a|aron) deix(?:ou|a|aram)
    (?:support|memory)_of solidarity_with (?:apoyo|apoio)_a
    (?:arrests?|deaths?|killings?|release|detention|sacking|dismissal|massacre|murder|layoffs?
    |eviction|expulsion|suspension|abduction|kidnapping|reinstatement|retrenchment|population
    |resettlement|trial|lives|disappearance|membership|workforce|city|town|country|nation)_of
    det(?:uvo|uvieron|iene|ienen|ener|eve|iveram) arrest\w+ prend(?:eu|eram|e) mat(?:o|ou|aron|aram)
    hiri\w+ feri(?:u|ram) desped\w+ despidi\w+ demit\w+ afect\w+ afet\w+ represent[ao]\w* agrupa
    emplea emprega prejudic\w+ (?:detenid|arrestad|pres|detid|herid|ferid)[oa]s murieron morreram
    (?:despidos?|detencion|muertes?|liberacion|libertad|asesinato|desaparicion|demiss(?:ao|oes)
    |prisao|mortes?|libertacao|assassinato|poblacion|populacao|plantilla|desalojo|despejo|saldo
    |contratacion|contratacao|reincorporacion|readmissao)_d(?:e|os|as)"""
)
_AUXILIARY = any_of(
    r"""were was are have has had been being also later reportedly who got fueron han sido son
    yesterday today now still briefly seriously left on \w+day resultaron quedaron foram sao ficaram
    acabaram que"""
)
SUFFERED = f"(?:{_AUXILIARY} ){{0,4}}" + any_of(
    r"""murdered kidnapped arrested detained killed injured wounded hurt dead died jailed
    charged sentenced released
    hospitali[sz]ed missing shot displaced homeless stranded affected fled booked remanded convicted
    appeared lost_their taken_into in_(?:police_)?(?:custody|prison|jail) treated rounded_up
    expected (?:were|been)_(?:held|sacked|fired
    |dismissed|laid_off|treated|suspended|expelled|deployed) signed confirmed murieron morreram
    fallecieron
    (?:detenid|arrestad|herid|muert|lesionad|fallecid|asesinad|afectad|desaparecid|pres|detid|ferid
    |mort|afetad|procesad|imputad)[oa]s (?:fueron|foram|sido)_(?:despedid|demitid)[oa]s"""
)
