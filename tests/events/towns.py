"""A tiny GeoNames file. Positions and populations are rounded, and the ids are made up."""

import re

import pytest

from sparta.events.gazetteer import open_gazetteer

TOWNS = """
Paris FR.11 48.85 2.35 2100000
Paris US.TX 33.66 -95.56 25000
Houston US.TX 29.76 -95.36 2300000
Nevada US.TX 33.04 -96.37 1000
China US.TX 30.05 -94.34 1100
Las_Vegas US.NV 36.17 -115.14 640000
Provo US.UT 40.23 -111.66 115000
Long_Beach US.CA 33.77 -118.19 470000
Long_Beach US.NY 40.59 -73.66 33000
Springfield US.MO 37.22 -93.30 170000
Springfield US.MA 42.10 -72.59 150000
Springfield US.IL 39.80 -89.64 110000
Chicopee US.MA 42.15 -72.61 56000
Atlanta US.GA 33.75 -84.39 500000
Saint_Louis US.MO 38.63 -90.20 300000
Home US.WA 47.27 -122.76 1400
Westlands US.CA 36.50 -120.30 900
Tbilisi GE.51 41.69 44.83 1000000
Beijing CN.22 39.91 116.40 19000000 Pekín,Pequim,PEK
London GB.ENG 51.51 -0.13 9000000 Londres
London CA.08 42.98 -81.23 420000
Reading GB.ENG 51.46 -0.97 240000
Oxford GB.ENG 51.75 -1.26 160000
Leeds GB.ENG 53.80 -1.55 540000
March GB.ENG 52.55 0.09 21000
Nelson GB.ENG 53.83 -2.20 29000
Hope GB.WLS 53.12 -3.03 1700
Madrid ES.29 40.42 -3.70 3300000
Córdoba ES.51 37.89 -4.77 330000
Córdoba AR.05 -31.41 -64.18 1400000
Valencia ES.60 39.47 -0.38 800000
Valencia VE.07 10.16 -68.01 1600000
Santiago CL.12 -33.46 -70.65 4800000
Brasília BR.07 -15.78 -47.93 2200000
São_Paulo BR.27 -23.55 -46.64 12000000
Paulista BR.30 -7.94 -34.87 340000
Recife BR.30 -8.05 -34.88 1600000
Belém BR.16 -1.46 -48.50 1500000
Belo_Horizonte BR.15 -19.92 -43.94 2700000
Porto_Alegre BR.23 -30.03 -51.23 1400000
Palmas BR.31 -10.17 -48.33 300000
Palmas BR.18 -26.48 -51.99 39000
Nairobi KE.05 -1.28 36.82 4400000
Voi KE.47 -3.40 38.56 36000
Johannesburg ZA.06 -26.20 28.04 9000000
Soweto ZA.06 -26.27 27.86 1700000
N'Djamena TD.21 12.11 15.04 1300000
Port_of_Spain TT.05 10.67 -61.52 49000
"""


def row(geonameid, name, code, latitude, longitude, people, others="", feature="P.PPL"):
    country, _, admin1 = code.partition(".")
    first = geonameid, name.replace("_", " "), "", others, latitude, longitude, *feature.split(".")
    last = country, "", admin1, "", "", "", people, "", "0", "UTC", "2024-01-01"
    return "\t".join(map(str, first + last)) + "\n"


def write_towns(path, more=""):
    lines = TOWNS.strip().splitlines()
    rows = (row(number, *line.split()) for number, line in enumerate(lines, 1))
    path.write_text("".join(rows) + more, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def towns(tmp_path_factory):
    folder = tmp_path_factory.mktemp("towns")
    county = row(900, "Sangamon_County", "US.IL", 39.76, -89.66, 0, feature="A.ADM2")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARTA_CACHE", str(folder))
        return open_gazetteer(write_towns(folder / "towns.txt", county))


def unmark(marked):
    """A text, and the offsets of what stood in its square brackets."""
    text, spans = "", []
    for number, part in enumerate(re.split(r"[\[\]]", marked)):
        if number % 2:
            spans.append((len(text), len(text) + len(part)))
        text += part
    return text, spans
