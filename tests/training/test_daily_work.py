import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import sparta
from sparta.evaluation.calibration import calibration_error, fit_scaling, held_out_curve, scaled
from sparta.training.calibrating import calibrate, span_cases
from tests.corpus_for_tests import DEV_REPORTS, REPORTS, write_articles


def result_of(run):
    return json.loads((run / "run.json").read_text())["result"]


def test_a_final_entry_trains_on_everything(train_tiny, files, cli):
    run = train_tiny(dev=None, dev_share=0, epochs=3, average=0.5)
    result = result_of(run)
    assert result["trained_on"] == {"span-labelled documents": len(REPORTS)}
    assert (result["dev_f1"], result["best_epoch"]) == (None, 3)
    assert cli("predict", "--model", run, "--test", files / "en-dev.txt").code == 0
    assert cli("report", run).code == cli("runs", run).code == 0


def test_patience_stops_after_epochs_with_no_gain(train_tiny):
    run = train_tiny(patience=2, learning_rate=1e-30)
    rows = [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]
    assert (result_of(run)["best_epoch"], rows[-1]["epoch"]) == (1, 3)
    assert {"dev_f1_by_label/place", "dev_f1_by_language/en"} <= rows[-1].keys()


def test_a_dry_run_writes_nothing_and_foretells_the_run(tiny_encoder, files, cli):
    call = ["finetune", "--model", tiny_encoder, "--train", files / "en-train.txt", "--epochs", 2]
    preview = cli(*call, "--dry-run", "--json").json
    assert "GB" in cli(*call, "--dry-run", "--out", "a").out and not list(Path().iterdir())
    result = cli(*call, "--json").json
    record = json.loads(Path(result["run"], "run.json").read_text())
    assert preview["settings"] == record["settings"]
    assert (preview["steps"], preview["trained_on"]) == (result["steps"], result["trained_on"])


def test_one_predict_writes_every_zip_in_every_language(joint_run, tagger_run, cli):
    for language in ("turkish", "Urdu", "mandarin", "swahili", "english"):
        (folder := Path("data", language, "subtask1-Document")).mkdir(parents=True)
        write_articles(folder / "test.json", [], ["工人罢工。", "İşçiler grev yaptı."])
    sparta.write_case("data/english/subtask4-Token/test.txt", DEV_REPORTS)
    result = cli("predict", "--model", joint_run, "--out", "zips", "--json").json
    names = [Path(entry["zip"]).stem for entry in result["zips"]]
    assert names == ["subtask4-en"] + [f"subtask1-{c}" for c in ("en", "swahili", "tr", "ur", "zh")]
    checked = cli("check", "zips", "--json").json
    assert {one["test"] for one in checked["submissions"]} == {z["test"] for z in result["zips"]}
    assert len(cli("predict", "--model", joint_run, "--lang", "tr", "--json").json["zips"]) == 1
    assert "No zip is written for tr" in cli("predict", "--model", tagger_run, "--out", "b").err
    write_articles(Path("data/turkish/subtask1-Document/test.json"))
    assert cli("check", "zips").code == 1


def test_predict_passes_over_unusable_runs(tagger_run, train_tiny, files, cli):
    shutil.copytree(tagger_run, "runs/good")
    train_tiny(Path("runs/only-o"), epochs=1, prior_bias=True, learning_rate=1e-9)
    train_tiny(Path("runs/cut"), epochs=1)
    Path("runs/cut/model/model.safetensors").write_bytes(b"cut")
    outcome = cli("predict", "--test", files / "en-dev.txt", "--json")
    assert outcome.json["models"] == ["runs/good"] and outcome.err.count("Passing over") == 2


def test_evaluate_gives_what_predict_and_score_give(joint_run, tagger_run, files, cli):
    sparta.write_case("es-dev.txt", REPORTS[:3])
    dev, articles = files / "en-dev.txt", files / "articles-dev.json"
    outcome = cli("evaluate", articles, dev, "es-dev.txt", "--model", joint_run, "--json")
    spans, documents = outcome.json["results"]
    assert "chose its best epoch on" in outcome.err and Path(spans["page"]).exists()
    for scores, path in ((spans["languages"]["en"], dev), (documents, articles)):
        (entry,) = sparta.predict(model=joint_run, test=path)["zips"]
        scored = cli("score", path, entry["zip"], "--page", f"{path.stem}.html", "--json").json
        assert scores["labels"] == scored["labels"] and Path(scored["page"]).exists()
    (result,) = sparta.evaluate(DEV_REPORTS, model=joint_run, against=tagger_run)["results"]
    other = result_of(tagger_run)["dev_f1"]
    assert result["against"]["difference"] == pytest.approx(result["f1"] - other)
    assert "B - A" in cli("evaluate", dev, "--model", joint_run, "--against", tagger_run).out
    assert "no document head" in cli("evaluate", articles, "--model", tagger_run).err


def test_version(cli):
    assert cli("--version").out == f"sparta {sparta.__version__}\n"


def test_scaling_mends_overconfidence():
    random = np.random.default_rng(0)
    truth = random.uniform(0.02, 0.98, 6000)
    are_right, stated = random.random(6000) < truth, scaled(truth, (3.0, 1.0))
    scaling = fit_scaling(stated[:1000], are_right[:1000])
    assert calibration_error(scaled(stated[1000:], scaling), are_right[1000:]) < 0.04
    curve = held_out_curve(stated, are_right, np.arange(6000) // 7)
    assert curve["error"] < 0.03 < 0.1 < curve["error_before"]


def test_articles_are_fitted_only_if_asked():
    pairs = [
        (sparta.Document(label=n % 2), sparta.Document(probability=0.4 + 0.2 * (n % 2)))
        for n in range(40)
    ]
    assert calibrate(pairs, with_documents=True)[0]["documents"][0] > 1
    assert calibrate(pairs, with_documents=False) == ({}, {})


def test_a_model_keeps_its_calibration(train_tiny):
    dev = [sparta.Document((a.sentences[0], b.sentences[-1])) for a in DEV_REPORTS for b in REPORTS]
    run = train_tiny(dev=dev, epochs=12)
    assert result_of(run)["calibration"]["spans"]["count"] > 30
    pairs = list(zip(dev, sparta.Predictor(run).predict(dev), strict=True))
    chances, are_right, _ = map(np.array, zip(*span_cases(pairs), strict=True))
    assert chances.mean() == pytest.approx(are_right.mean(), abs=0.05)
