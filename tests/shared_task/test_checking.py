import json
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from sparta import check, read
from sparta.formats.origins import write_origins
from sparta.formats.overlap import fingerprint

ONE = "Schoolteachers\tB-participant\ndemonstrated\tB-trigger\n"
TWO = "Nobody\tO\ncame\tO\n"
TEST = "SAMPLE_START\nSchoolteachers\ndemonstrated\n\nSAMPLE_START\nNobody\ncame\n"


def case(*documents):
    return "".join("SAMPLE_START\tO\n" + "[SEP]\tO\n".join(one) + "\n" for one in documents)


GOOD = case([ONE], [TWO])


@pytest.fixture
def put(cli):
    def write(name, text):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(text.encode())
        return name

    return write


def test_statistics_duplicates_conflicts_and_overlap(cli, put):
    conflicting = ONE.replace("B-trigger", "O")
    put("my data/en-train.txt", case([ONE, TWO], [TWO, ONE], [conflicting, TWO]))
    put("my data/es-dev.txt", case([TWO, ONE], [ONE]))
    result = cli("check", "my data", "--json").json
    train = result["files"][0]
    assert (train["documents"], train["sentences"], train["words"]) == (3, 6, 12)
    assert (train["duplicates"], train["conflicts"]) == (1, 1)
    assert {group["lang"]: group["labels"]["trigger"] for group in result["languages"]} == {
        "en": 2,
        "es": 2,
    }
    assert [(one["documents"], one["sentences"]) for one in result["overlaps"]] == [(1, 2)]
    outcome = cli("check", "my data")
    assert "lines 1 and 8" in outcome.out
    assert "--train 'my data/en-train.txt' --dev 'my data/es-dev.txt'" in outcome.err


def test_a_translation_of_a_dev_document_overlaps_it(put):
    dev = put("en-dev.txt", case([ONE]))
    (translation,) = read(spanish := put("es-train.txt", case([TWO])))
    write_origins(Path(spanish), [replace(translation, origin=fingerprint(read(dev)[0]))])
    assert check(".")["overlaps"][0]["documents"] == 1


def test_a_test_file_does_not_overlap_its_gold(put):
    assert check([put("test.txt", TEST), put("gold.txt", GOOD)])["warnings"] == []


def test_faults_are_listed_for_every_file_up_to_a_limit(cli, put):
    outcome = cli("check", put("a.txt", case(["bad\n" * 30])), put("b.json", "[]"), "--json")
    result = json.loads(outcome.out)
    assert (outcome.code, result["fault_count"], len(result["faults"])) == (1, 31, 21)
    assert result["faults"][1].startswith("a.txt, line 3:")
    assert result["faults"][-1].startswith("b.json, line 1:")


def test_labels_must_be_spelled_alike_across_files(put):
    paths = [put("a.txt", GOOD), put("b.txt", GOOD.replace("trigger", "Trigger"))]
    assert "'Trigger'" in check(paths)["faults"][0]


def test_rows_and_corpus_folders_are_counted(put):
    rows = '{"id": 1, "text": "A b.", "label": 1}\n{"id": 2, "text": "a b", "label": 0}\n'
    put("corpus/part.jsonl", rows)
    for path in (put("train.json", rows), "corpus"):
        (file,) = check(path)["files"]
        assert (file["labels"], file["conflicts"]) == ({"0": 1, "1": 1}, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD.replace("\n", "\r\n"), "No faults"),
        (case([ONE]), "ends after 1 documents, but test.txt goes on at line 5"),
        (case([ONE], [TWO], [TWO]), "line 9: an extra document"),
        (GOOD.replace("came", "went"), "line 7: found 'went' where test.txt, line 7, has 'came'"),
        (GOOD.replace("came\tO\n", ""), "line 7: found the document's end"),
        (GOOD.replace("came\t", "came "), "line 7: the scorer needs the word, one tab"),
        (GOOD.replace("came", "\ncame"), "line 8: 'came' follows a blank line"),
        (GOOD.replace("O\nNobody", "B-place\nNobody"), "line 5: SAMPLE_START must"),
        ("\ufeff" + GOOD, "byte-order mark"),
        (TEST, "has no tags"),
        ('{"id": 1, "prediction": 1}', "subtask 1 or 2"),
    ],
)
def test_a_submission_is_held_to_the_official_scorer(cli, put, text, message):
    outcome = cli("check", put("submission.txt", text), "--against", put("test.txt", TEST))
    assert message in outcome.out
    assert outcome.code == (message != "No faults")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(2, 0), (1, 1)], "No faults"),
        ([(1, 1)], "line 2: the id 2 has no prediction"),
        ([("1", 1), ("2", 0)], "keep the type"),
        ([(1, 1), (2, 0), (3, 0)], "line 3: the id 3 is not in"),
        ([(1, 1), (2, 0), (2, 0)], "also on line 2"),
        ([(1, 1), (2, 0.7)], "must be 0 or 1"),
        ([(1, 1), (2, "0")], "line 2: the scorer needs"),
    ],
)
def test_predicted_rows_are_joined_on_id(cli, put, rows, message):
    test = put("test.json", '{"id": 1, "text": "a"}\n{"id": 2, "text": "b"}\n')
    text = "\n".join(json.dumps({"id": id, "prediction": label}) for id, label in rows)
    assert message in cli("check", put("submission.json", text), "--against", test).out


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["submission.txt"], "No faults"),
        (["out/submission.txt"], "holds a folder"),
        (["submission.txt", "__MACOSX/._submission.txt"], "__MACOSX"),
        (["predictions.txt"], "predictions.txt"),
        (["submission.json"], "name that file submission.txt"),
        ([], "holds nothing"),
    ],
)
def test_a_zip_holds_one_rightly_named_file(cli, put, names, message):
    with zipfile.ZipFile("a.zip", "w") as archive:
        for name in names:
            archive.writestr(name, GOOD)
    outcome = cli("check", "a.zip", "--against", put("test.txt", TEST))
    assert message in outcome.out
    assert outcome.code == (message != "No faults")


def test_mistakes_get_a_message(cli, put):
    assert "not a readable zip" in cli("check", put("a.zip", "text")).out
    assert "does not exist" in cli("check", "missing.txt").err


def test_with_no_paths_the_sample_is_checked_and_named(cli):
    result = cli("check", "--json").json
    assert result["files"] and "sample" in result["warnings"][0]


def test_checking_and_span_scores_load_no_heavy_library(put):
    code = (
        "import sys, sparta, sparta.evaluation.scores as s\n"
        "d = sparta.read('a.txt'); s.span_scores(d, d); sparta.check('a.txt')\n"
        "assert not {'torch', 'sklearn'} & set(sys.modules)"
    )
    put("a.txt", GOOD)
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_folders_labels_are_counted_by_split(cli):
    for name, count in (("en-train.txt", 3), ("en-dev.txt", 2), ("en-gold.txt", 1)):
        Path(name).write_text(
            "".join(f"SAMPLE_START\tO\n{name}{n}\tB-place\n\n" for n in range(count))
        )
    counts = {row["split"]: row["labels"] for row in cli("check", ".", "--json").json["languages"]}
    assert counts == {"train": {"place": 3}, "dev": {"place": 2}, "test": {"place": 1}}
    assert "subtask 4 train spans" in cli("check", ".").out


def test_many_files_that_share_a_document_give_few_lines(tmp_path):
    for number in range(300):
        (tmp_path / f"{number}.txt").write_text("SAMPLE_START\tO\nFarmers\tB-participant\n")
    (tmp_path / "article.txt").write_text("Farmers marched on Monday.")
    result = check(tmp_path)
    assert result["ok"] and len(result["overlaps"]) == 100
    assert "more files overlap" in result["warnings"][-1] and "no labels" in result["warnings"][0]
