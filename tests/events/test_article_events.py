import time
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparta.events.article_events import events_of
from sparta.events.gazetteer import open_gazetteer
from tests.events.stories import story, write_gazetteer


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("towns")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARTA_CACHE", str(folder))
        gazetteer = open_gazetteer(write_gazetteer(folder / "towns.txt"))
    return lambda marked, country=None, **more: events_of(story(marked, **more), country, gazetteer)


def brief(events):
    """The day of the month, the place and the size. The articles are of Thursday the 5th."""
    return "; ".join(
        " ".join(str(v) for v in (e.date and e.date.day, e.place or e.place_text, e.size) if v)
        for e in events
    )


CASES = """
4 Leeds 100 | Hundreds of [p nurses] [t marched] in [l Leeds] [d on Wednesday]. The [t march] ended.
3 Leeds | [p Nurses] [t marched] in Leeds on Tuesday.
3 Leeds | Tempers ran high in Leeds on Tuesday. [p Residents] [t blocked] the road.
2 York | Leeds was calm on Tuesday. [p Farmers] [t rallied] in [l York] [d on Monday].
5 Leeds | [p Nurses] [t marched] in [l Leeds], police said [d on Tuesday].
5 Leeds | [p Nurses] [t marched] in [l Leeds] against [d Sunday]'s election.
3 Leeds | [p Nurses] [t marched] in [l Leeds] [d on Tuesday] against the cuts in [l London].
3 | [p Students] [t marched] [d on Tuesday] against the arrests in Nairobi.
3 Leeds | [p Nurses] from [l York] [t marched] in [l Leeds] [d on Tuesday].
3 Mombasa | [p Nurses] [t struck] in [l Kenya] [d on Tuesday]. They [t marched] in [l Mombasa].
3 Leeds; 3 York | [p Nurses] [t marched] in [l Leeds and York] [d on Tuesday].
3 Leeds; 3 Zubrowka | [p Nurses] [t marched] in [l Leeds] and [l Zubrowka] [d on Tuesday].
3 Leeds; 3 York | Some 900 [p nurses] [t marched] in [l Leeds] and [l York] [d on Tuesday].
2 Leeds; 3 York | [p Nurses] [t marched] in [l Leeds] [d on Monday] and in [l York] [d on Tuesday].
2 Leeds 500; 2 York 80 | [d On Monday] 500 [p nurses] [t marched] in [l Leeds], while 80 [p farmers] [t rallied] in [l York].
3 Nairobi | [p Nurses] [t marched] in [l Nairobi], [l Kenya], [d on Tuesday].
3 Leeds; 2 Leeds | [p Nurses] [t marched] in [l Leeds] [d on Tuesday]. They also [t marched] [d on Monday].
3 Leeds; 5 | [p Nurses] [t marched] in [l Leeds] [d on Tuesday]. Separately, [p farmers] [t blocked] a road.
3 Leeds; 3 Leeds | [p Nurses] [t marched] in [l Leeds] [d on Tuesday]. [p Students] [t occupied] the library.
3 Leeds | [p Nurses] [t marched] in [l Leeds] [d on Tuesday]. [p Students] joined the [t march].
3 London | LONDON, Sept 4 (Reuters) - [p Nurses] [t marched] [d yesterday].
3 London | LONDON (AP) - [p Students] [t marched] [d on Tuesday] against the war in [l Kenya].
2 Leeds; 3 York; 4 Lima | They [t marched] in [l Leeds] [d on Monday], [l York] [d on Tuesday] and [l Lima] [d on Wednesday].
3 Leeds; 3 York; 3 Lima | They [t marched] [d on Tuesday] in [l Leeds], in [l York] and in [l Lima].
3 Leeds; 3 York; 3 Lima | [p Nurses] [t marched] in [l Leeds], [l York] and [l Lima] [d on Tuesday], [t blocking] roads with [p doctors].
4 Leeds | [p Nurses] [t marched] in [l Leeds] over a death [d on Sunday]. The [t march] [d on Wednesday] was calm.
2 Leeds | Calm returned [d on Wednesday] after [t riots] in [l Leeds]. [p Youths] [t rioted] [d on Monday].
3 Leeds | Anger grows By Jo Lee LONDON, Sept 4 (AP) - [p Nurses] [t marched] [d yesterday] in Leeds.
5 Leeds; 1 Leeds | [p Nurses] [t marched] in [l Leeds]. The [t protests] began [d in June].
3 Zubrowka | LONDON (Reuters) - [p Nurses] [t marched] in [l Zubrowka] [d on Tuesday].
3 Leeds | LONDON (Reuters) - [p Nurses] [t marched] in [l Leeds] [d on Tuesday].
3 London | LONDON (Reuters) - [p Nurses] [t marched] [d on Tuesday].
3 London | LONDON (Reuters) - Talks failed in Paris. [p Nurses] [t marched] here [d on Tuesday].
3 Leeds 400 | Hundreds of [p nurses] [t marched] in [l Leeds] [d on Tuesday]. Police put the crowd at 400.
3 Leeds 400 | Some 400 [p nurses] [t marched] in [l Leeds] [d on Tuesday]. Fifteen [p doctors] joined the [t march].
 | [p Nurses] will [t strike] in [l Leeds] [d next Monday]. The [t strike] is over pay.
 | [p Nurses] will [t march] in [l Leeds] to [t protest] against cuts.
 | The union called off [d Monday]'s [t strike] in [l Leeds].
2 York | [p Nurses] will [t strike] in [l Leeds]. They [t marched] in [l York] [d on Monday].
"""  # noqa: E501


@pytest.mark.parametrize("case", CASES.strip("\n").splitlines())
def test_days_places_and_sizes(read, case):
    wanted, marked = map(str.strip, case.split("|"))
    assert brief(read(marked)) == wanted


def test_spanish_and_portuguese(read):
    (event,) = read(
        "LIMA, 5 set (EFE).- Miles de [p maestros] [t marcharon] [d ayer]: 15.000 según la "
        "policía y 50.000 según los convocantes.",
        lang="es",
    )
    assert (event.date.day, event.place, event.size, event.size_high) == (4, "Lima", 15000, 50000)
    both = read("[p Professores] fizeram [t greve] [d ontem] em [l Recife e Natal].", lang="pr")
    assert brief(both) == "4 Recife; 4 Natal" and {e.form for e in both} == {"strike"}


def test_every_value_leads_back_to_its_words(read):
    marked = "About 300 [p nurses] of [o Unison] [t marched] [d on Tuesday]. [p They] [t rallied]."
    headline = "Anger in [l Leeds]"
    (event,) = read(marked, headline=headline)
    article, (account,) = story(marked, headline=headline), event.accounts
    words = {
        name: [(article.headline if e.in_headline else article).text[e.start : e.end] for e in own]
        for name, own in account.words.items()
    }
    assert words == {
        "date": [event.date_text],
        "place": ["Leeds"],
        "size": ["300"],
        "participants": ["nurses"],
        "organizers": ["Unison"],
        "triggers": ["marched", "rallied"],
    }
    assert event.evidence == article.text[account.sentences[0].start : account.sentences[0].end]


def test_a_headline_alone_gives_an_event_unless_the_text_says_that_it_is_a_plan(read):
    headline = "[p Nurses] [t strike] in [l Leeds]"
    assert brief(read("The wards were empty on Tuesday.", headline=headline)) == "3 Leeds"
    assert read("[p Nurses] will [t walk out] next week.", headline=headline) == ()


def test_a_sentence_that_the_model_accepts_needs_no_marked_trigger():
    article = story("[p Professores] fizeram greve [d ontem].", lang="pr")
    accepted = replace(article.sentences[0], label=1, probability=0.8)
    (event,) = events_of(replace(article, sentences=(accepted,)))
    assert (event.triggers, event.form, event.confidence) == (("greve",), "strike", 0.8)
    assert events_of(article) == ()


def test_what_is_not_known_stays_empty_and_costs_no_row(read):
    marked = "[p Nurses] [t marched] in [l Leeds and York] [d on Tuesday]."
    events = events_of(story(marked, published=None))
    assert [(e.date, e.place, e.place_text) for e in events] == [
        (None, None, "Leeds"),
        (None, None, "York"),
    ]
    assert "Tuesday" in events[0].date_text
    (dated,) = read("They [t marched] [d on 3 May 2021].", published=None)
    assert dated.date == date(2021, 5, 3)
    assert read("They [t marched].")[0].date_precision == "published"


def test_the_country_and_the_dateline_settle_a_name(read):
    marked = "[p Nurses] [t marched] in [l London]."
    assert [read(marked, code)[0].country for code in (None, "CA", "KE")] == ["GB", "CA", "GB"]
    assert read("DALLAS, Texas (AP) - They [t marched] in [l Paris].")[0].country == "US"


def test_the_models_clusters_part_protests_of_one_day_and_town(read):
    marked = (
        "[p Nurses] [t marched] in [l Leeds] [d on Tuesday]. [p Drivers] went on [t strike]. "
        "The [t march] was calm."
    )
    march, strike = read(marked, clusters=(0, 1, 0))
    assert (march.triggers, strike.triggers) == (("marched", "march"), ("strike",))
    assert brief([march, strike]) == "3 Leeds; 3 Leeds"
    assert len(read(marked, clusters=(0, 0, 1))) == 1


def test_ids_depend_on_the_article_alone(read):
    marked = "They [t marched] in [l Leeds and York]."
    ids = [[event.event for event in read(marked, id=id)] for id in "aab"]
    assert ids[0] == ids[1] and len({*ids[0], *ids[2]}) == 4


PIECES = "[t marched]|[t strike]|[l Leeds]|[l York and]|[l ,]|[l Kenya]|[d Monday]|[d on]|[p the]|\
[p nurses]|in|and|,|;|.|\n|will|300|here|against|LONDON (AP) -|the capital|😀"


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES.split("|")), min_size=1, max_size=16))
def test_any_tags_give_events_that_point_into_the_text(read, pieces):
    text = story(marked := " ".join(pieces)).text
    for event in read(marked):
        (account,) = event.accounts
        assert event.triggers and event.evidence in text
        assert all(0 <= e.start < e.end <= len(text) for w in account.words.values() for e in w)


def test_a_very_long_article_takes_linear_time():
    def seconds(count):
        lines = (f"They [t marched] in [l Town{n}] [d on Monday]. " for n in range(count))
        article = story("".join(lines))
        start = time.process_time()
        assert len(events_of(article)) > count // 2
        return time.process_time() - start

    seconds(5)
    assert seconds(600) < 30 * seconds(60)
