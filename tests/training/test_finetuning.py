import json
import shutil
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForTokenClassification

import sparta
from sparta.models.runs import read_run
from sparta.runtime.stamps import stamp
from tests.corpus_for_tests import REPORTS, document, write_rows
from tests.trainers import weights_of


@pytest.fixture
def quick(cli, tiny_encoder, files):
    def finetune(*options):
        job = ["--train", files / "en-train.txt", "--epochs", 1]
        job += [] if "--model" in options else ["--model", tiny_encoder]
        return cli("finetune", *job, *options)

    return finetune


def test_a_run_records_itself_and_opens_in_transformers(tagger_run, tiny_encoder, files):
    record = read_run(tagger_run).record
    assert record.settings["learning_rate"] == 5e-3
    assert record.data["train"][0].sha256 == stamp(files / "en-train.txt")
    assert record.versions["torch"].startswith(torch.__version__.partition("+")[0])
    assert "Dev F1: 100.00" in (tagger_run / "README.md").read_text()
    model = AutoModelForTokenClassification.from_pretrained(tagger_run / "model")
    vocabulary = json.loads((tiny_encoder / "config.json").read_text())["vocab_size"]
    assert model.get_input_embeddings().num_embeddings == vocabulary
    assert list(model.config.id2label.values())[:3] == ["O", "B-participant", "I-participant"]


def test_commands_work_as_typed_on_the_sample(cli, tiny_encoder):
    job = ["--model", tiny_encoder, "--epochs", 1, "--max-steps", 2, "--json"]
    trained = cli("finetune", "--loss", "dice", *job)
    assert trained.json["sample"] and len(trained.json["labels"]) == 7
    assert "Next: sparta predict --model runs/finetune-1" in trained.err
    predicted = cli("predict", "--lang", "es", "--force", "--json")
    assert "Using runs/finetune-1" in predicted.err and "sample" in predicted.err
    (entry,) = predicted.json["zips"]
    assert Path(entry["zip"]) == Path("submissions/finetune-1/subtask4-es.zip")
    assert cli("check", entry["zip"], "--against", entry["test"]).code == 0
    assert 0 <= cli("score", entry["gold"], entry["zip"], "--json").json["f1"] <= 100


def test_an_existing_run_or_folder_is_never_overwritten(quick):
    assert quick("--out", "mine").code == 0
    before = stamp(Path("mine/model/model.safetensors"))
    assert "never overwritten" in quick("--out", "mine", "--seed", 9).err
    assert "started with seed = 1, not 9" in quick("--out", "mine", "--seed", 9, "--resume").err
    assert "finished already" in quick("--out", "mine", "--resume").err
    assert stamp(Path("mine/model/model.safetensors")) == before
    assert quick("--out", "mine/model", "--resume").code == 1
    assert [quick("--json").json["run"] for _ in "12"] == ["runs/finetune-1", "runs/finetune-2"]


def test_resuming_on_changed_data_is_refused(cli, tiny_encoder):
    job = ["finetune", "--model", tiny_encoder, "--train", "train.txt", "--epochs", 1, "--resume"]
    sparta.write_case("train.txt", REPORTS)
    assert cli(*job, "--out", "run").code == 0
    Path("train.txt").unlink()
    sparta.write_case("train.txt", REPORTS[1:])
    assert "train files differ" in cli(*job, "--out", "run").err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--max-length", 600], "at most 512 pieces"),
        (["--loss", "focal"], "cross-entropy or dice"),
        (["--set", "out=x"], "no setting 'out'"),
        (["--recipe", "nope"], "paper"),
        (["--model", "latest"], "No finished pretrain or prefinetune run"),
        (["--dev", "missing.txt"], "missing.txt does not exist"),
    ],
)
def test_a_mistake_is_one_message_and_leaves_no_run(quick, options, message):
    outcome = quick(*options)
    assert outcome.code == 1 and message in outcome.err
    assert not list(Path().glob("runs/*"))


def test_data_faults_are_reported_before_a_model_loads(cli):
    Path("train.txt").write_text("SAMPLE_START\tO\nWorkers\tB-participant\nmarched\n")
    outcome = cli("finetune", "--train", "train.txt", "--model", "./no-such-model")
    assert outcome.err.splitlines()[-1].startswith("Error: train.txt, line 3")


def test_conflicting_documents_are_mentioned(cli, tiny_encoder):
    twins = [document("Delhi/place is calm"), document("Delhi is calm")]
    sparta.write_case("train.txt", REPORTS + twins)
    outcome = cli("finetune", "--train", "train.txt", "--model", tiny_encoder, "--epochs", 1)
    assert outcome.code == 0 and "Warning" in outcome.err


def test_too_little_disk_space_is_refused(quick, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "GB free" in quick().err


def test_a_model_that_predicts_only_o_is_saved_and_refused(cli, train_tiny, files):
    mostly_o = document("Delhi " * 200 + "zq/place")
    sparta.write_case("train.txt", [mostly_o])
    run = train_tiny(train="train.txt", epochs=20)
    assert read_run(run).result["dev_f1"] == 0 and read_run(run).result["predicts_only_o"]
    job = ["predict", "--model", run, "--test", files / "en-dev.txt"]
    assert "only O" in cli(*job).err
    assert cli(*job, "--force").code == 0


def test_prefinetuning_passes_on_its_encoder_but_not_its_head(cli, tiny_encoder, files):
    lines = "".join(f"Perú{n} NP I-LOC\ny CC O\nONU NP I-ORG\nAna NP I-PER\n\n" for n in range(9))
    Path("esp.train").write_bytes(lines.encode("latin-1"))
    job = ["prefinetune", "--train", "esp.train", "--model", tiny_encoder]
    assert "--encoding" in cli(*job).err
    related = Path(cli(*job, "--encoding", "latin-1", "--json").json["run"])
    job = ["finetune", "--train", files / "en-train.txt", "--epochs", 1, "--learning-rate", 1e-9]
    job += ["--set", "head_learning_rate=1e-9"]
    before, after = (
        weights_of(related),
        weights_of(Path(cli(*job, "--model", "latest", "--json").json["run"])),
    )
    assert before["classifier.weight"].shape == after["classifier.weight"].shape
    assert not torch.allclose(before.pop("classifier.weight"), after.pop("classifier.weight"))
    del before["classifier.bias"], after["classifier.bias"]
    torch.testing.assert_close(before, after, atol=1e-5, rtol=0)


def test_the_multitask_model_learns_all_three_levels(train_tiny, files):
    names = ("en-train.txt", "articles.json", "sentences.json")
    run = train_tiny(
        recipe="multitask",
        train=[files / name for name in names],
        dev=[files / "en-dev.txt", files / "articles-dev.json"],
        gru_size=16,
        head_learning_rate=5e-3,
        batch_size=16,
        reorder=0,
    )
    protest, other = sparta.Predictor(run).predict(sparta.read(files / "articles.json")[6:9:2])
    assert [span.text for span in protest.spans] == ["Drivers", "marched", "Lima"]
    assert (protest.label, protest.sentences[0].label, other.label) == (1, 1, 0)


def test_a_classifier_reads_long_articles_to_their_end_with_few_positives(train_tiny, tmp_path):
    def rows(first, count):
        for n in range(first, first + count):
            ending = "Workers marched in Delhi." if n % 10 == 0 else "Rain fell overnight."
            text = f"Banks led {n}. " + "Shares rose on Monday. " * (6 + n % 7) + ending
            yield {"id": n, "text": text, "label": int(n % 10 == 0)}

    train = write_rows(tmp_path / "train.json", rows(0, 40))
    dev = write_rows(tmp_path / "dev.json", rows(100, 30))
    run = train_tiny(train=train, dev=dev, max_length=24, epochs=8)
    assert read_run(run).result["dev_f1"] == 100


def test_a_newer_run_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text('{"version": 99}')
    with pytest.raises(sparta.InputError, match="version 99"):
        read_run(tmp_path)
