import datetime
import random

import pytest

import sparta
from sparta.events.dates import find_date_phrases
from tests.events.marking import as_people_save_it, cases, unmarked

THURSDAY = "2024-04-18"
DAYS = """
en
Nurses marched [on Tuesday]. | 04-16
Nurses marched [Thursday]. | 04-18
Nurses marched [last Thursday]. | 04-11
Nurses marched [on Friday]. | 04-12
Nurses will march [on Tuesday]. | 04-23
Nurses said [on Tuesday] that they would march. | 04-16
Nurses said that [on Tuesday] they would march. | 04-23
They marched against plans to cut jobs [on Tuesday]. | 04-16
[On Tuesday], men who will lose their jobs blocked the gate. | 04-16
They met [on Monday] next to the court. | 04-15
They marched [on Thursday] past the court. | 04-18
He spoke on April 2. They marched [the day after] the vote. | none
They marched [over the past two days]. | 04-16 04-18
The rally is planned for [Saturday]. | 04-20
Police will look into [Tuesday]'s riot. | 04-16
They have been out [since Monday] and will stay out. | 04-15
They marched [on Monday last week]. | 04-08
They marched [last week Friday]. | 04-12
They marched [yesterday morning]. | 04-17
They marched [the day before yesterday]. | 04-16
They marched [last night]. | 04-17
They marched [three days ago]. | 04-15
They marched [two weeks ago]. | 04-04 week
They marched [on March 3]. | 03-03
They marched [on 3rd March]. | 03-03
They marched [on the third of March]. | 03-03
They marched [on Dec. 20]. | 2023-12-20
They marched [on May 2 last year]. | 2023-05-02
They marched [on Sept. 9, 2019]. | 2019-09-09
They marched [on 2019-09-09]. | 2019-09-09
They marched [on 25/03/2024]. | 03-25
They marched [on 03/04/2024]. | none
They marched [on February 30]. | none
They marched [on the 12th]. | 04-12
They marched [on Tuesday (April 9)]. | 04-09
They will march [on January 5]. | 2025-01-05
They struck [from April 3 to 5]. | 04-03 04-05
They struck [on 3-5 April]. | 04-03 04-05
They struck [from March 30 to April 2, 2021]. | 2021-03-30 2021-04-02
They struck [from Monday to Wednesday]. | 04-15 04-17
They struck [from Friday to Monday]. | 04-12 04-15
They struck [from Tuesday to Friday]. | 04-09 04-12
They marched [last week]. | 04-08 04-14 week
They marched [this week]. | 04-15 04-18 week
They marched [at the weekend]. | 04-13 04-14 week
They marched [last month]. | 03-01 03-31 month
They marched [in November]. | 2023-11-01 2023-11-30 month
They marched [last April]. | 2023-04-01 2023-04-30 month
They marched in [2019]. | 2019-01-01 2019-12-31 year
They marched in [March]. | 03-01 03-31 month
They marched [on Christmas Eve]. | 2023-12-24
He was held on April 2. Students marched [the next day]. | 04-03
Students marched [the next day]. | none
They met on Monday and left [at 10 a.m.] | 04-15
They gathered [at dawn] on Monday. | 04-15
The law passed on 2 May 2019. They gathered [at dawn]. | none
They marched [recently]. | none
es
Marcharon [el pasado lunes]. | 04-15
Marcharon [el jueves pasado]. | 04-11
Marcharán [el lunes]. | 04-22
[El martes], los mineros cortaron la ruta. | 04-16
Anunció que [el martes] irán a la huelga. | 04-23
La marcha está convocada para [el sábado]. | 04-20
Han protestado [este miércoles]. | 04-17
Marcharon [hoy, jueves]. | 04-18
Marcharon [anteayer]. | 04-16
Marcharon [la mañana de ayer]. | 04-17
Marcharon [ayer por la mañana]. | 04-17
Marcharon [esta mañana]. | 04-18
Marcharán [mañana por la mañana]. | 04-19
Marcharán [pasado mañana]. | 04-20
Marcharon [hace quince días]. | 04-03
Marcharon [el lunes 8]. | 04-08
[El lunes] 25 trabajadores marcharon. | 04-15
[El lunes] 20 de ellos marcharon. | 04-15
Marcharon [el pasado día 25]. | 03-25
Marcharon [el ocho de marzo]. | 03-08
Marcharon [el 1º de mayo de 2023]. | 2023-05-01
Marcharon [el 03/04/2024]. | 04-03
Pararon [del 30 al 2 de abril]. | 03-30 04-02
Pararon entre [el 5] y el 6 de abril. | 04-05
Pararon [la semana pasada]. | 04-08 04-14 week
Pararon [el pasado fin de semana]. | 04-13 04-14 week
Pararon [en marzo de 2020]. | 2020-03-01 2020-03-31 month
Pararon [el año pasado]. | 2023-01-01 2023-12-31 year
pt
Protestaram [nesta quarta-feira (17)]. | 04-17
Protestam [nesta quinta-feira (18)]. | 04-18
Protestaram na [quinta-feira] (11). | 04-11
Protestaram [na sexta (29)]. | 03-29
Protestaram [nesta segunda-feira, 15], em Natal. | 04-15
Protestaram [na terça-feira (2/4)]. | 04-02
Protestaram [na terça (16.abr.2024)]. | 04-16
Protestaram [na 3ª feira]. | 04-16
Protestaram [na manhã desta terça]. | 04-16
Protestaram [na última quinta-feira]. | 04-11
Professores fazem ato [na sexta-feira] em Recife. | 04-19
Professores fecham rodovia [nesta segunda] em Recife. | 04-15
Protestaram [no domingo] próximo ao estádio. | 04-14
Vão protestar [no domingo]. | 04-21
Farão um ato [na próxima terça]. | 04-23
Estão parados [desde sexta-feira]. | 04-12
Protestaram [ontem (17)]. | 04-17
Protestaram [ontem à noite]. | 04-17
Protestaram [anteontem]. | 04-16
Protestaram [na manhã de hoje]. | 04-18
Vão parar [depois de amanhã]. | 04-20
Protestaram [há três dias]. | 04-15
Protestaram [no dia 9]. | 04-09
Estão parados [desde o dia 25]. | 03-25
Protestaram [no último dia 20]. | 03-20
Protestaram [no dia 20 do mês passado]. | 03-20
Protestaram [em 1º de março]. | 03-01
Protestaram [no dia 7/9]. | 2023-09-07
Pararam [nos dias 9 e 10 de abril]. | 04-09 04-10
Pararam [entre segunda e quarta-feira]. | 04-15 04-17
Pararam [de terça para quarta]. | 04-16 04-17
Pararam [na semana passada]. | 04-08 04-14 week
Pararam [no mês passado]. | 03-01 03-31 month
Pararam [em junho de 2013]. | 2013-06-01 2013-06-30 month
Ele foi preso no dia 3. [No dia seguinte], houve um ato. | 04-04
"""
PHRASES = """
en
They reached the hospital [yesterday], and on [Monday] school began. |
Workers march 5 km on [Monday], the Sunday Times said. |
They may march, as they do every Friday, and 5 out of 10 agree. |
This march drew 2000 people in [March 2019]. |
Their last march was on [May 3]. |
The second march and their 10th march ended [today]. |
The March 23 Movement struck from [Monday to Wednesday]. |
About 20 march on parliament [today]. |
es
Marcharon [ayer] por la avenida 9 de Julio hasta la Plaza de Mayo. |
Domingo Pérez y Julio Ruiz marcharon en Santo Domingo el [domingo]. |
En el marco de la segunda jornada, salieron por la mañana. |
LIMA, 13 mar (EFE).- Pararon [hoy]. |
pt
Pela segunda vez, fecharam a rua 25 de Março [nesta sexta-feira (12)]. |
Na segunda fase, dez mil pararam em Natal na [quarta]. |
"""


def shown(day):
    if day is None:
        return "none"
    days = [str(one).removeprefix("2024-") for one in (day.date, day.end_date) if one]
    return " ".join(days + [day.precision] * (day.precision != "day"))


@pytest.mark.parametrize(("lang", "marked", "expected"), list(cases(DAYS)))
def test_a_phrase_resolves_however_the_text_was_saved(lang, marked, expected):
    for variant in as_people_save_it(marked):
        [day] = sparta.resolve_dates(*unmarked(variant), THURSDAY, lang)
        assert shown(day) == expected, variant


def test_the_language_is_guessed():
    for _, marked, expected in cases(DAYS):
        assert shown(*sparta.resolve_dates(*unmarked(marked), THURSDAY)) == expected, marked


@pytest.mark.parametrize(("lang", "marked", "_"), list(cases(PHRASES)))
def test_phrases_are_found_and_names_are_not(lang, marked, _):
    for variant in as_people_save_it(marked):
        text, spans = unmarked(f"On Monday. {variant} On Friday.")
        assert find_date_phrases(text, 11, len(text) - 11, lang) == spans, variant


def test_only_full_dates_resolve_without_the_articles_date():
    marked = "[Yesterday], [on Monday], [on May 3], [in May 2020] and [on 3 May 2020]."
    for missing in (None, "", float("nan")):
        days = sparta.resolve_dates(*unmarked(marked), missing)
        assert list(map(shown, days)) == ["none"] * 4 + ["2020-05-03"]


def test_the_articles_date_may_be_given_in_any_form():
    for published in (
        "18 April 2024",
        datetime.date(2024, 4, 18),
        datetime.datetime(2024, 4, 18, 9),
    ):
        [day] = sparta.resolve_dates("ontem", [[0, 5]], published, "pt-BR")
        assert day.date == datetime.date(2024, 4, 17)


def test_a_leap_day_and_the_turn_of_the_year():
    text, spans = unmarked("They marched [on Feb. 29], [on Friday] and [on Dec. 30].")
    days = sparta.resolve_dates(text, spans, "2025-01-02")
    assert list(map(shown, days)) == ["02-29", "12-27", "12-30"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((b"today", [(0, 5)]), "must be a string"),
        (("today", (0, 5)), "list of .start, end. pairs"),
        (("today", None), "list of .start, end. pairs"),
        (("today", [(0.0, 5)]), "whole numbers"),
        (("today", [(0, 6)]), "text of 5 characters"),
        (("today", [(3, 1)]), "start before the end"),
        (("today", [], "03/04/2024"), "day or its month first"),
        (("today", [], "soon"), "is no day"),
        (("today", [], None, "klingon"), "Unknown language"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(sparta.InputError, match=message):
        sparta.resolve_dates(*arguments)


def test_any_span_of_any_words_gives_a_day_or_none():
    chance, resolved = random.Random(0), 0
    words = (DAYS + " 31 0 9999 <b> İ ² ٣ \0").replace("[", "").replace("]", "").split()
    for _ in range(2000):
        text = " ".join(chance.choices(words, k=8))
        spans = [tuple(sorted(chance.sample(range(len(text) + 1), 2)))]
        lang = chance.choice(["en", "es", "pt", None])
        spans += find_date_phrases(text, 0, len(text), lang)
        published = chance.choice([THURSDAY, None, datetime.date.min, datetime.date.max])
        for day in filter(None, sparta.resolve_dates(text, spans, published, lang)):
            resolved += 1
            assert day.end_date is None or day.date <= day.end_date
    assert resolved > 300
