"""Numbers as English, Spanish and Portuguese write them, in the spelling of `Wording`."""

import re

from sparta.events.wording import any_of

_NAMES = """
1 one uno una un um uma, 2 two dos dois duas, 3 three tres, 4 four cuatro quatro, 5 five cinco,
6 six seis, 7 seven siete sete, 8 eight ocho oito, 9 nine nueve nove, 10 ten diez dez,
11 eleven once onze, 12 twelve doce doze, 13 thirteen trece treze, 14 fourteen catorce catorze
quatorze, 15 fifteen quince quinze, 16 sixteen dieciseis dezesseis dezasseis, 17 seventeen
diecisiete dezessete dezassete, 18 eighteen dieciocho dezoito, 19 nineteen diecinueve dezenove
dezanove, 20 twenty veinte vinte, 21 veintiuno veintiun, 22 veintidos, 23 veintitres,
24 veinticuatro, 25 veinticinco, 26 veintiseis, 27 veintisiete, 28 veintiocho, 29 veintinueve,
30 thirty treinta trinta, 40 forty cuarenta quarenta, 50 fifty cincuenta cinquenta, 60 sixty
sesenta sessenta, 70 seventy setenta, 80 eighty ochenta oitenta, 90 ninety noventa, 100 cien
ciento cem cento, 200 doscientos duzentos, 300 trescientos trezentos, 400 cuatrocientos
quatrocentos, 500 quinientos quinhentos, 600 seiscientos seiscentos, 700 setecientos setecentos,
800 ochocientos oitocentos, 900 novecientos novecentos
"""
VALUES = {
    spelling: int(number)
    for number, *names in map(str.split, _NAMES.split(","))
    for name in names
    for spelling in (name, name.replace("ntos", "ntas"))
}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "mil": 1000, "lakh": 10**5}
SCALES |= dict.fromkeys(("million", "millon", "millones", "milhao", "milhoes"), 10**6)
SCALES |= {"lakhs": 10**5, "crore": 10**7}
NUMBER_WORD = any_of(" ".join(VALUES))


def value_of(words: str) -> int | None:
    """Reads "4,500", "15.000", "1,5 mil", "two hundred and fifty" and "medio millon"."""
    total, part = 0.0, 0.0
    for word in re.sub(r"(?<=\d)m", " million", re.sub(r"(?<=\d)k", " mil", words)).split():
        if word[0].isdigit():
            if re.fullmatch(r"\d{1,9}|\d{1,3}(?:[.,]\d\d)?(?:[.,]\d{3}){1,3}", word):
                part = part * 1000 + int(re.sub("[.,]", "", word))  # "20 000" is two words.
            elif re.fullmatch(r"\d{1,3}[.,]\d\d?", word):
                part = float(word.replace(",", "."))
            else:
                return None
        elif word in ("half", "medio", "meio"):
            part += 0.5
        elif (scale := SCALES.get(word, 0)) >= 1000:
            total, part = total + (part or 1) * scale, 0
        else:
            part = (part or 1) * scale if scale else part + VALUES.get(word, 0)
    return round(total + part) if part == int(part) else None
