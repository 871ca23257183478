import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sparta
from sparta.errors import InputError
from sparta.events.place_names import find_place_names
from sparta.events.places import Place
from tests.events import towns as tiny
from tests.events.towns import unmark, write_towns

towns = tiny.towns


def resolved(marked, gazetteer, country=None):
    """A town as `Paris/Texas`, a province as `Texas`, and a country as its code."""
    forms = {"town": "{0.name}/{0.admin1}", "admin1": "{0.admin1}", "country": "{0.country}"}
    places = sparta.resolve_places(*unmark(marked), country, gazetteer)
    return "; ".join(forms[place.precision].format(place) if place else "-" for place in places)


def test_a_place_has_all_its_fields(towns):
    (place,) = sparta.resolve_places("In Paris, Texas.", [(3, 8)], gazetteer=towns)
    assert place == Place("Paris", "Texas", "US", 2, 33.66, -95.56, "town")


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("A march in [Paris].", "Paris/Île-de-France"),
        ("A march in [Paris], Texas. [Paris] was calm.", "Paris/Texas; Paris/Texas"),
        ("[Paris], Texas, and [Paris], France", "Paris/Texas; Paris/Île-de-France"),
        ("In [Paris], U.S. officials met the marchers.", "Paris/Île-de-France"),
        ("[Long Beach, CA] and [Long Beach], N.Y.", "Long Beach/California; Long Beach/New York"),
        (
            "[Palmas] (PR), [Palmas-TO], [Recife (PE)]",
            "Palmas/Paraná; Palmas/Tocantins; Recife/Pernambuco",
        ),
        ("A march in [Springfield].", "Springfield/Missouri"),
        ("The Illinois governor spoke in [Springfield].", "Springfield/Illinois"),
        ("They left Sangamon County for [Springfield].", "Springfield/Illinois"),
        ("CHICOPEE - Nurses marched in [Springfield].", "Springfield/Massachusetts"),
        ("Police in Tbilisi said that [Georgia] was calm.", "GE"),
        ("Police in Atlanta said that [Georgia] was calm.", "Georgia"),
        ("Los jornaleros andaluces marcharon en [Córdoba].", "Córdoba/Andalusia"),
        ("Los docentes argentinos marcharon en [Cordoba].", "Córdoba/Cordoba"),
        ("Marcha en [Valencia], una de las mayores de España.", "Valencia/Valencia"),
        ("[U.S] and [China], said Houston police in Texas.", "US; CN"),
        ("[EE.UU.] y [Reino Unido]; [Espanha] e [Quênia]", "US; GB; ES; KE"),
        ("[Londres], [Pequim] e [Andalucía]", "London/England; Beijing/Beijing; Andalusia"),
        ("[St. Louis] and [n djamena]", "Saint Louis/Missouri; N'Djamena/N’Djaména"),
        ("[in central Madrid] [no centro do Recife]", "Madrid/Madrid; Recife/Pernambuco"),
        ("[em São Paulo] e [no estado de São Paulo]", "São Paulo/São Paulo; São Paulo"),
        ("Marcha no [Pará] [para] todos", "Pará; -"),
        ("Kenyan police fired in [the capital].", "Nairobi/Nairobi County"),
        ("Police fired in [the capital].", "-"),
        ("Marcha en [la capital chilena]", "Santiago/Santiago Metropolitan"),
        ("Ato [na capital paulista]", "São Paulo/São Paulo"),
        ("Os professores de Pernambuco marcharam [na capital].", "Recife/Pernambuco"),
        ("Kenyan police fired in [the provincial capital].", "-"),
        ("[Oxford Street], [Avenida Paulista], [Nelson Mandela Bay]", "-; -; -"),
        ("They stayed at [home] in [the city].", "-; -"),
        ("[Xyzzy] [] [Leeds] [PEK]", "-; -; Leeds/England; -"),
        ("[Westlands], Nairobi. [Hope], Kenya. [Xyzzy, Kenya]", "-; -; KE"),
        ("This file has no town in [Japan].", "-"),
    ],
)
def test_what_a_name_means_in_its_article(towns, marked, expected):
    assert resolved(marked, towns) == expected


@pytest.mark.parametrize(
    "change", [str.lower, str.upper, lambda text: unicodedata.normalize("NFD", text)]
)
def test_case_and_the_storage_of_accents_do_not_matter(towns, change):
    marked = (
        "Nurses in [São Paulo], [Paris], Texas, and [Springfield] defied the Illinois governor."
    )
    expected = "São Paulo/São Paulo; Paris/Texas; Springfield/Illinois"
    assert resolved(change(marked), towns) == expected


@pytest.mark.parametrize("country", ["ES", "es", "ESP", "Spain", " España", "espanha"])
def test_the_country_is_a_prior_and_not_a_filter(towns, country):
    assert resolved("[Córdoba] and [Leeds]", towns, country) == "Córdoba/Andalusia; Leeds/England"
    assert resolved("[Córdoba], Argentina", towns, country) == "Córdoba/Cordoba"


def test_a_village_abroad_needs_some_support(towns):
    assert resolved("A march in [Westlands].", towns, "KE") == "-"
    assert resolved("California growers met in [Westlands].", towns, "KE") == "Westlands/California"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((b"Paris", [(0, 5)]), "must be a string"),
        (("Paris", (0, 5)), "list of"),
        (("Paris", None), "list of"),
        (("Paris", [(0.0, 5)]), "list of"),
        (("Paris", [(0, 6)]), "5 characters"),
        (("Paris", [(-1, 5)]), "5 characters"),
        (("Paris", [(3, 2)]), "start first"),
        (("Paris", [], "Narnia"), "Unknown country"),
        (("Paris", [], 76), "Unknown country"),
        (("Paris", [], None, 3), "path of a GeoNames file"),
        (("Paris", [], None, "no-such-file.txt"), "no gazetteer file"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        sparta.resolve_places(*arguments)


PIECES = (
    "Paris|Texas|U.S|the capital|Pará|in| and |, | |(PE)|.|-|'|\n|Georgia|chilena|İ|\u0301|\ud800|&"
)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=12).map("".join), st.data())
def test_any_range_of_any_text_gets_an_answer(towns, text, data):
    start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    found = find_place_names(text, start, end, None, towns)
    edges = [start, *(edge for span in found for edge in span), end]
    assert edges == sorted(edges)
    assert len(sparta.resolve_places(text, [(start, end), *found], None, towns)) == len(found) + 1


def test_it_needs_no_torch(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARTA_CACHE", str(tmp_path))
    code = """import sys, sparta
(place,) = sparta.resolve_places("Voi", [(0, 3)], gazetteer=sys.argv[1])
print(place.country, "torch" in sys.modules)"""
    command = [sys.executable, "-c", code, write_towns(tmp_path / "towns.txt")]
    assert subprocess.check_output(command, text=True) == "KE False\n"
