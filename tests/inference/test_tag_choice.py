from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparta.document import runs_of
from sparta.inference.tag_choice import BestPath, LikelySpans

TAGS = ("B-a", "I-b", "O", "I-a", "B-b")
ODDS = {"a": 0.05, "b": 0.7}
LENGTHS = st.lists(st.integers(1, 4), min_size=1, max_size=4).map(np.array)


def is_valid(path):
    tags = ["O", *(TAGS[index] for index in path)]
    return all(tag[0] != "I" or tag[2:] == before[2:] for before, tag in pairwise(tags))


def valid_paths(rows):
    paths = filter(is_valid, product(range(len(TAGS)), repeat=len(rows)))
    return {path: rows[range(len(rows)), path].prod() for path in paths}


def spans_of(path):
    return [tuple(run) for run in runs_of([TAGS[index] for index in path])]


def by_sentence(values, lengths):
    return np.split(values, np.cumsum(lengths)[:-1])


@given(LENGTHS, st.integers(0, 1000))
def test_the_best_path_is_each_sentences_best_valid_path(lengths, seed):
    chances = np.random.default_rng(seed).dirichlet(np.ones(len(TAGS)), sum(lengths))
    expected = []
    for paths in map(valid_paths, by_sentence(chances, lengths)):
        expected += max(paths, key=paths.get)
    assert BestPath(TAGS)(chances, lengths)[0].tolist() == expected


@given(LENGTHS, st.integers(0, 1000), st.sampled_from([0.1, 0.3, 1]))
def test_likely_spans_are_those_that_most_paths_hold(lengths, seed, evenness):
    chances = np.random.default_rng(seed).dirichlet(np.full(len(TAGS), evenness), sum(lengths))
    chances += 1e-9
    found = LikelySpans(TAGS, ODDS)(chances, lengths)
    sentences = (by_sentence(values, lengths) for values in (chances, *found))
    for rows, chosen, confidences in zip(*sentences, strict=True):
        weights, total = Counter(), 0
        for path, weight in valid_paths(rows).items():
            for (label, words), (next_label, next_words) in pairwise(spans_of(path)):
                if (label, words.stop) == (next_label, next_words.start):
                    weight *= ODDS[label]
            weights.update(dict.fromkeys(spans_of(path), weight))
            total += weight
        expected = {span: weight / total for span, weight in weights.items() if weight > total / 2}
        assert is_valid(chosen)
        assert {s: confidences[s[1]].mean() for s in spans_of(chosen)} == pytest.approx(expected)


def test_doubt_about_a_spans_start_does_not_give_two_spans():
    on_friday = np.array([[0.6, 0, 0.4, 0, 0], [0.55, 0, 0, 0.45, 0]])
    assert spans_of(BestPath(TAGS)(on_friday, np.array([2]))[0]) == [
        ("a", range(1)),
        ("a", range(1, 2)),
    ]
    assert spans_of(LikelySpans(TAGS, ODDS)(on_friday, np.array([2]))[0]) == [("a", range(2))]


@pytest.mark.parametrize("choose", [BestPath(TAGS), LikelySpans(TAGS, ODDS)])
@pytest.mark.parametrize("certain", [[3, 1, 2, 1], [3] * 3000, [3, 1] * 1500])
def test_certain_but_invalid_tags_still_give_a_valid_path(choose, certain):
    path, confidences = choose(np.eye(5, dtype=np.float32)[certain], np.array([len(certain)]))
    assert is_valid(path) and np.isfinite(confidences).all()


def test_a_very_long_certain_span_is_kept_whole():
    certain = [0] + [3] * 3000
    path, _ = LikelySpans(TAGS, ODDS)(np.eye(5)[certain], np.array([len(certain)]))
    assert path.tolist() == certain
