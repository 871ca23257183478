import json
import zipfile
from dataclasses import replace

import pytest

from sparta import InputError
from sparta.formats.reading import stream
from sparta.shared_task.zips import write_submission
from sparta.subtasks import DOCUMENTS, SPANS

TEST = "SAMPLE_START\nSão\n\u200b\n[SEP]\n[SEP]\n\x92\n\nSAMPLE_START\n\nSAMPLE_START\nb\n"


def predicted(path, tag="I-place", encoding="utf-8"):
    for document in stream(path, encoding):
        sentences = [replace(s, tags=(tag,) * len(s.words), label=1) for s in document.sentences]
        yield replace(document, sentences=tuple(sentences), label=int(bool(sentences)))


@pytest.fixture
def test_file(tmp_path):
    (tmp_path / "test.txt").write_text(TEST, encoding="utf-8")
    return tmp_path / "test.txt"


def test_every_line_of_the_test_file_comes_back(test_file, tmp_path):
    write_submission(tmp_path / "a.zip", predicted(test_file), test_file)
    assert SPANS.count_test(test_file, "utf-8") == 3
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert [(m.filename, m.date_time[0]) for m in archive.infolist()] == [
            ("submission.txt", 1980)
        ]
        assert archive.read("submission.txt").decode() == (
            "SAMPLE_START\tO\nSão\tB-place\n\u200b\tI-place\n[SEP]\tO\n[SEP]\tO\n\x92\tB-place\n\n"
            "SAMPLE_START\tO\n\nSAMPLE_START\tO\nb\tB-place\n\n"
        )


def test_a_latin_1_test_file_gives_a_utf_8_zip(test_file, tmp_path):
    test_file.write_text("SAMPLE_START\nSão\n", encoding="latin-1")
    write_submission(tmp_path / "a.zip", predicted(test_file, "O", "latin-1"), test_file, "latin-1")
    assert "São\tO" in zipfile.Path(tmp_path / "a.zip", "submission.txt").read_text("utf-8")


def test_only_an_identical_zip_is_replaced_unasked(test_file, tmp_path):
    path = tmp_path / "a.zip"
    write_submission(path, predicted(test_file), test_file)
    first = path.read_bytes()
    write_submission(path, predicted(test_file), test_file)
    with pytest.raises(InputError, match="already holds different"):
        write_submission(path, predicted(test_file, "O"), test_file)
    assert path.read_bytes() == first
    write_submission(path, predicted(test_file, "O"), test_file, overwrite=True)
    assert path.read_bytes() != first


@pytest.mark.parametrize("order", [[0, 1], [0, 1, 2, 2], [2, 1, 0]])
def test_predictions_that_do_not_fit_leave_no_file(test_file, tmp_path, order):
    documents = list(predicted(test_file))
    with pytest.raises(InputError, match="prediction"):
        write_submission(tmp_path / "a.zip", [documents[i] for i in order], test_file)
    assert list(tmp_path.iterdir()) == [test_file]


@pytest.mark.parametrize("field", ["text", "sentence"])
def test_ids_come_back_exactly(tmp_path, field):
    texts = {7: "a", "7": "b", "007": "", 2**70: "c"}
    test = tmp_path / "test.json"
    test.write_text("".join(json.dumps({"id": id, field: texts[id]}) + "\n" for id in texts))
    write_submission(tmp_path / "a.zip", predicted(test), test)
    rows = zipfile.Path(tmp_path / "a.zip", "submission.json").read_text().splitlines()
    expected = [{"id": id, "prediction": int(bool(text))} for id, text in texts.items()]
    assert list(map(json.loads, rows)) == expected


def test_a_test_file_needs_distinct_ids(tmp_path):
    (tmp_path / "test.json").write_text('{"id": 1, "text": "a"}\n' * 2)
    with pytest.raises(InputError, match="line 2: the id 1 is also on line 1"):
        DOCUMENTS.count_test(tmp_path / "test.json", "utf-8")
