from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparta.events.event import Account, Event
from sparta.events.merging import merge_events

USUAL = {
    "date": date(2024, 9, 3),
    "date_precision": "day",
    "place": "Leeds",
    "geonameid": 2644688,
    "place_precision": "town",
    "form": "strike",
}


def report(position, crowd="nurses", has_figure=True, **values):
    crowd = (crowd,) if crowd else ()
    account = Account(position, position, (), {}, crowd=crowd, has_figure=has_figure)
    known = {"articles": (position,), "accounts": (account,), "participants": crowd}
    return Event(**{"event": f"ev{position}"} | USUAL | known | values)


def groups(*reports, originals=None):
    return [event.articles for event in merge_events(reports, originals or {})]


@pytest.mark.parametrize(
    ("ours", "theirs", "is_one"),
    [
        ("dock workers", "port workers", True),
        ("teachers", "los maestros", True),
        ("Leeds nurses", "hospital staff", True),
        ("workers", "nurses", True),
        ("angry protesters", "students", True),
        ("", "students", True),
        ("dock workers", "health workers", False),
        ("textile workers", "brewery workers", False),
        ("university lecturers", "university students", False),
        ("workers", "students", False),
        ("Leeds bakers", "Leeds florists", False),
        ("pro-government supporters", "anti-government supporters", False),
    ],
)
def test_actors_must_not_conflict(ours, theirs, is_one):
    assert len(groups(report(0, ours), report(1, theirs))) == (1 if is_one else 2)


def test_organizers_decide_where_participants_do_not():
    unite, unison = ({"crowd": "people", "organizers": (name,)} for name in ("Unite", "Unison"))
    assert groups(report(0, **unite), report(1, **unison), report(2, **unite)) == [(0, 2), (1,)]


@pytest.mark.parametrize("other", [{"date": date(2024, 9, 4)}, {"geonameid": 1}, {"form": "riot"}])
def test_day_place_and_form_must_agree(other):
    assert groups(report(0), report(1, **other)) == [(0,), (1,)]


@pytest.mark.parametrize(
    ("lack", "copies_merge"),
    [
        ({"date": None, "date_precision": None}, False),
        ({"geonameid": None, "place": None}, False),
        ({"date_precision": "published"}, True),
        ({"date_precision": "month"}, True),
        ({"geonameid": None, "place": None, "place_text": "Zubrowka"}, True),
    ],
)
def test_a_missing_day_or_place_never_merges_and_a_vague_one_only_in_copies(lack, copies_merge):
    pair = report(0, **lack), report(1, **lack)
    assert len(groups(*pair)) == 2
    assert len(groups(*pair, originals={1: 0})) == 2 - copies_merge


def test_nameless_protesters_join_nothing_that_they_might_not_be():
    assert len(groups(report(0, "nurses"), report(1, "students"), report(2, "protesters"))) == 3
    assert groups(report(0, "people"), report(1, "nurses"), report(2, "students")) == [(0, 1), (2,)]
    province = {"place_precision": "admin1"}
    assert len(groups(report(0, **province), report(1, "people", **province))) == 2


def test_copies_are_one_source_and_figures_outrank_words():
    wire = "Nurses went on strike in Leeds on Tuesday after talks over pay and staffing broke " * 2
    (event,) = merge_events(
        [
            report(0, size=1000, size_high=1000, size_text="Thousands", has_figure=False),
            report(1),
            report(2, size=3000, size_high=3000, size_text="3,000", evidence=wire, confidence=0.9),
            report(3, "Nurses", size=2500, size_high=2500, size_text="2,500", evidence=wire),
        ],
        {1: 0},
    )
    assert (event.event, event.sources, event.evidence) == ("ev0", 2, wire)
    assert (event.size, event.size_high, event.size_text) == (2500, 3000, "3,000; 2,500")
    assert event.participants == ("nurses",) and event.account_at(2).article == 2


@given(st.lists(st.tuples(st.booleans(), st.sampled_from(["", "nurses", "students", "workers"]))))
def test_every_report_is_in_one_event_and_no_article_in_one_twice(drawn):
    reports, position = [], 0
    for is_new_article, crowd in drawn:
        position += is_new_article
        reports.append(report(position, crowd))
    events = merge_events(reports, {3: 1})
    assert sorted(id for e in events for id in e.articles) == [r.articles[0] for r in reports]
    assert all(list(e.articles) == sorted(set(e.articles)) for e in events)
    assert len({event.event for event in events}) == len(events)
