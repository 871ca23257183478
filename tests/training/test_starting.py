"""Which model a run starts from, and what it keeps of it."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForTokenClassification

import sparta
from sparta.models.runs import read_run
from sparta.shared_task.layout import sample_dir
from sparta.training.settings import FinetuneSettings
from tests.corpus_for_tests import REPORTS, document
from tests.trainers import weights_of

LARGE = FinetuneSettings.model


@pytest.fixture
def go_on(cli, files):
    """One step that changes nothing."""

    def run(model, *options, train=(files / "en-train.txt",), command="finetune"):
        job = [command, "--model", model, "--dev", files / "en-dev.txt", "--max-steps", 1]
        job += [word for path in train for word in ("--train", path)]
        return cli(*job, "--learning-rate", 1e-9, *options, "--json")

    return run


def assert_same(first, second):
    torch.testing.assert_close(weights_of(Path(first)), weights_of(Path(second)), atol=1e-6, rtol=0)


def test_going_on_keeps_the_heads(go_on, tagger_run, joint_run, files):
    outcome = go_on(tagger_run)
    assert outcome.json["dev_f1"] == 100 and "Keeping its span head." in outcome.err
    assert_same(outcome.json["run"], tagger_run)
    every = [files / name for name in ("en-train.txt", "articles.json", "sentences.json")]
    assert_same(go_on(joint_run, train=every).json["run"], joint_run)
    assert "Leaving behind its document and sentence heads" in go_on(joint_run).err


def test_a_multitask_run_passes_on_its_architecture(go_on, train_tiny, files):
    train = [files / "en-train.txt", files / "articles.json"]
    run = train_tiny(recipe="multitask", train=train, gru_size=4, epochs=1, sentence_loss=False)
    assert_same(go_on(run, train=train).json["run"], run)
    assert "Leaving behind" in go_on(run, "--recipe", "paper", train=train).err


def test_a_tagger_from_elsewhere_keeps_its_head_in_any_order(go_on, tagger_run):
    model = AutoModelForTokenClassification.from_pretrained(tagger_run / "model")
    model.config.id2label = dict(enumerate(list(model.config.id2label.values())[::-1]))
    for parameter in model.classifier.parameters():
        parameter.data = parameter.data.flip(0)
    shutil.copytree(tagger_run / "model", "other", ignore=shutil.ignore_patterns("sparta.json"))
    model.save_pretrained("other")
    assert_same(go_on("other").json["run"], tagger_run)


def test_other_labels_and_prefinetuning_get_fresh_heads(go_on, tagger_run):
    def head(outcome):
        return weights_of(Path(outcome.json["run"]))["classifier.weight"]

    trained = weights_of(tagger_run)["classifier.weight"]
    renamed = [document(f"Miners/actor hit/trigger Lima/place {n}") for n in range(3)]
    sparta.write_case("renamed.txt", renamed)
    related = go_on(tagger_run, command="prefinetune")
    for outcome in (
        go_on(tagger_run, train=["renamed.txt"]),
        go_on(tagger_run, "--set", "keep_heads=false"),
        related,
    ):
        assert not torch.allclose(head(outcome), trained, atol=0.01)
    assert "Keeping" not in go_on(related.json["run"]).err


@pytest.mark.parametrize("split", [{"dev_share": 0.3, "split_seed": 5}, {"folds": 3, "fold": 2}])
def test_going_on_keeps_the_dev_split(train_tiny, split):
    first = train_tiny(dev=None, epochs=1, **split)
    second = train_tiny(dev=None, model=first, seed=9, epochs=1)

    def dev_of(run):
        rows = map(json.loads, (run / "dev-predictions.jsonl").read_text().splitlines())
        return [row["sentences"][0]["words"] for row in rows]

    assert dev_of(first) == dev_of(second) != dev_of(train_tiny(dev=None, dev_share=0.3, epochs=1))


def test_finetune_starts_from_the_newest_pretraining_of_its_encoder_and_kind_of_data(
    cli, tiny_encoder, tiny_bert, files, ran
):
    def start(*options):
        outcome = cli("finetune", "--max-steps", 1, *options, "--json")
        model = Path(read_run(outcome.json["run"]).record.settings["model"])
        assert outcome.err.startswith(f"Starting from {model.relative_to(Path.cwd())}")
        return model.name

    def pretrain(*options):
        assert cli("pretrain", "--max-steps", 1, "--batch-size", 2, *options).code == 0

    shutil.copytree(tiny_encoder, LARGE)
    real = ("--train", files / "en-train.txt")
    pretrain("--out", "runs/on-sample")
    assert (start("--loss", "dice"), start(*real)) == ("on-sample", "xlm-roberta-large")
    assert "learnt from the fictional sample" in cli("finetune", *real, "--model", "latest").err
    pretrain("--out", "runs/on-news", "--corpus", files / "articles.json")
    pretrain("--out", "runs/further", "--corpus", files / "articles.json", "--model", "latest")
    pretrain("--out", "runs/bert", "--corpus", files / "articles.json", "--model", tiny_bert)
    assert (start(), start(*real)) == ("on-sample", "further")
    assert start(*real, "--recipe", "default") == start(*real, "--model", LARGE)
    assert start(*real, "--model", LARGE) == "xlm-roberta-large"
    Path("grid.toml").write_text(f"train = {json.dumps(str(real[1]))}\nmax_steps = 1")
    (run,) = cli("experiment", "grid.toml", "--json").json["runs"]
    assert read_run(run["run"]).record.settings["model"] == LARGE


def test_no_command_picks_a_model_of_the_sample_for_real_data(cli, tiny_encoder, files):
    job = ["--recipe", "joint", "--model", tiny_encoder, "--max-steps", 1, "--lang", "es"]
    assert cli("finetune", *job).code == 0
    for command in (["corpus", "filter"], ["extract", "--force"]):
        refusal = cli(*command, files / "articles.json", "--out", "real")
        assert refusal.code == 1 and "trained on the fictional sample" in refusal.err
        named = ("--model", "runs/finetune-1", "--out", f"named-{command[0]}")
        assert cli(*command, files / "articles.json", *named).code == 0
        sample = sample_dir() / "spanish/subtask1-Document/test.json"
        assert cli(*command, sample, "--out", f"sample-{command[0]}").code == 0
    with pytest.raises(sparta.InputError, match="fictional sample"):
        sparta.Extractor()


def test_records_show_the_rate_that_was_used(cli, tiny_encoder):
    sparta.write_case("train.txt", REPORTS)
    job = ["finetune", "--recipe", "demo", "--model", tiny_encoder, "--train", "train.txt"]
    job += ["--epochs", 2, "--set", "warmup=0.0", "--out", "run", "--resume"]
    assert cli(*job).code == 0
    first_step = json.loads(Path("run/metrics.jsonl").read_text().splitlines()[0])
    assert read_run("run").record.settings["learning_rate"] == first_step["learning_rate"] == 64e-5
    assert "Learning rate 0.00064" in Path("run/README.md").read_text()
    assert "finished already" in cli(*job).err
    assert "finished already" in cli(*job, "--learning-rate", 64e-5).err
    assert cli(*job, "--learning-rate", 4e-5).code == 1
