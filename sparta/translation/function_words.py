"""Articles, prepositions and conjunctions: they align poorly and rarely bound a span."""

import regex


def _sets(**lists: str) -> dict[str, frozenset[str]]:
    return {lang: frozenset(words.split()) for lang, words in lists.items()}


ARTICLES = _sets(
    en="a an the",
    es="el la los las lo un una unos unas",
    pr="o a os as um uma uns umas",
    hi="",
)
# With their contractions. Hindi's follow the noun.
PREPOSITIONS = _sets(
    en="of in on at to by for from with into near against outside inside during since until "
    "between over under",
    es="a al de del en con por para contra ante desde hasta hacia entre durante sobre tras",
    pr="a ao aos à às de do da dos das em no na nos nas num numa com por pelo pela pelos pelas "
    "para contra desde até entre durante sobre após",
    hi="का की के को से में पर तक द्वारा लिए",
)
_OTHERS = _sets(
    en="and or 's ’s",
    es="y e o u que se su sus",
    pr="e ou que se seu sua seus suas",
    hi="ने और या व तथा एवं",
)


def is_function_word(word: str, lang: str) -> bool:
    word = word.lower()
    return word in ARTICLES[lang] or word in PREPOSITIONS[lang] or word in _OTHERS[lang]


def is_punctuation(word: str) -> bool:
    # Treebank writes an opening quote as backticks. The signs left out belong to names and sums.
    return not word.isalnum() and bool(regex.fullmatch(r"(?V1)[[\p{P}`]--[%#@]]+", word))


def is_content_word(word: str, lang: str) -> bool:
    return not is_function_word(word, lang) and not is_punctuation(word)
