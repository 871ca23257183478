"""Whether two reports name the same people, across English, Spanish and Portuguese."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_FUNCTION_WORDS = frozenset(
    """a an the this that these those some many several other others all both more most its their
    his her our it he she they them we us who which of in on at to by for from with and or as s
    el la los las un una unos unas este esta estos estas ese esa otros otras varios varias muchos
    su sus ellos ellas que quienes de del al en con por para y e o os um uma uns umas esse essa
    outros outras muitos seu sua seus suas eles elas do da dos das no na nos nas em ao aos com pelo
    pela through across outside inside near into along past towards ante frente hacia até
    """.split()  # noqa: SIM905
)
# Words that fit any crowd, and so tell no two apart.
_ANYONE = """people person protester protestor demonstrator marcher striker rioter crowd group mob
    member supporter participant activist citizen man men angry young local striking protesting
    about around over nearly least than almost estimated dozen score ten hundred thousand million
    persona gente manifestante huelguista multitud grupo miembro simpatizante activista ciudadano
    cerca mas decena ciento centenar mil millon pessoa grevista multidao membro ativista cidadao
    apoiador mais dezena centena milhar milhao union association national movement federation
    sindicato asociacion associacao nacional movimiento movimento federacion federacao"""
_WORKERS = """worker employee staff labourer laborer trabajador trabajadora empleado obrero
    trabalhador trabalhadora funcionario operario servidor"""
_TRADES = """
dock docker dockworker port harbour harbor stevedore longshoremen portuario estibador estivador
teacher lecturer professor educator maestro maestra docente profesor professora
nurse doctor health hospital medical medic enfermero enfermera enfermeiro enfermeira medico salud \
sanitario saude
farmer peasant farm agricultor campesino campones ganadero
miner mine mining mineworker minero mineiro garimpeiro
rail railway train metro ferroviario metroviario
driver bus taxi trucker transport conductor chofer camionero transportista taxista motorista \
caminhoneiro rodoviario
fishermen fisherman fisher pescador
vendor trader hawker shopkeeper comerciante vendedor ambulante
journalist reporter periodista jornalista
lawyer abogado advogado
"""
_OTHER_GROUPS = """
student pupil undergraduate estudiante alumno universitario estudante aluno
resident villager neighbour neighbor vecino poblador habitante morador
woman women mujer mulher feminist feminista
pensioner retiree jubilado pensionista aposentado
"""
_STEM = 6
_WORD = re.compile(r"(?:(?:pro|anti)-)?[^\W\d_]+")


def _groups(table: str) -> dict[str, str]:
    return {word: line.split()[0] for line in table.strip().splitlines() for word in line.split()}


_TRADE_OF = _groups(_TRADES)
_GROUP_OF = (
    dict.fromkeys(_ANYONE.split(), "")
    | dict.fromkeys(_WORKERS.split(), "worker")
    | _TRADE_OF
    | _groups(_OTHER_GROUPS)
)
_KNOWN_GROUPS = frozenset(_GROUP_OF.values()) - {"worker"}


class Actors(NamedTuple):
    participants: frozenset[str]
    organizers: frozenset[str]

    def agreement(self, other: "Actors") -> int:
        """1 if they name the same people, -1 if they name different ones, and 0 if unclear."""
        return _compared(self.participants, other.participants) or _compared(
            self.organizers, other.organizers
        )

    def completed_by(self, other: "Actors") -> "Actors":
        """Known names are not added to, or a chain of reports could join any two protests."""
        is_vague = self.participants <= {"worker"} and other.participants
        participants = other.participants if is_vague else self.participants
        return Actors(participants, self.organizers or other.organizers)


def actors_of(participants: Iterable[str], organizers: Iterable[str], place: str = "") -> Actors:
    """The `place` is common to all that are compared, so "Leeds nurses" are only nurses."""
    common = _stems([place])
    return Actors(_stems(participants) - common, _stems(organizers) - common)


def has_content(text: str) -> bool:
    """False for function words alone. An acronym such as US or LA is none."""
    is_acronym = len(text) > 1 and text.isupper() and text.lower() != "the"
    return is_acronym or not _FUNCTION_WORDS.issuperset(re.findall(r"\w+", text.lower()))


def _compared(ours: frozenset[str], theirs: frozenset[str]) -> int:
    if not ours or not theirs:
        return 0
    if ours & _KNOWN_GROUPS and theirs & _KNOWN_GROUPS:  # "University" joins no staff to students.
        return 1 if ours & theirs & _KNOWN_GROUPS else -1
    if (ours & theirs) - {"worker"}:
        return 1
    for vague, other in ((ours, theirs), (theirs, ours)):
        if vague == {"worker"} and ("worker" in other or not other.isdisjoint(_TRADE_OF)):
            return 0
    return -1


def _stems(texts: Iterable[str]) -> frozenset[str]:
    return _stems_of(" ".join(texts).lower())


@lru_cache(maxsize=4096)
def _stems_of(text: str) -> frozenset[str]:
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return frozenset(_stem(w) for w in _WORD.findall(text) if w not in _FUNCTION_WORDS) - {""}


def _stem(word: str) -> str:
    for form in (word, word.removesuffix("s"), word.removesuffix("es")):
        if form in _GROUP_OF:
            return _GROUP_OF[form]
    return word.removesuffix("s")[: _STEM + word.find("-") + 1]
