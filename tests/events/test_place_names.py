import pytest

from sparta.errors import InputError
from sparta.events.place_names import find_place_names
from tests.events import towns as tiny
from tests.events.towns import unmark

towns = tiny.towns


@pytest.mark.parametrize(
    "marked",
    [
        "[Belo Horizonte], [Recife] e [Porto Alegre]",
        "em [Palmas], [São Paulo] e [Belém]",
        "[Recife (PE)], [Vila Xyzzy] e [Palmas (PR)]",
        "[Paris, Texas] and [London, Ontario]",
        "[Nevada], [Texas] and [Utah]",
        "in [Trinidad and Tobago]",
        "[Soweto, Johannesburg]",
        "[Leeds], [Oxford]",
        "the northern town of [Hope]",
        "[reading]",
        "Oxford Street",
        "the capital",
    ],
)
def test_a_tagged_phrase_is_cut_into_its_names(towns, marked):
    phrase, expected = unmark(marked)
    text = f"Nurses of Madrid marched {phrase} on Monday."
    found = find_place_names(text, 25, 25 + len(phrase), gazetteer=towns)
    assert [(start - 25, end - 25) for start, end in found] == expected


@pytest.mark.parametrize(
    ("marked", "country"),
    [
        ("[LONDON] (AP) - Nurses rallied in [Leeds], [Oxford] and [Voi] in March.", None),
        ("Nelson Mandela and Mr Nelson condemned China near Oxford Street.", None),
        ("[Leeds] nurses walked out, and [Voi] residents joined them.", None),
        ("[PARIS] - Texas students spoke at the Nelson.", None),
        ("Teachers picketed the board in [Paris, Texas], on Thursday.", None),
        ("Hope is all that they have at Home Stores, said Nelson.", "GB"),
        ("they met in march at home in hope of a deal, and then rallied in [leeds].", "GB"),
        ("they were engaged in reading the deal for us.", None),
        ("traders marched in the capital, [nairobi], and near [voi].", "KE"),
        ("os professores marcharam para o centro de [sao paulo] e em [recife].", None),
        ("WORKERS MARCH IN HOPE OF A DEAL IN [LEEDS].", None),
    ],
)
def test_a_sentence_gives_only_the_names_that_are_surely_places(towns, marked, country):
    text, expected = unmark(marked)
    assert find_place_names(text, 0, len(text), country, towns) == expected


def test_a_range_outside_the_text_is_refused(towns):
    with pytest.raises(InputError, match="does not lie in the text"):
        find_place_names("Leeds", 0, 9, gazetteer=towns)
