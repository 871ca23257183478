import json
import shutil

import pytest

from sparta import InputError, report
from sparta.models.runs import read_run
from tests.corpus_for_tests import document, write_rows


def dev_row(lang, gold, predicted):
    (left,), (right,) = document(gold).sentences, document(predicted).sentences
    sentence = {"words": left.words, "tags": left.tags, "predicted_tags": right.tags}
    return {"lang": lang, "id": None, "sentences": [sentence]}


@pytest.fixture
def run(tagger_run, tmp_path):
    return shutil.copytree(tagger_run, tmp_path / "run", ignore=shutil.ignore_patterns("model"))


def cells(page, rows):
    return page.locator(rows).evaluate_all("rs => rs.map(r => [...r.cells].map(c => c.innerText))")


def test_the_page_shows_the_runs_own_score_and_curves(cli, run, visit):
    result = cli("report", run, "--json").json
    f1 = read_run(run).result["dev_f1"]
    assert result["f1"]["spans"] == pytest.approx(f1)
    page = visit(run / "report.html")
    assert page.locator(".figures dd").first.inner_text() == f"{f1:.1f}"
    titles = page.locator("#curves h3").all_text_contents()
    assert titles == ["Training loss", "Dev loss", "Dev F1", "Learning rate"]
    assert page.locator("#curves figure").nth(2).locator("circle").count() == 25


def test_errors_are_grouped_and_shown_side_by_side(run, visit):
    rows = [
        dev_row("en", "<script> marched/trigger", "<script> marched"),
        dev_row("en", "in New/place Delhi/place+", "in New Delhi/place"),
        dev_row("es", "huelga/trigger en Lima/place", "huelga/trigger en Lima/trigger"),
        dev_row("es", "llueve hoy", "llueve/trigger hoy"),
    ]
    write_rows(run / "dev-predictions.jsonl", rows)
    kinds = ["missed", "spurious", "wrong boundary", "wrong label"]
    assert report(run)["errors"] == dict.fromkeys(kinds, 1)
    page = visit(run / "report.html")
    assert cells(page, ".by-language tbody tr") == [
        ["en", "0.0", "0.0", "0.0", "2"],
        ["es", "33.3", "50.0", "40.0", "2"],
    ]
    assert cells(page, ".by-label tbody tr")[0] == ["trigger", "33.3", "50.0", "40.0", "2"]
    assert cells(page, ".matrix tbody tr") == [
        ["trigger", "1", "0", "1"],
        ["place", "1", "1", "1"],
        ["no span", "1", "0", "4"],
    ]
    gold, predicted = page.locator(".pair .text").all()
    assert gold.text_content().strip() == "<script> marched"
    assert gold.bounding_box()["y"] == predicted.bounding_box()["y"]
    shown = [["marched"], ["llueve"], ["New Delhi", "Delhi"], ["Lima", "Lima"]]
    for kind, marks in zip(kinds, shown, strict=True):
        page.get_by_role("button", name=kind).click()
        assert page.locator("mark.fault").all_text_contents() == marks
    page.locator("#language").select_option("en")
    assert page.locator("#kinds b").all_text_contents() == ["1", "0", "1", "0"]


def test_a_classifiers_page(classifier_run, run, tmp_path, visit):
    result = report(classifier_run, tmp_path / "pages")
    assert result["f1"] == {"documents": pytest.approx(read_run(classifier_run).result["dev_f1"])}
    row = {"id": 7, "label": 1, "predicted_label": 0, "sentences": [{"words": ["A", "sit-in"]}]}
    write_rows(run / "dev-predictions.jsonl", [row])
    report(run)
    page = visit(run / "report.html")
    assert page.locator("article .text").inner_text() == "A sit-in"
    assert cells(page, ".matrix tbody tr") == [["protest", "0", "1"], ["no protest", "0", "0"]]


def test_an_unfinished_run_shows_its_curves(run, visit):
    record = json.loads((run / "run.json").read_bytes())
    (run / "run.json").write_text(json.dumps(record | {"status": "running"}))
    (run / "dev-predictions.jsonl").unlink()
    (run / "metrics.jsonl").write_text('{"step": 1, "loss": 2}\n{"step": 2, "loss": NaN}\n{"st')
    report(run)
    page = visit(run / "report.html")
    assert "has not finished" in page.locator(".note").first.inner_text()
    assert page.locator("circle").count() == 1


def test_only_an_earlier_report_is_replaced(run, tmp_path):
    assert report(run) == report(run)
    (tmp_path / "mine.html").write_text("mine")
    with pytest.raises(InputError, match="is not a run's report"):
        report(run, tmp_path / "mine.html")
    with pytest.raises(InputError, match="is not a run"):
        report(tmp_path)
