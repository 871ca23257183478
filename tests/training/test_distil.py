import json
from pathlib import Path

import pytest

import sparta
from sparta import InputError, Predictor
from sparta.training.recipes import resolve
from sparta.training.settings import DistilSettings
from tests import corpus_for_tests as corpus

QUICK = {"epochs": 20, "batch_size": 4, "learning_rate": 5e-3, "precision": "float32"}


@pytest.fixture
def news(tmp_path):
    texts = [
        f"{who} marched in {where}."
        for who in ("Miners", "Drivers")
        for where in ("Punjab", "Recife")
    ]
    texts += [" ".join(corpus.DEV_REPORTS[0].words), texts[0]]
    return corpus.write_rows(tmp_path / "news.jsonl", [{"text": text} for text in texts])


def test_a_shallower_student_with_another_tokenizer_agrees(cli, tagger_run, tiny_bert, news):
    from transformers import AutoModelForTokenClassification

    result = sparta.distil([tagger_run] * 2, news, model=tiny_bert, layers=1, **QUICK)
    assert result["trained_on"]["unlabelled articles"] == 4
    assert result["left_out"]["documents that share text with the dev set"] == 1
    teacher, student = (
        list(Predictor(m).predict(corpus.REPORTS)) for m in (tagger_run, result["run"])
    )
    assert sparta.score(teacher, student)["f1"] > 90
    model = AutoModelForTokenClassification.from_pretrained(Path(result["run"], "model"))
    assert model.config.num_hidden_layers == 1 and not Path(result["run"], "lessons").exists()
    assert cli("extract", news, "--json").json["models"] == ["distil-1"]
    assert cli("report", result["run"]).code == 0 and "distil-1" in cli("runs").out
    assert cli("finetune", "--model", result["run"], "--max-steps", 1).code == 0


def test_a_student_has_all_its_teachers_heads(cli, joint_run, tiny_encoder, news):
    run = sparta.distil(joint_run, news, model=tiny_encoder, **QUICK)["run"]
    assert json.loads(Path(run, "run.json").read_text())["result"]["subtasks"] == [1, 2, 4]
    texts = ["Farmers blocked roads in Punjab.", corpus.OTHER_NEWS[0]]
    assert [document.label for document in Predictor(run).predict(texts)] == [1, 0]


def test_what_cannot_be_distilled(cli, tagger_run, classifier_run, tiny_encoder):
    with pytest.raises(InputError, match="no head in common"):
        sparta.distil([tagger_run, classifier_run], model=tiny_encoder)
    with pytest.raises(InputError, match="layers is 3, but .* has only 2"):
        sparta.distil(tagger_run, model=tiny_encoder, layers=3)
    assert not Path("runs").exists()


def test_only_the_usual_student_loses_layers_unasked():
    stated = [{}, {"model": "other"}, {"model": "other", "layers": 3}, {"layers": 12}]
    assert [resolve(DistilSettings, "distil", one).layers for one in stated] == [6, None, 3, 12]


def test_a_teacher_that_finds_nothing_is_refused(cli, train_tiny):
    teacher = train_tiny(epochs=1, prior_bias=True, learning_rate=1e-9)
    refusal = cli("distil", "--teacher", teacher).err
    assert "predicts only O" in refusal and "--force" not in refusal
