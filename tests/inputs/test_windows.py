from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparta import Document, Sentence
from sparta.inputs.windows import Windower
from sparta.models.checkpoint import open_checkpoint

words = st.sampled_from(["Delhi", "marched", ",", "zq", "xyzzy", "\u200b", "q" * 40])
documents = st.lists(st.lists(words, min_size=1, max_size=15), min_size=1, max_size=12).map(
    lambda rows: Document(tuple(Sentence(tuple(row)) for row in rows))
)


@pytest.fixture(scope="module")
def tokenizer(tiny_encoder):
    return open_checkpoint(tiny_encoder).tokenizer


def of_lengths(*lengths):
    return Document(tuple(Sentence(("Delhi",) * length) for length in lengths))


@given(documents, st.integers(8, 80), st.booleans())
def test_every_word_is_owned_once_and_every_piece_is_read(tokenizer, document, limit, single):
    windower, pieces = Windower(tokenizer, limit, single), tokenizer.pieces_of(document.words)
    windows, passage = windower.windows(document), windower.passage(document)
    assert [word for window in windows for word in window.owned] == list(range(len(pieces)))
    assert np.concatenate(passage.windows)[passage.firsts].tolist() == [p[0] for p in pieces]
    assert sum(len(window.ids) - 2 for window in windows) >= sum(map(len, pieces))
    for window in windows:
        assert len(window.ids) <= limit
        assert (window.ids[0], window.ids[-1]) == (0, 2)
        assert {0, 2}.isdisjoint(window.ids[1:-1])
        assert window.ids[window.firsts].tolist() == [pieces[word][0] for word in window.words]


@given(st.lists(st.integers(1, 20), min_size=1, max_size=30))
def test_a_sentence_is_whole_and_comes_from_its_best_window(tokenizer, lengths):
    windows = Windower(tokenizer, 42).windows(of_lengths(*lengths))
    borders = list(accumulate(lengths, initial=0))
    assert all({w.words.start, w.words.stop} <= set(borders) for w in windows)
    for start, stop in pairwise(borders):
        holders = [w for w in windows if start in w.words]
        context = [min(start - w.words.start, w.words.stop - stop) for w in holders]
        (owner,) = [i for i, w in enumerate(holders) if start in w.owned and stop - 1 in w.owned]
        assert context[owner] == max(context)


def test_long_documents_overlap_and_short_ones_are_one_window(tokenizer):
    windower = Windower(tokenizer, 42)
    assert [w.words for w in windower.windows(of_lengths(10, 10, 10, 10))] == [range(40)]
    assert [w.words for w in windower.windows(of_lengths(*[10] * 6))] == [range(40), range(30, 60)]


def test_single_sentence_mode_gives_no_context(tokenizer):
    windows = Windower(tokenizer, 512, single_sentences=True).windows(of_lengths(3, 4))
    assert [window.words for window in windows] == [range(3), range(3, 7)]
