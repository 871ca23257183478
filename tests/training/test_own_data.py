"""A user's own labels, in an annotation tool's files or in memory."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import sparta
from sparta import Extractor, InputError, Predictor, read
from sparta.formats.writing import span_row
from tests.corpus_for_tests import DEV_REPORTS, OTHER_NEWS, REPORTS, write_rows


def own_row(document):
    row = span_row(document)
    return row | {"spans": [span | {"label": f"My {span['label']}"} for span in row["spans"]]}


def tags(document):
    return [sentence.tags for sentence in document.sentences]


def test_rows_in_memory_train_spans_and_classes(train_tiny, cli):
    rows = [own_row(report) | {"label": 1} for report in REPORTS]
    rows += [{"text": text, "spans": [], "label": 0} for text in OTHER_NEWS]
    run = train_tiny(train=rows, dev=map(own_row, DEV_REPORTS))
    assert Predictor(run).descriptions[0].documents
    assert "CASE" not in (run / "README.md").read_text()
    assert cli("finetune", "--resume", "--out", run).code == 0  # Its data is in its folder.

    write_rows("mine.jsonl", [{"id": "a", "text": "Farmers blocked roads in Punjab.", "label": []}])
    (written,) = cli("predict", "--model", run, "--test", "mine.jsonl", "--json").json["files"]
    row = json.loads(Path(written["path"]).read_text())
    assert row["id"] == "a" and [8, 15, "My trigger"] in row["label"]
    sparta.convert(rows[:8], to="case", out="mine.txt")
    (zipped,) = sparta.predict(model=run, test="mine.txt")["zips"]
    assert sparta.score("mine.txt", zipped["zip"])["f1"] > 80
    sparta.convert(zipped["zip"], to="label-studio", out="tasks.json")
    assert "predictions" in json.loads(Path("tasks.json").read_text())[0]


def test_documents_train_as_their_file_does(train_tiny):
    runs = [train_tiny(epochs=1), train_tiny(epochs=1, train=REPORTS, dev=DEV_REPORTS)]
    assert len({(run / "model/model.safetensors").read_bytes() for run in runs}) == 1


def test_strings_dicts_and_documents_are_predicted_alike(tagger_run, tmp_path):
    text, extractor = "Farmers blocked roads in Punjab.", Extractor(tagger_run)
    given = [text, {"id": "a", "text": text}, sparta.Document(text=text)]
    found = [*Predictor(tagger_run).predict(given), *extractor.stream(given)]
    assert {str(tags(document)) for document in found} == {str(tags(REPORTS[2]))}
    assert found[1].id == found[4].id == "a"
    sparta.write_case(tmp_path / "a.txt", [extractor(text)])
    assert tags(read(tmp_path / "a.txt")[0]) == tags(REPORTS[2])


@pytest.mark.parametrize("wrong", [[3], 3, [b"text"], [["a", "b"]], [{"words": 1}]])
def test_anything_else_is_an_input_error(tagger_run, tmp_path, wrong):
    calls = [
        lambda: list(Predictor(tagger_run).predict(wrong)),
        lambda: list(Extractor(tagger_run).stream(wrong)),
        lambda: sparta.finetune(train=wrong, out=tmp_path / "run"),
        lambda: sparta.score(wrong, wrong),
        lambda: sparta.write_case(tmp_path / "a.txt", wrong),
    ]
    for call in calls:
        with pytest.raises(InputError):
            call()


def test_text_in_one_case_is_tagged_as_it_was_written(tagger_run):
    predictor = Predictor(tagger_run)
    for change in (str.upper, str.lower):
        words = tuple(map(change, REPORTS[2].words))
        changed = replace(REPORTS[2], sentences=(sparta.Sentence(words),))
        (found,) = predictor.predict(changed)
        assert tags(found) == tags(REPORTS[2]) and found.sentences[0].words == words


def test_a_headline_is_read_first_and_kept_apart(joint_run):
    row = {"text": "Rain fell overnight.", "Title": "Workers marched in Delhi, India."}
    with_it, without = Extractor(joint_run).stream([row, row["text"]])
    assert with_it.probability > without.probability and with_it.words == without.words
    assert "marched" in [span.text for span in with_it.headline.spans]
