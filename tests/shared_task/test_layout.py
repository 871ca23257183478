import shutil
from pathlib import Path

import pytest

from sparta import InputError
from sparta.languages import language_of
from sparta.shared_task.layout import find_data, is_sample_file, sample_dir
from sparta.subtasks import DOCUMENTS, SENTENCES, SPANS


@pytest.fixture
def put(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text="SAMPLE_START\nword\n"):
        path = Path("data", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write


def test_the_distributed_layout_and_renamed_files_are_found(put):
    train = put("20210312/subtask4-token/pt-train.txt")
    documents = put("20210312/subtask1-document/en-train.json")
    test = put("test/spanish/subtask4-Token/test.txt")
    gold = put("test/spanish/subtask4-Token/gold.txt")
    hindi = put("test/hindi/subtask1-Document/test.json")
    renamed = put("es-test.json", '{"id": 1, "sentence": "a"}')
    put("20210312/subtask3-coreference/en-train.json")
    put("__MACOSX/subtask4-token/en-train.txt")
    put("sample/subtask4-token/en-train.txt")
    layout = find_data(None)
    assert not layout.is_sample
    assert (layout.train(SPANS), layout.train(DOCUMENTS)) == ({"pr": train}, {"en": documents})
    assert (layout.test(SPANS), layout.gold(SPANS)) == ({"es": test}, {"es": gold})
    assert (layout.test(DOCUMENTS), layout.test(SENTENCES), layout.train(SENTENCES)) == (
        {"hi": hindi},
        {"es": renamed},
        {},
    )


def test_two_candidates_must_be_identical(put):
    put("a/en-train.txt")
    put("b/en-train.txt")
    assert list(find_data(None).train(SPANS)) == ["en"]
    put("b/en-train.txt", "other")
    with pytest.raises(InputError, match="a/en-train.txt and .*b/en-train.txt"):
        find_data(None).train(SPANS)


def test_only_the_default_falls_back_to_the_sample(put):
    put("README.md")
    assert (find_data(None).is_sample, find_data(None).root) == (True, sample_dir())
    with pytest.raises(InputError, match="none of the task's files"):
        find_data("data")
    with pytest.raises(InputError, match="not a folder"):
        find_data("missing")


def test_a_copy_of_the_sample_is_still_the_sample(put):
    shutil.copytree(sample_dir(), "copy")
    layout = find_data("copy")
    assert layout.is_sample and is_sample_file(layout.train(SPANS)["en"])
    assert not is_sample_file(put("en-train.txt"))


@pytest.mark.parametrize(
    ("path", "lang"),
    [
        ("x/y/pt-train.txt", "pr"),
        ("Spanish/subtask4-Token/test.txt", "es"),
        ("english/y/subtask4-es.zip", "es"),
        ("x/y/en-to-es.txt", None),
        ("x/y/sentences.txt", None),
    ],
)
def test_language_of(path, lang):
    assert language_of(path) == lang
