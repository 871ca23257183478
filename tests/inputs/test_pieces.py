import pytest
from transformers import AutoTokenizer

from sparta.models.checkpoint import open_checkpoint
from tests.corpus_for_tests import build_encoder

INVISIBLE = ["\u200b", "\u200d", "\ufeff", "\ufffd", "\u00a0", "\u0085"]


@pytest.fixture(params=["tiny_encoder", "tiny_bert"])
def tokenizer(request):
    return open_checkpoint(request.getfixturevalue(request.param)).tokenizer


def test_every_word_has_a_piece(tokenizer):
    assert all(tokenizer.pieces_of([*INVISIBLE, "10\u00a0000", "a\u2028b", ",", "sufficient"]))


def test_control_words_are_plain_text(tokenizer):
    words = ["<s>", "</s>", "<pad>", "<mask>", "[CLS]", "[MASK]", "a</s>b"]
    pieces = {piece for word in tokenizer.pieces_of(words) for piece in word}
    assert pieces.isdisjoint({0, 1, 2, 4})


def test_a_byte_level_word_keeps_its_space_here_and_in_the_saved_model(tmp_path):
    checkpoint = open_checkpoint(build_encoder(tmp_path / "model", "roberta", "bytes"))
    tokenizer = checkpoint.tokenizer
    ids = [piece for word in tokenizer.pieces_of(["in", "Lima"]) for piece in word]
    assert "".join(map(tokenizer.backend.id_to_token, ids)) == "ĠinĠLima"
    checkpoint.save_as(tmp_path / "saved", checkpoint.weights(), {})
    theirs = AutoTokenizer.from_pretrained(tmp_path / "saved")
    assert theirs(["in", "Lima"], is_split_into_words=True).input_ids[1:-1] == ids
