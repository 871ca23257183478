import pytest

from sparta.events.sizes import crowd_size
from tests.events.marking import as_people_save_it, cases, unmarked

SIZES = """
en
About [4,500] car workers marched, and police arrested 12 people. | 4500
[Hundreds] of nurses rallied. | 100
[Several hundred] people gathered. | 200
[Tens of thousands] took to the streets. | 10000
[A dozen] activists picketed the bank. | 10
[Two hundred and fifty] miners stayed away. | 250
Some [1.5 million] people marched. | 1500000
Over [2 lakh] farmers gathered. | 200000
Close to [1 000] pupils marched. | 1000
A crowd of [300] Saturday called for reform. | 300
The [500]-strong crowd sang. | 500
More than [400] butchers in Nyeri yesterday held demonstrations. | 400
Some [200] police officers marched for better pay. | 200
The protesters, numbering over [100], sang. | 100
About [300] soldiers blocked the road to protest about pay. | 300
[157] workers who were sacked last month demonstrated. | 157
About 300 soldiers faced students who had come to protest. | none
They came out by the [thousands]. | 1000
Between [500 and 700] nurses gathered. | 500 700
Police put the crowd at [8,000], while organisers said [20,000]. | 8000 20000
Organisers said [20,000] people marched, but police put the figure at [8,000]. | 8000 20000
Organisers said [20,000] people marched, while police counted [8,000]. | 8000 20000
Thousands marched, [3,000] according to police. | 3000
Police arrested 30 of the [500] protesters. | 500
Thirty of the [500] protesters were arrested. | 500
Some 300 police officers watched [80] students march. | 80
[Five] activists chained themselves to the gate. | 5
[Hundreds] of workers protested against 2,000 job cuts. | 100
[Hundreds] of teachers marched for the 40,000 pupils of the province. | 100
[Hundreds] marched in support of 45 workers. | 100
Police arrested 35 students who protested against a fee of 20,000 naira. | none
At least 40 protesters were yesterday arrested. | none
Fifteen civilians and 14 policemen were injured in the riot. | none
The riot left 25 people dead and dozens injured. | none
Nearly 30 members are now in prison after the march. | none
They protested against the sacking of 200 workers. | none
The union, which represents 20,000 workers, went on strike. | none
The strike left thousands of residents without power. | none
The strike hit 3,000 passengers and 40 schools. | none
In 2019 workers marched 20 miles for $500. | none
Residents protested a plan to house 500 asylum seekers. | none
Nearly [10k] people marched. | 10000
On 26 March students marched. | none
Hundreds of riot police blocked the march. | none
Organisers expect 5,000 people at the rally. | none
es
Miles se manifestaron: [15.000] según la policía y [50.000] según los convocantes. | 15000 50000
Marcharon [2.000] personas, según la policía, y [10.000], según los sindicatos. | 2000 10000
[Miles] de personas marcharon. | 1000
[Cientos de miles] de mujeres salieron a la calle. | 100000
[Un centenar] de vecinos cortó la calle. | 100
[Una veintena] de activistas ocupó la sede. | 20
Unos [dos mil quinientos] mineros marcharon. | 2500
Más de [medio millón] de personas marcharon. | 500000
La marcha reunió a unas [30 mil] personas. | 30000
Marcharon por los 43 estudiantes. | none
La policía cifró en [8.000] los asistentes, y los convocantes en [30.000]. | 8000 30000
La policía detuvo a 35 estudiantes que protestaban. | none
La protesta dejó 20 personas heridas y decenas de detenidos. | none
Protestaron contra el despido de 300 trabajadores. | none
Exigen miles de millones de pesos desde 2019. | none
pt
Cerca de [1,5 mil] pessoas protestaram. | 1500
[Milhares] de professores foram às ruas. | 1000
[Dezenas] de moradores fecharam a BR-116. | 20
Entre [10 e 15 mil] manifestantes ocuparam a avenida. | 10000 15000
O ato reuniu [5 mil], segundo a PM, e [20 mil], de acordo com os organizadores. | 5000 20000
Segundo a PM, [800] pessoas participaram; os organizadores falam em [3.000]. | 800 3000
Cerca de [trezentas] famílias sem-terra ocuparam a fazenda. | 300
A greve dos professores pede R$ 2.500 e 12% de reajuste. | none
Ao menos 20 pessoas foram presas no ato. | none
A greve deixou 40 mil alunos sem aula. | none
Moradores fecharam o km 230 da rodovia às 17h. | none
"""


@pytest.mark.parametrize(("lang", "marked", "expected"), list(cases(SIZES)))
def test_the_crowd_is_counted_and_nothing_else(lang, marked, expected):
    for variant in as_people_save_it(marked):
        text, spans = unmarked(f"900 people marched. {variant}")
        size = crowd_size(text, 20, len(text), lang)
        if expected == "none":
            assert size is None, variant
        else:
            figures = expected.split()
            assert size, variant
            assert (size.low, size.high) == (int(figures[0]), int(figures[-1])), variant
            assert list(size.offsets) == spans, variant


def test_words_are_told_from_numbers():
    texts = ["Hundreds marched.", "A hundred marched.", "100 marched."]
    assert [crowd_size(text, 0, len(text)).is_number for text in texts] == [False, True, True]


def test_a_tagged_participant_counts_as_people():
    text, spans = unmarked("The sit-in by 60 [boda boda] ended.")
    assert crowd_size(text, 0, len(text), "en") is None
    assert crowd_size(text, 0, len(text), "en", spans).low == 60


def test_tagged_soldiers_are_a_crowd_but_tagged_police_are_not():
    text, spans = unmarked("As 900 [riot police] watched, 300 [troops] encircled the palace.")
    assert crowd_size(text, 0, len(text), "en", spans).high == 300


def test_a_tagged_participant_is_still_no_price_and_no_prisoner():
    text, spans = unmarked("Police arrested [35 students] over a [500 naira] protest.")
    assert crowd_size(text, 0, len(text), "en", spans) is None
