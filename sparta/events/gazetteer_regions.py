"""Countries and provinces, with their names in the three languages. They ship with sparta."""

from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from sparta.errors import InputError
from sparta.events.place_words import DATA, OF, PROVINCE_WORDS, name_key


class Role(IntEnum):
    """What a name is to its place."""

    NAME = 0
    ALTERNATE = 1
    ABBREVIATION = 2
    PEOPLE = 3
    COUNTY = 4


class Region(NamedTuple):
    geonameid: int
    name: str
    population: int
    capital: str
    names: dict[str, Role]


_PEOPLE_ENDINGS = "an ian ean ese ano iano eno ense"


@cache
def regions() -> dict[str, Region]:
    """By GeoNames' code: `BR` is a country, and `BR.30` one of its provinces."""
    found = {}
    for code, code3, geonameid, population, capital, spellings in _rows("countries.tsv"):
        keys = [name_key(name) for name in spellings.split("|")]
        names = dict.fromkeys((word for key in keys for word in _people(key)), Role.PEOPLE)
        names |= {code3.lower(): Role.ABBREVIATION} | dict.fromkeys(keys, Role.NAME)
        name = spellings.partition("|")[0]
        found[code] = Region(int(geonameid), name, int(population), capital, names)
    for code, name, plain, geonameid in _rows("admin1CodesASCII.txt"):
        keys = [name_key(name), name_key(plain)]
        names = dict.fromkeys(keys + [_bare(key) for key in keys], Role.NAME)
        found[code] = Region(int(geonameid), name, 0, "", names)
    for (line,) in _rows("other_names.txt"):
        code, _, fields = line.partition(":")
        fields, _, capital = fields.partition(" @ ")
        found[code] = found[code]._replace(capital=capital or found[code].capital)
        roles = Role.NAME, Role.ABBREVIATION, Role.PEOPLE
        for role, field in zip(roles, fields.split(";"), strict=False):
            for key in filter(None, map(name_key, field.split("|"))):
                forms = _forms(key) if role is Role.PEOPLE else [key]
                for form in forms:
                    # "China" and "Argentina" are also words for their people.
                    found[code].names[form] = min(role, found[code].names.get(form, role))
    return found


def country_code(country: str | None) -> str | None:
    """The ISO code for a code of two or three letters, or a name in one of the three languages."""
    if country is None or (isinstance(country, str) and not country.strip()):
        return None
    if isinstance(country, str):
        key = name_key(country)
        if code := _country_codes().get(key) or _country_codes().get(key.removeprefix("the ")):
            return code
    raise InputError(
        f"Unknown country {country!r}. Give an ISO code such as BR, or the country's name in "
        "English, Spanish or Portuguese."
    )


@cache
def _country_codes() -> dict[str, str]:
    countries = [(code, region) for code, region in regions().items() if "." not in code]
    return {
        key: code
        for code, region in reversed(countries)
        for key, role in region.names.items()
        if role is not Role.PEOPLE
    } | {code.lower(): code for code, _ in countries}


def _rows(name: str) -> list[list[str]]:
    lines = (DATA / name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def _bare(key: str) -> str:
    """`Kisumu County` and `Region of Magallanes` are also called by their names alone."""
    words = key.split()
    if len(words) > 2 and words[0] in PROVINCE_WORDS and words[1] in OF and words[0] != "district":
        return " ".join(words[2:])
    return " ".join(words[:-1]) if len(words) > 1 and words[-1] in PROVINCE_WORDS else key


def _people(key: str) -> Iterator[str]:
    """The regular words for a country's people. Those that no language uses do no harm."""
    stem = key[:-1] if key[-1] in "aeoy" else key
    if key[-1] not in "aeiou":
        yield from (key + "i", key + "is")
    for ending in _PEOPLE_ENDINGS.split():
        yield from _forms(stem + ending)
    yield from _forms(key + "an")


def _forms(word: str) -> list[str]:
    singulars = [word, word[:-1] + "a"] if word.endswith("o") else [word]
    return singulars + [singular + "s" for singular in singulars]
