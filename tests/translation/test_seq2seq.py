import shutil

import pytest

from sparta.errors import InputError
from sparta.translation.loading import load_translator
from tests.translation.tiny_translators import SENTENCES, build_marian, build_mbart, word_by_word


@pytest.fixture(scope="module")
def mbart(tmp_path_factory):
    return build_mbart(tmp_path_factory.mktemp("mbart"))


@pytest.fixture(scope="module")
def marian(tmp_path_factory):
    return build_marian(tmp_path_factory.mktemp("marian"))


@pytest.mark.parametrize("lang", ["es", "pt", "hi"])
def test_mbart_writes_the_language_asked_for_past_its_saved_cap(mbart, lang):
    short, long = (word_by_word(sentence, lang) for sentence in SENTENCES)
    translations = load_translator(mbart, lang).translate([SENTENCES[0], " ", SENTENCES[1]])
    assert translations == [short, "", long]


def test_input_longer_than_the_models_positions_is_translated_whole(marian):
    translator = load_translator(marian, "es")
    translator.max_pieces = 8
    translation = translator.translate([" ".join([SENTENCES[1]] * 32)])
    assert translation == [" ".join([word_by_word(SENTENCES[1], "es")] * 32)]


def test_no_input_overruns_the_models_positions(mbart):
    assert load_translator(mbart, "es").translate(["workers </s> marched <pad> " * 100])[0]


def test_a_marian_with_several_targets_gets_the_prefix(tmp_path):
    model = build_marian(tmp_path, {">>spa<<": "es", ">>por<<": "pt"})
    assert load_translator(model, "pr").translate(SENTENCES[:1]) == ["operários marcharam"]
    assert load_translator(model, "es").translate(SENTENCES[:1]) == ["obreros marcharon"]
    with pytest.raises(InputError, match="does not translate English into Hindi"):
        load_translator(model, "hi")


def test_a_marian_for_another_language_is_refused(marian):
    with pytest.raises(InputError, match="into Portuguese, but en into es"):
        load_translator(marian, "pr")


def test_pickled_weights_are_not_loaded(marian, tmp_path):
    copy = shutil.copytree(marian, tmp_path / "copy")
    (copy / "model.safetensors").rename(copy / "pytorch_model.bin")
    with pytest.raises(InputError, match="safetensors"):
        load_translator(copy, "es")


def test_an_encoder_or_english_is_refused(aligner):
    with pytest.raises(InputError, match="sequence-to-sequence"):
        load_translator(aligner, "es")
    with pytest.raises(InputError, match="English is the source"):
        load_translator(aligner, "en")
