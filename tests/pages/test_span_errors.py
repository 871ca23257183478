import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparta.pages.span_errors import Spans, runs


def span_errors(gold, predicted):
    return Spans().mistakes(runs(gold), runs(predicted))


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [
        ("B-x I-x", "I-x I-x", []),
        ("B-x O", "O B-x", ["missed", "spurious"]),
        ("B-x I-x", "B-x O", ["wrong boundary"]),
        ("B-x I-x", "B-x B-x", ["wrong boundary"]),
        ("B-x B-x", "B-x I-x", ["wrong boundary", "wrong boundary"]),
        ("B-x I-x", "B-y I-y", ["wrong label"]),
        ("B-x I-x", "O B-y", ["wrong label"]),
    ],
)
def test_kinds(gold, predicted, kinds):
    assert [error.kind for error in span_errors(gold.split(), predicted.split())] == kinds


tags = st.sampled_from(["O", "B-x", "I-x", "B-y", "I-y"])


@given(st.lists(st.tuples(tags, tags), min_size=1, max_size=12))
def test_the_errors_are_exactly_the_spans_that_the_scorer_counts_wrong(pairs):
    gold, predicted = zip(*pairs, strict=True)
    errors = list(span_errors(gold, predicted))
    right = set(runs(gold)) & set(runs(predicted))
    assert [run for e in errors for run in e.gold] == [r for r in runs(gold) if r not in right]
    assert {run for e in errors for run in e.predicted} == set(runs(predicted)) - right
