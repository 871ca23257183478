import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from sparta import write_case
from tests.corpus_for_tests import document, write_rows

AWKWARD = ["\u200b", "\u200d", "\ufeff", "\ufffd", "\u00a0", "\u0085", "\u0091", "<s>", "</s>"]
AWKWARD += ["#MeToo", "#", '"', "null", "N/A", "10\u00a0000", "a\u2028b", "a\x0bb", "a\x0cb"]


def member(path):
    with zipfile.ZipFile(path) as archive:
        (name,) = archive.namelist()
        return archive.read(name).decode()


def write_test(path, words):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes("\n".join(["SAMPLE_START", *words, ""]).encode())


def test_awkward_words_come_back_unchanged_and_shift_no_tag(cli, tagger_run):
    words = [*AWKWARD, "[SEP]", "Nurses", "marched", "in", "Delhi", "."]
    write_test("test.txt", words)
    assert cli("predict", "--model", tagger_run, "--test", "test.txt", "--lang", "pt").code == 0
    lines = member("submissions/run/subtask4-pr.zip").rstrip("\n").split("\n")
    assert [line.rpartition("\t")[0] for line in lines] == ["SAMPLE_START", *words]
    assert lines[-6] == "[SEP]\tO" and lines[-2] == "Delhi\tB-place"


def test_zips_are_reproducible_and_score_100(cli, tagger_run, files):
    job = ["predict", "--model", tagger_run, "--test", files / "en-dev.txt", "--out"]
    assert [cli(*job, out).code for out in ("a", "b", "a")] == [0, 0, 0]
    assert Path("a/subtask4-en.zip").read_bytes() == Path("b/subtask4-en.zip").read_bytes()
    assert cli("score", files / "en-dev.txt", "a/subtask4-en.zip", "--json").json["f1"] == 100


@pytest.mark.parametrize(("subtask", "field"), [(1, "text"), (2, "sentence")])
def test_classification_ids_come_back_exactly(cli, joint_run, subtask, field):
    texts = {"007": "Drivers marched in Lima on Monday.", 7: "Shares rose on Monday", 2**70: ""}
    write_rows("test.json", [{"id": id_, field: text} for id_, text in texts.items()])
    job = ["--model", joint_run, "--test", "test.json", "--subtask", subtask, "--json"]
    rows = member(cli("predict", *job).json["zips"][0]["zip"]).splitlines()
    expected = [{"id": id_, "prediction": int(id_ == "007")} for id_ in texts]
    assert list(map(json.loads, rows)) == expected


def test_a_model_without_the_head_is_refused(cli, tagger_run, classifier_run, files):
    refused = cli("predict", "--model", tagger_run, "--test", files / "articles.json")
    assert refused.code == 1 and "no document head" in refused.err
    refused = cli("predict", "--model", classifier_run, "--test", files / "en-dev.txt")
    assert refused.code == 1 and "no span head" in refused.err


def test_the_newest_run_that_fits_is_picked_and_never_a_sample_run_for_official_files(
    cli, tagger_run, classifier_run, tiny_encoder
):
    write_test("data/spanish/subtask4-Token/test.txt", ["Delhi"])
    sample = Path(__file__).parents[2] / "data/sample"
    assert cli("finetune", "--data", sample, "--model", tiny_encoder, "--max-steps", 1).code == 0
    assert "trained on the fictional sample" in cli("predict").err
    shutil.copytree(tagger_run, "runs/tagger")
    shutil.copytree(classifier_run, "runs/classifier")
    assert cli("predict", "--json").json["models"] == ["runs/tagger"]
    assert "no test file for english" in cli("predict", "--lang", "en").err


def test_help_checking_and_scoring_import_no_torch(files):
    script = (
        "import sys, sparta, sparta.cli, sparta.inference.submissions;"
        "sparta.check([sys.argv[1]]); sparta.score(sys.argv[1], sys.argv[1]);"
        "assert 'torch' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", script, files / "en-dev.txt"], check=False)
    assert done.returncode == 0


def test_other_labels_are_refused_for_the_tasks_files_but_not_for_a_teams_own(cli, train_tiny):
    names = [document(f"Ana/PER left Lima/LOC {n}") for n in range(4)]
    write_case("own/en-train.txt", names)
    run = train_tiny(train="own/en-train.txt", dev=None)
    for path in ("data/spanish/subtask4-Token/test.txt", "own/en-test.txt", "notes.txt"):
        write_test(path, ["Ana", "left", "Lima", "1"])
    official = "data/spanish/subtask4-Token/test.txt"
    for where in ([], ["--test", official], ["--data", Path(__file__).parents[2] / "data/sample"]):
        refusal = cli("predict", "--model", run, *where)
        assert refusal.code == 1 and "predicts the labels LOC, PER" in refusal.err
    assert not Path("submissions").exists()
    assert cli("predict", "--model", run, "--test", "notes.txt").code == 0
    assert cli("predict", "--model", run, "--data", "own").code == 0
    zip_file = "submissions/run/subtask4-en.zip"
    assert cli("check", zip_file, "--against", "own/en-test.txt").code == 0
    refusal = cli("check", zip_file, "--against", official)
    assert refusal.code == 1 and "has the labels LOC, PER" in refusal.out
