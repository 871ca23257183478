import shutil
from itertools import cycle

import numpy as np
import pytest

from sparta import Document, InputError, Predictor, read, write_case
from sparta.inference.probabilities import probabilities_of
from sparta.models.checkpoint import open_checkpoint
from sparta.models.network import load_network
from tests.corpus_for_tests import DEV_REPORTS, REPORTS, document


def tags_in(documents):
    return [sentence.tags for d in documents for sentence in d.sentences]


@pytest.mark.parametrize("options", [{}, {"precision": "float32"}, {"fast": True}])
def test_a_trained_model_gives_the_gold_tags(tagger_run, options):
    assert tags_in(Predictor(tagger_run, **options).predict(DEV_REPORTS)) == tags_in(DEV_REPORTS)


@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_int8_stays_close_to_float32(tagger_run, precision, monkeypatch):
    monkeypatch.delenv("SPARTA_KERNELS", raising=False)  # int8 is a kernel itself.
    exact, fast = (
        [c for d in predictor.predict(REPORTS) for s in d.sentences for c in s.confidences]
        for predictor in (
            Predictor(tagger_run, precision="float32"),
            Predictor(tagger_run, fast=True, precision=precision),
        )
    )
    assert 0 < np.abs(np.subtract(exact, fast)).mean() < 0.003


def test_every_word_of_a_huge_sentence_is_trained_on_and_tagged(train_tiny, tmp_path):
    def huge(words):
        return document("the " * words + "q" * 600 + " Delhi/place " + "the " * 3 + "Lima/place")

    write_case(tmp_path / "train.txt", [huge(2000)])
    write_case(tmp_path / "dev.txt", [huge(30)])
    run = train_tiny(
        train=tmp_path / "train.txt", dev=tmp_path / "dev.txt", max_length=64, epochs=20
    )
    assert tags_in(Predictor(run).predict([huge(2100)])) == tags_in([huge(2100)])


def test_prediction_streams(tagger_run):
    assert next(Predictor(tagger_run).predict(cycle(DEV_REPORTS))).spans[0].text == "Workers"


def test_a_joint_model_tags_nothing_in_other_news(joint_run, files):
    articles = read(files / "articles.json")
    predicted = list(Predictor(joint_run).predict([*articles, Document(())]))
    assert [d.label for d in predicted] == [*(d.label for d in articles), 0]
    assert all(bool(d.spans) == bool(d.label) for d in predicted)


def test_an_ensemble_averages_probabilities_across_encoders(tagger_run, train_tiny, tiny_bert):
    runs = [tagger_run, train_tiny(model=tiny_bert, epochs=4)]
    networks = [load_network(open_checkpoint(run)).eval() for run in runs]
    mean = np.mean([probabilities_of(n, DEV_REPORTS[1:2])[0].words for n in networks], axis=0)
    (predicted,) = Predictor(runs, precision="float32", force=True).predict(DEV_REPORTS[1:2])
    assert predicted.sentences[0].confidences == pytest.approx(mean.max(1), abs=1e-3)


def test_an_ensemble_with_a_joint_model_keeps_its_filter(tagger_run, joint_run, files):
    other_news = read(files / "articles.json")[8:]
    assert not any(d.spans for d in Predictor([tagger_run, joint_run]).predict(other_news))


def test_models_with_other_labels_are_refused(tagger_run, tmp_path):
    other = shutil.copytree(tagger_run / "model", tmp_path / "other")
    (other / "sparta.json").write_text((other / "sparta.json").read_text().replace("place", "x"))
    with pytest.raises(InputError, match="same labels"):
        Predictor([tagger_run, other])


def test_a_tagger_from_plain_transformers_works_and_a_bare_encoder_does_not(
    tagger_run, tiny_encoder, tmp_path
):
    plain = shutil.copytree(tagger_run / "model", tmp_path / "plain")
    (plain / "sparta.json").unlink()
    assert tags_in(Predictor(plain).predict(DEV_REPORTS)) == tags_in(DEV_REPORTS)
    with pytest.raises(InputError, match="no trained head"):
        Predictor(tiny_encoder)
