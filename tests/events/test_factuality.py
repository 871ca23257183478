import time

import pytest

from sparta.events.dates import find_date_phrases, resolve_dates
from sparta.events.factuality import has_happened
from sparta.events.forms import form_of
from sparta.events.sizes import crowd_size
from tests.events.marking import as_people_save_it, cases, unmarked

SENTENCES = """
en
Rail workers will [strike] next Monday unless talks resume. | no
They will [march] to the square and [block] the road. | no no
Nurses [marched] and threatened to go on [strike]. | yes no
Unions plan a nationwide [strike]. | no
Pilots voted to [strike]. | no
The union called for a general [strike]. | no
She will lead her members in a [march] on Wednesday. | no
The party would instead [march] to the square. | no
It announced its intention to [march]. | no
The union expected 25,000 members to take part in the [march]. | no
The [rally] is scheduled for Saturday. | no
A [rally] will be held at noon. | no
The planned [march] worries traders. | no
Tomorrow's [strike] will close schools. | no
A [strike] would cost millions. | no
A deal averted a [strike]. | no
The union called off Monday's [strike] after a late offer. | no
The union called off the [strike] after three days of talks. | no
The [strike] was called off. | no
The union called the [strike] off. | no
The union suspended the [strike] planned for Monday. | no
Workers did not [strike]. | no
There were no major anti-war [protests]. | no
The firm denied that its workers had gone on [strike]. | no
The firm denied that its workers [walked out]. | no
The [march] never took place. | no
If the drivers [strike], schools will close. | no
Nurses to [strike] over pay | no
Police banned the [march]. | no
Police banned the [march], but thousands came. | yes
Farmers block roads to [protest] | yes
She will meet the leaders of the [strike] tomorrow. | yes
Everyone has the right to [protest]. | no
The [strike] was called off after three days. | yes
Doctors called off their week-long [strike]. | yes
Doctors called off their 12-day [strike] on Monday. | yes
Doctors called off the [strike] and went back to work. | yes
Doctors suspended their [strike]. | yes
They called off the [sit-in] when they were paid. | yes
Some refused to join the [strike]. | yes
Doctors refused to call off the [strike]. | yes
Doctors will not call off the [strike]. | yes
Doctors will continue their [strike]. | yes
Doctors will end the [strike] tomorrow. | yes
The [strike] will continue next week. | yes
The state will compensate the victims of the [riot]. | yes
The planned [march] went ahead despite the ban. | yes
Police fired tear gas to disperse a planned [march]. | yes
Police broke up a banned [protest]. | yes
They gathered to [protest] against the planned cuts. | yes
They are [protesting] against a plan to close the mine. | yes
Not all workers joined the [strike]. | yes
No one was hurt in the [protest]. | yes
The minister denied that the [protest] was violent. | yes
Police denied firing on the [march]. | yes
Trains were cancelled because of the [strike]. | yes
Flights hit by the [strike] were cancelled. | yes
The 3 May [protest] drew thousands. | yes
The union called for calm after [riots]. | yes
Thousands heeded a call for a general [strike]. | yes
Teachers began a [strike] that will last a week. | yes
es
Los mineros no se declararon en [huelga] el lunes. | no
Los docentes [marcharán] el lunes. | no
Los docentes irán a la [huelga]. | no
Los docentes [marcharon] y amenazaron con una [huelga] indefinida. | yes no
El sindicato convocó una [huelga] para el 5 de mayo. | no
El sindicato anunció un [paro] de 24 horas. | no
El sindicato desconvocó la [huelga]. | no
La [marcha] fue cancelada. | no
No descartan nuevas [movilizaciones]. | no
La empresa negó que hubiera una [huelga]. | no
Desconvocaron la [huelga] tras diez días. | yes
Levantaron el [paro]. | yes
La [marcha], convocada por los sindicatos, reunió a miles. | yes
La [huelga] convocada para hoy paralizó el metro. | yes
Mantendrán la [huelga] hasta mañana. | yes
La [protesta] de esta mañana terminó sin incidentes. | yes
Los vecinos [protestan] y esperan una respuesta. | yes
pt
Os professores vão entrar em [greve]. | no
Os professores farão um [ato] na sexta. | no
Os metroviários ameaçam [parar]. | no
Os metroviários aprovaram [greve] a partir de segunda. | no
Os bancários estão em estado de [greve]. | no
O [protesto] está marcado para domingo. | no
O sindicato cancelou a [paralisação]. | no
Não houve [protesto]. | no
Ninguém se feriu no [protesto]. | yes
A [greve], iniciada em março, foi suspensa. | yes
Os professores decidiram manter a [greve]. | yes
O [protesto] próximo ao estádio reuniu cem pessoas. | yes
Caminhoneiros [bloqueiam] a rodovia. | yes
"""


@pytest.mark.parametrize(("lang", "marked", "expected"), list(cases(SENTENCES)))
def test_only_protests_that_took_place_count(lang, marked, expected):
    for variant in as_people_save_it(marked):
        text, triggers = unmarked(f"They will not {variant}")
        answers = [has_happened(text, 14, len(text), trigger, lang) for trigger in triggers]
        assert answers == [word == "yes" for word in expected.split()], variant


@pytest.mark.parametrize(
    "words", ["500 people protest on Monday and ", "1 ", "500 según , ", "mil ", "<b>", "aa"]
)
def test_every_reader_takes_linear_time_on_an_endless_sentence(words):
    def seconds(count):
        text = words * count
        spans = [(at, at + len(words)) for at in range(0, len(text), 40 * len(words))]
        started = time.process_time()
        resolve_dates(text, spans + find_date_phrases(text, 0, len(text))[::40], "2024-04-18")
        crowd_size(text, 0, len(text), None, spans)
        form_of(text, 0, len(text), spans)
        for span in spans:
            has_happened(text, 0, len(text), span)
        return time.process_time() - started

    seconds(50)
    assert seconds(4000) < 24 * seconds(500) + 0.1
