from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparta.inference.decoding import Decoder, Probabilities
from tests.corpus_for_tests import document

TAGS = ("O", "B-a", "I-a", "B-b", "I-b")


def is_valid(path):
    tags = ["O", *(TAGS[index] for index in path)]
    return all(tag[0] != "I" or tag[2:] == before[2:] for before, tag in pairwise(tags))


@given(st.lists(st.integers(1, 4), min_size=1, max_size=3), st.integers(0, 1000))
def test_decoding_finds_each_sentences_best_valid_path(lengths, seed):
    chances = np.random.default_rng(seed).dirichlet(np.ones(len(TAGS)), sum(lengths))
    expected = []
    for rows in np.split(chances, np.cumsum(lengths)[:-1]):
        paths = filter(is_valid, product(range(len(TAGS)), repeat=len(rows)))
        expected += max(paths, key=lambda path, rows=rows: rows[range(len(rows)), path].prod())
    assert Decoder(TAGS).best_paths(chances, lengths).tolist() == expected


def test_a_certain_but_invalid_tag_still_gives_a_valid_path():
    assert is_valid(Decoder(TAGS).best_paths(np.eye(5, dtype=np.float32)[[2, 4, 0, 4]], [4]))


@pytest.mark.parametrize(("chance", "label", "tag"), [(0.9, 0, "O"), (0.96, 1, "B-a")])
def test_a_document_under_the_threshold_gets_no_spans(chance, label, tag):
    probabilities = Probabilities(np.eye(5)[[1]], None, np.array(chance))
    decoded = Decoder(TAGS, gated=True, threshold=0.95)(document("Delhi"), probabilities)
    assert (decoded.label, decoded.sentences[0].tags) == (label, (tag,))
