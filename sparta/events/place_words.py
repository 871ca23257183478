"""The words around place names in English, Spanish and Portuguese, and the key of a name."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

DATA = Path(__file__).with_name("place_data")
# Accents may be stored apart from their letters.
WORD = re.compile(r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*|&")
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ʻ": " ", "ʼ": " "}
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")
)
_SHORT = {"saint": "st", "sainte": "ste", "fort": "ft", "mount": "mt", "&": "and"}


@lru_cache(maxsize=50_000)
def word_key(word: str) -> str:
    word = word.casefold()
    if not word.isascii():
        word = " ".join(unicodedata.normalize("NFKD", word).translate(_LETTERS).split())
    return _SHORT.get(word, word)


def name_key(name: str) -> str:
    """What the spellings of a name share: `Saint-Étienne` and `ST. ETIENNE` are `st etienne`."""
    return " ".join(map(word_key, WORD.findall(name)))


def _keys(words: str) -> frozenset[str]:
    return frozenset(map(word_key, words.split()))


@cache
def ordinary_words() -> frozenset[str]:
    """Words of the three languages that are also the name of some town."""
    return _keys((DATA / "ordinary_words.txt").read_text("utf-8")) | NEVER


AND = _keys("and y e or ou")
OF = _keys("of de del do da dos das")
ARTICLES = _keys("the el la los las o a os as")
# What follows one of these is probably a place.
AT = _keys("""in at near across outside throughout around through into en em no na nos nas
    hacia hasta até""")
TOWARDS = _keys("to from of on towards toward de del do da desde a ao para por pelo pela")
TOWN_WORDS = _keys("""city cities town towns village villages capital township suburb suburbs port
    municipality borough ciudad ciudades localidad municipio pueblo cidade cidades vila concelho
    streets calles ruas downtown centre center centro outskirts afueras arredores periferia""")
PROVINCE_WORDS = _keys("""state province region department county oblast governorate prefecture
    district division territory estado provincia região departamento comunidad distrito""")
PARTS = _keys("""north south east west northern southern eastern western central northeast
    northwest southeast southwest northeastern northwestern southeastern southwestern greater
    metro metropolitan inner upper lower upstate rural suburban coastal nearby neighbouring
    neighboring old area norte sur sul este leste oeste noreste nordeste noroeste sureste sudeste
    suroeste sudoeste gran grande zona interior litoral metropolitana pleno plena todo toda""")
# "Oxford Street" is not in Oxford, nor "Avenida Paulista" in Paulista.
STREET_AFTER = _keys("""street st road rd avenue ave boulevard blvd square drive lane way highway
    place park bridge gate house hotel river lake creek embassy consulate""")
STREET_BEFORE = _keys("""calle avenida av avda plaza paseo glorieta puerta puente parque carretera
    rua praça largo rodovia estrada ponte viaduto alameda palacio hotel lake river embajada
    embaixada consulado embassy""")
TITLES = _keys("""mr mrs ms dr sr sra president presidente presidenta minister ministro ministra
    gov governor gobernador governador sen senator senador rep judge juez juiz sgt lt capt gen
    rev prof coach""")
# "Leeds University" is in Leeds.
INSTITUTIONS = _keys("""university college school high airport station hall police court hospital
    cathedral council fire central municipal international harbour harbor stadium campus
    universidad universidade aeropuerto aeroporto ayuntamiento prefeitura câmara cbd""")
CALENDAR = _keys("""january february march april may june july august september october november
    december monday tuesday wednesday thursday friday saturday sunday enero febrero marzo abril
    mayo junio julio agosto septiembre octubre noviembre diciembre lunes martes miércoles jueves
    viernes sábado domingo janeiro fevereiro março maio junho julho setembro outubro novembro
    dezembro segunda terça quarta quinta sexta jan feb mar apr aug sept oct nov dec""")
WHEN = _keys("""yesterday today last this as where after over against for with was were since
    ayer hoy este esta contra donde tras ontem hoje nesta neste onde após""")
SETTLEMENTS = _keys("town village township county province residents villagers")
# "Leeds nurses" are in Leeds.
LOCALS = _keys("""police students teachers nurses doctors workers drivers traders youths
    activists protesters demonstrators streets protest protests rally march strike riot riots""")
WORLD_REGIONS = _keys("""africa asia europe europa oceania atlantic pacific pacífico caribbean
    caribe mediterranean mediterráneo sahara sahel levant""") | {
    "middle east",
    "far east",
    "mar negro",
}
DESCRIPTORS = ARTICLES | OF | TOWN_WORDS | PROVINCE_WORDS | PARTS
# GeoNames has a town for many of these, but on their own they never mean it.
NEVER = (
    (DESCRIPTORS | AND | AT | TOWARDS | CALENDAR | WORLD_REGIONS | TITLES | INSTITUTIONS)
    | (STREET_AFTER | STREET_BEFORE)
    | _keys("""he she it we they i you his her its their our this that these those some many most
    all as an by for with but if is was are were be so not one two ten here there when while
    un una uno um uma se su sus con com sin sem que como más aquí al lo ya já eu
    ap afp upi efe reuters lusa parliament congress senate government union protest strike
    english spanish french arabic christmas easter navidad pascua páscoa
    island islands isla ilha free federal national nacional""")
)
