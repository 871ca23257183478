import json
import shutil

import pytest

from sparta import InputError, report
from sparta.models.runs import read_run
from tests.corpus_for_tests import document, write_rows
from tests.pages.reading import cells, fits


def dev_row(lang, gold, predicted):
    (left,), (right,) = document(gold).sentences, document(predicted).sentences
    sentence = {"words": left.words, "tags": left.tags, "predicted_tags": right.tags}
    return {"lang": lang, "id": None, "sentences": [sentence]}


@pytest.fixture
def run(tagger_run, tmp_path):
    return shutil.copytree(tagger_run, tmp_path / "run", ignore=shutil.ignore_patterns("model"))


def amend(run, status="finished", **result):
    record = json.loads((run / "run.json").read_bytes())
    changes = {"status": status, "result": record["result"] | result}
    (run / "run.json").write_text(json.dumps(record | changes))


def log(run, dev_f1s):
    rows = []
    for epoch, f1 in enumerate(dev_f1s, 1):
        rows += [{"step": 2 * epoch - n, "epoch": epoch, "loss": 1 / epoch} for n in (1, 0)]
        if f1 is not None:
            rows.append({"step": 2 * epoch, "epoch": epoch, "dev_f1": f1, "dev_loss": 1 / epoch})
    write_rows(run / "metrics.jsonl", rows)


def middles(marks):
    boxes = [mark.bounding_box() for mark in marks.all()]
    return [(b["x"] + b["width"] / 2, b["y"] + b["height"] / 2) for b in boxes]


def test_the_page_shows_the_runs_own_score_and_curves(cli, run, visit):
    result = cli("report", run, "--json").json
    f1 = read_run(run).result["dev_f1"]
    assert result["f1"]["spans"] == pytest.approx(f1)
    page = visit(run / "report.html")
    assert page.locator(".figures dd").first.inner_text() == f"{f1:.1f}"
    titles = page.locator("#curves h3").all_text_contents()
    assert titles == ["Dev F1", "Dev loss", "Training loss", "Learning rate"]
    assert page.locator("#curves .curve").first.locator("use").count() == 25


def test_the_best_epoch_is_named_and_marked_on_an_axis_that_shows_it(run, visit):
    log(run, [0, 80.1, 81.5, 80.9, 81.0])
    amend(run, best_epoch=3)
    report(run)
    page = visit(run / "report.html")
    assert page.locator("#best dd").inner_text() == "3 of 5"
    chart = page.locator("#curves figure").first
    assert "best: epoch 3" in chart.text_content() and "beyond the axis" in chart.text_content()
    points = middles(chart.locator(".curve use"))[-4:]
    assert middles(chart.locator(".best use"))[0] == pytest.approx(points[1], abs=1)
    assert points[2][1] - points[1][1] > 20  # 0.6 F1 is a visible step.


def test_a_run_on_all_its_data_says_why_it_has_no_scores(cli, run, visit):
    log(run, [None] * 3)
    amend(run, dev_f1=None, best_epoch=3)
    (run / "dev-predictions.jsonl").unlink()
    assert cli("report", run, "--json").json["f1"] == {}
    page = visit(run / "report.html")
    assert "trained on all its data" in page.locator(".note").inner_text()
    assert page.locator("#curves h3").all_text_contents() == ["Training loss"]
    assert page.locator("#best, #list").count() == 0


def test_the_calibration_curve(run, visit):
    stated = [(0.1, 0.0, 0), (0.55, 0.4, 10), (0.9, 0.9, 90)]
    bins = [dict(zip(("confidence", "accuracy", "count"), row, strict=True)) for row in stated]
    spans = {"error": 0.015, "error_before": 0.12, "count": 100, "bins": bins}
    log(run, [])
    amend(run, calibration={"spans": spans})
    report(run)
    chart = visit(run / "report.html").locator("#calibration figure")
    assert "is 0.015, against 0.120 without calibration, over 100 spans" in chart.inner_text()
    low, high = middles(chart.locator(".curve path"))
    assert low[0] < high[0] and low[1] > high[1]


def test_a_joint_model_lists_the_errors_of_every_head_and_fits_a_phone(run, visit):
    rows = [dev_row("en", f"w{n}/fname x/etime y/participant", f"w{n} x y") for n in range(3)]
    rows[0]["sentences"][0] |= {"label": 1, "predicted_label": 0}
    rows[1] |= {"label": 0, "predicted_label": 1}
    write_rows(run / "dev-predictions.jsonl", rows)
    assert [*report(run)["f1"]] == ["spans", "documents", "sentences"]
    page = visit(run / "report.html", width=390)
    assert fits(page)
    assert cells(page, "#spans .by-label tbody tr")[1][0] == "fname (facility)"
    page.locator("#spans .matrix").evaluate("table => table.parentElement.scrollBy(900, 0)")
    assert page.locator("#spans .matrix").bounding_box()["x"] < 0
    assert page.locator("#spans .matrix tbody th").first.bounding_box()["x"] > 0
    for level, text in [("sentences", "w0 x y"), ("documents", "w1 x y")]:
        page.locator("#level").select_option(level)
        assert page.locator("article .text").inner_text() == text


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
    gold, predicted = page.locator(".sides .text").all()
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
    amend(run, "running", best_epoch=None)
    (run / "dev-predictions.jsonl").unlink()
    (run / "metrics.jsonl").write_text('{"step": 1, "loss": 2}\n{"step": 2, "loss": NaN}\n{"st')
    report(run)
    page = visit(run / "report.html")
    assert "has not finished" in page.locator(".note").first.inner_text()
    assert page.locator(".curve use").count() == 1
    log(run, [50, 70, 60, None])
    report(run)
    page.reload()
    assert page.locator("#best > *").all_text_contents() == ["best epoch so far", "2 of 3"]


def test_only_an_earlier_report_is_replaced(run, tmp_path):
    log(run, [])
    assert report(run) == report(run)
    (tmp_path / "mine.html").write_text("mine")
    with pytest.raises(InputError, match="is not a run's report"):
        report(run, tmp_path / "mine.html")
    with pytest.raises(InputError, match="is not a run"):
        report(tmp_path)
