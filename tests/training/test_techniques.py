"""The settings by which the default recipe differs from the paper's."""

import json
import shutil

import pytest
import torch

import sparta
from sparta.formats.reading import read
from sparta.formats.writing import write_case
from sparta.models.description import Description, read_description
from sparta.models.runs import read_run
from tests.corpus_for_tests import REPORTS, build_encoder, document
from tests.trainers import trainer_for


def test_layers_and_the_head_get_their_own_rates(tiny_encoder, tmp_path):
    rates = {"learning_rate": 1e-4, "layer_decay": 0.5, "head_learning_rate": 1e-2}
    trainer = trainer_for(tiny_encoder, tmp_path, REPORTS, **rates)
    before = trainer.optimiser.copy()
    trainer.take_step(trainer.task.steps(0)[0], 1.0)
    # Adam's first step moves a weight by its rate.
    names = ["heads.words.bias", *(f"encoder.layers.{n}.mix.bias" for n in (1, 0))]
    moved = [float((trainer.optimiser.masters[n] - before[n]).abs().max()) for n in names]
    assert moved == pytest.approx([1e-2, 1e-4, 5e-5], rel=0.01)


def test_the_running_average_is_scored_and_training_goes_on_from_the_last_weights(
    tiny_encoder, tmp_path
):
    trainer = trainer_for(tiny_encoder, tmp_path, REPORTS, learning_rate=0.01, average=0.75)
    bias, seen = trainer.task.model.heads.words.bias, []
    for _ in range(2):
        trainer.take_step(trainer.task.steps(0)[0], 1.0)
        seen.append(bias.detach().clone())
    with trainer.optimiser.averaged():
        torch.testing.assert_close(bias.detach(), torch.lerp(*seen, 1 / 1.5))
    assert torch.equal(bias, seen[1])


@pytest.mark.parametrize("loss", ["cross-entropy", "dice"])
def test_the_tagger_starts_at_the_tags_frequencies(tiny_encoder, tmp_path, loss):
    model = trainer_for(tiny_encoder, tmp_path, REPORTS, prior_bias=True, loss=loss).task.model
    tags = [tag for d in REPORTS for sentence in d.sentences for tag in sentence.tags]
    assert model.heads.words.bias.exp()[0].item() == pytest.approx(
        (tags.count("O") + 1) / (len(tags) + 7)
    )


def test_a_deep_encoders_rates_fall_as_far_as_those_of_twelve_layers(tmp_path):
    encoder = build_encoder(tmp_path / "encoder", num_hidden_layers=24)
    trainer = trainer_for(encoder, tmp_path, REPORTS, learning_rate=0.01, layer_decay=0.85)
    before = trainer.optimiser.copy()["encoder.segments"]
    trainer.take_step(trainer.task.steps(0)[0], 1.0)
    moved = (trainer.optimiser.masters["encoder.segments"] - before).abs().max()
    assert float(moved) == pytest.approx(0.01 * 0.85**12, rel=0.01)


def test_a_model_keeps_how_often_its_labels_spans_touch(train_tiny, tmp_path):
    text = "Lima/place Peru/place New/place South/place+ Wales/place+ | Cape/place Town/place+"
    write_case(tmp_path / "train.txt", [document(f"{text} hit/trigger ran/trigger")])
    run = train_tiny(train=tmp_path / "train.txt", recipe="default", max_steps=1)
    assert read_description(run / "model").split_odds == {"place": 3 / 4, "trigger": 1}


def test_orders_are_fresh_each_epoch_and_the_same_on_every_call(tiny_encoder, tmp_path):
    task = trainer_for(tiny_encoder, tmp_path, REPORTS, fresh_order=True).task

    def windows(epoch):
        return sorted(example.passage.windows[0].tolist() for example in task.steps(epoch)[0])

    assert windows(0) == windows(0) != windows(1)
    assert len(windows(1)) == len(REPORTS)


@pytest.mark.parametrize(("recipe", "length"), [("default", 128), ("paper", 512)])
def test_a_sentence_encoder_keeps_its_own_length(
    train_tiny, tiny_encoder, tmp_path, recipe, length
):
    model = shutil.copytree(tiny_encoder, tmp_path / "model")
    (model / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 128}))
    run = train_tiny(model=model, recipe=recipe, max_steps=1)
    assert read_description(run / "model").max_length == length


def test_coarse_weight_scales_the_coarse_losses_alone(tiny_encoder, tmp_path):
    full, light = (
        trainer_for(tiny_encoder, tmp_path, REPORTS, "joint", coarse_weight=weight)
        for weight in (1, 0.25)
    )
    for trainer in (full, light):
        trainer.accumulate(trainer.task.steps(0)[0])
    for name, share in (("heads.words.weight", 1), ("heads.sentences.weight", 0.25)):
        expected = share * full.optimiser.gradients[name]
        assert expected.any()
        torch.testing.assert_close(light.optimiser.gradients[name], expected)


@pytest.mark.parametrize(("name", "threshold"), [("sentences", 0.7), ("articles", 0.5)])
def test_files_without_spans_get_their_own_recipe(train_tiny, files, name, threshold):
    paths = {"train": files / f"{name}.json", "dev": files / f"{name}-dev.json"}
    run = train_tiny(**paths, recipe=None, epochs=15)
    assert read_description(run / "model").sentence_threshold == threshold
    assert read_run(run).result["dev_f1"] == 100


def test_a_classifiers_words_are_masked_too(tiny_encoder, files, tmp_path):
    sentences = read(files / "sentences.json")
    task = trainer_for(
        tiny_encoder, tmp_path, sentences, Description((), True), mask_words=0.5
    ).task
    windows = [example.passage.windows[0] for step in task.steps(0) for example in step]
    assert sum(task.model.windower.tokenizer.mask in ids for ids in windows) > len(windows) / 2


@pytest.mark.parametrize(
    ("stated", "context", "batch_size"),
    [
        ({}, "sentence", 32),
        ({"batch_size": 4}, "sentence", 4),
        ({"context": "document"}, "document", 16),
        ({"reorder": 1}, "document", 16),
        ({"document_loss": True}, "document", 16),
    ],
)
def test_a_sentence_encoder_tags_single_sentences_unless_windows_are_asked_for(
    tiny_encoder, files, tmp_path, stated, context, batch_size
):
    model = shutil.copytree(tiny_encoder, tmp_path / "model")
    (model / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 128}))
    train = [files / "en-train.txt", *[files / "articles.json"] * ("document_loss" in stated)]
    job = {"model": model, "train": train, "max_steps": 1, "out": tmp_path / "run"} | stated
    assert sparta.finetune(**job) == sparta.finetune(**job, resume=True)
    used = read_run(tmp_path / "run").record.settings
    assert (used["context"], used["batch_size"]) == (context, batch_size)
    assert read_description(tmp_path / "run/model").single_sentences == (context == "sentence")
    again = sparta.finetune(model=tmp_path / "run", train=train, dry_run=True)
    assert again["settings"]["context"] == context
