import pytest

from sparta.events.event import FORMS
from sparta.events.forms import form_of, main_form
from tests.events.marking import as_people_save_it, cases, unmarked

SENTENCES = """
en
Nurses [rallied] over pay. | demonstration
Students [took to the streets]. | demonstration
Students [protested] against the occupation. | demonstration
Students [protested] against a bomb attack. | demonstration
Police blocked the road as students [protested]. | demonstration
Teachers [protested] and threatened to strike. | demonstration
Teachers [protested] outside an apartment block. | demonstration
Striking teachers [marched] to parliament. | demonstration
Riot police broke up the [protest]. | demonstration
Farmers [protested] by blocking the highway. | blockade
Residents [blocked] the road in [protest]. | blockade
Dockers [walked] out. | strike
Students [boycotted] classes. | strike
Shoppers [boycotted] the chain. | other
Prisoners began a hunger [strike]. | other
Prisoners began a [hunger strike] in [protest]. | other
Students held a [sit-in]. | occupation
Youths [clashed] with police. | riot
A mob [attacked] the office. | riot
Rebels [attacked] a convoy. | armed attack
Militants [set fire] to a school. | armed attack
A [bomb] went off. | armed attack
They [wore] black. | other
es
Los vecinos [se manifestaron] contra el paro. | demonstration
Miles [tomaron las calles]. | demonstration
Los alumnos [tomaron] el colegio. | occupation
Los camioneros [cortaron] la ruta 5. | blockade
Los mineros se declararon en [huelga]. | strike
Iniciaron una [huelga] de hambre. | other
Hubo [disturbios] y [saqueos]. | riot
pt
Professores fizeram um [ato] na praça. | demonstration
Professores fizeram um [protesto] e entraram em greve. | strike
Moradores [protestaram] e fecharam a rodovia. | blockade
Rodoviários [cruzaram os braços]. | strike
Sem-terra [ocuparam] a fazenda. | occupation
Manifestantes [ocuparam] a avenida Paulista. | demonstration
Moradores [queimaram] um ônibus. | riot
Moradores [queimaram pneus] na pista. | blockade
"""


@pytest.mark.parametrize(("lang", "marked", "expected"), list(cases(SENTENCES)))
def test_the_form_of_a_sentence(lang, marked, expected):
    assert expected in FORMS
    for variant in as_people_save_it(marked):
        text, triggers = unmarked(f"A riot. {variant}")
        assert form_of(text, 8, len(text), triggers, lang) == expected, variant


@pytest.mark.parametrize(
    ("forms", "expected"),
    [
        (["blockade"] + ["demonstration"] * 5, "blockade"),
        (["demonstration", "riot"], "riot"),
        (["demonstration"] * 5 + ["riot"], "demonstration"),
        (["strike", "riot"], "strike"),
        (["other", "demonstration"], "demonstration"),
        ([], "other"),
    ],
)
def test_one_form_for_several_sentences(forms, expected):
    assert main_form(forms) == expected
