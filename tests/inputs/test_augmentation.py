from random import Random

import pytest

from sparta.inputs.augmentation import masked, new_orders
from sparta.models.checkpoint import open_checkpoint
from tests.corpus_for_tests import document


@pytest.mark.parametrize(
    ("text", "copies"), [("a", 0), ("a | b", 1), ("a | a", 0), ("a | a | b", 2), ("a | b/x | c", 3)]
)
def test_orders_are_new_and_distinct_and_keep_their_tags(text, copies):
    original = document(text)
    made = new_orders(original, 3, Random(0))
    assert len(made) == copies
    assert len({copy.sentences for copy in [original, *made]}) == copies + 1
    assert all(set(copy.sentences) == set(original.sentences) for copy in made)


def test_masking_hides_its_share_of_words_and_keeps_their_tags(tiny_encoder):
    original = document("Workers/participant marched/trigger " * 500)
    (sentence,) = masked(original, 0.1, Random(0)).sentences
    assert sentence.tags == original.sentences[0].tags
    tokenizer = open_checkpoint(tiny_encoder).tokenizer
    assert tokenizer.pieces_of(sentence.words).count((tokenizer.mask,)) == pytest.approx(
        100, abs=25
    )
