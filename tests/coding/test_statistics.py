import runpy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta

from sparta.coding.agreement import agreement
from sparta.coding.drawing import Candidate, draw_at_random, shared_out
from sparta.coding.intervals import NEITHER, RIGHT, WRONG, Observed, estimate


def test_alpha_is_that_of_krippendorffs_example_with_missing_answers():
    # Computing Krippendorff's Alpha-Reliability (2011): four observers and twelve units.
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    found = agreement([v for v in unit if v != "."] for unit in zip(*observers, strict=True))
    assert (round(found["alpha"], 3), found["units"]) == (0.743, 11)
    assert found["low"] < 0.6 < 0.9 < found["high"] <= 1


def test_alpha_needs_variation_and_gives_no_false_certainty():
    assert agreement(["aa", "aa", "b"])["alpha"] is None
    assert agreement(["aa", "bb"]) == {"alpha": 1, "low": None, "high": None, "units": 2}


def test_a_simple_sample_of_a_huge_stratum_gets_jeffreys_interval():
    found = estimate([Observed(10**8, {RIGHT: 40, WRONG: 10}, (RIGHT, WRONG))])
    assert found == pytest.approx((0.8, *beta.interval(0.95, 40.5, 10.5)), abs=0.006)


def test_a_miss_counts_for_all_the_articles_that_it_stands_for():
    found = Observed(100, {RIGHT: 50}, (RIGHT, NEITHER))
    rejected = Observed(5000, {WRONG: 1, NEITHER: 49}, (WRONG, NEITHER))
    assert estimate([found, rejected]).value == pytest.approx(0.5)
    # No miss among 50 of 5,000 does not show that there is none.
    value, low, high = estimate([found, rejected._replace(tallies={NEITHER: 50})])
    assert value == high == 1 and low < 0.4
    assert estimate([found, rejected._replace(tallies={})]) is None


def test_a_census_has_no_sampling_error():
    assert estimate([Observed(4, {RIGHT: 3, WRONG: 1}, (RIGHT, WRONG))]) == (0.75, 0.75, 0.75)


def test_intervals_cover_about_95_per_cent():
    simulation = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/coverage.py"))
    case = simulation["Case"](1500, 80, protests=0.2, errors=0.25, unfinished=0.3)
    shares = simulation["coverage"](case, 60).values()
    assert min(shares) >= 0.85 and 0.92 <= sum(shares) / len(shares) <= 0.99


@given(
    st.lists(st.tuples(st.booleans(), st.none() | st.floats(0, 1)), min_size=1, max_size=40),
    st.integers(4, 50),
)
def test_every_article_is_in_one_stratum_and_every_stratum_is_drawn_from(articles, size):
    candidates = [Candidate(position, *article) for position, article in enumerate(articles)]
    draw = draw_at_random(candidates, size, seed=1)
    assert sum(stratum.size for stratum in draw.strata) == len(articles)
    assert len(draw.chosen) == min(size, len(articles))
    for stratum in draw.strata:
        own = [position for position, name in draw.chosen.items() if name == stratum.name]
        assert 1 <= len(own) == stratum.drawn <= stratum.size
        assert {articles[position][0] for position in own} == {stratum.has_events}


def test_coders_share_the_first_articles_and_split_the_rest():
    assert shared_out(range(10), 2, 0.3) == [[0, 1, 2, 3, 5, 7, 9], [0, 1, 2, 4, 6, 8]]
