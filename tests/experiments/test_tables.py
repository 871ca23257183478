"""Tables are made from what runs stored, so these tests store predictions of known quality."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ttest_ind

import sparta
from sparta.evaluation.counts import Counts
from sparta.experiments.outcomes import read_outcome
from sparta.experiments.rescoring import Rescorer
from sparta.experiments.significance import corrected, p_value
from sparta.runtime.claims import claim_folder
from sparta.subtasks import SPANS
from tests import corpus_for_tests as corpus


def documents(found):
    """Of 40 documents, the first `found` have their place."""
    texts = (f"Strike/trigger {n} in Lima{'/place' * (n < found)}" for n in range(40))
    return list(map(corpus.document, texts))


def store(run, found, dev_f1):
    sparta.write_case(run["holdout"][0], documents(found))
    outcome = json.loads((path := Path(run["run"], "outcome.json")).read_text())
    outcome["summary"]["dev_f1"] = outcome["summary"]["dev_scores"]["spans"]["f1"] = dev_f1
    outcome["summary"]["predicts_only_o"] = False
    path.write_text(json.dumps(outcome))


def cells(table):
    lines = (line for line in table.splitlines() if line.startswith("| ") and "---" not in line)
    return [[cell.strip() for cell in line[2:-2].split(" | ")] for line in lines]


def test_the_table_is_ready_to_print(cli, grid, ran):
    sparta.write_case("en-holdout.txt", documents(40))
    stages = "".join(f"[[stage]]\nname = '{name}'\n" for name in ("a_1", "near", "high", "low"))
    path = grid("title = '50% & more'\nholdout = 'en-holdout.txt'\nseeds = 2\n" + stages)
    runs = cli("experiment", path, "--json").json["runs"]
    for run, found in zip(runs, (20, 20, 20, 22, 40, 40, 0, 0), strict=True):
        store(run, found, 50.0)
    result = cli("experiment", path, "--by-label", "--json").json
    assert len(ran) == 8 and "by_label" not in result["table"]
    assert cells(result["table"])[:7] == [
        ["Stage", "dev F1", "en P", "en R", "en F1", "Seeds"],
        ["a_1", "50.00 ± 0.00", "100.00", "75.00", "85.71 ± 0.00", "2"],
        ["near", "50.00 ± 0.00", "100.00", "76.25", "86.52 ± 1.14", "2"],
        ["high", "50.00 ± 0.00", "100.00", "**100.00**", "**100.00 ± 0.00 ↑**", "2"],
        ["low", "50.00 ± 0.00", "100.00", "50.00", "66.67 ± 0.00 ↓", "2"],
        ["Label", "Stage", "en P", "en R", "en F1", "Seeds"],
        ["place", "a_1", "**100.00**", "50.00", "66.67 ± 0.00", "2"],
    ]
    assert "paired bootstrap samples of the holdout plus that over seeds" in result["table"]
    latex = Path("runs/grid/results.tex").read_text("utf-8")
    assert r"\textbf{100.00 $\pm$ 0.00}\rlap{$\uparrow$}" in latex and latex.isascii()
    assert r"\caption{50\% \& more. Precision" in latex and r"a\_1 &" in latex
    rows = list(csv.DictReader(Path("runs/grid/results.csv").read_text().splitlines()))
    assert rows[0]["en_p_value"] == "" and float(rows[1]["en_p_value"]) > 0.05
    assert Path(rows[1]["folder"]) == Path("runs/grid/near") and rows[1]["en_recall"] == "76.25"
    by_label = csv.DictReader(Path("runs/grid/results-by-label.csv").read_text().splitlines())
    recalls = {r["label"]: r["en_recall"] for r in by_label if r["stage"] == "a_1"}
    assert recalls == {"participant": "", "place": "50.0", "trigger": "100.0"}


def test_rows_are_chosen_by_dev_alone_and_text_stays_text(cli, grid, ran):
    sparta.write_case("en-holdout.txt", documents(40))
    for name in ("=a_1|", "b"):
        Path(name).write_text('extends = "paper"')
    text = "holdout = 'en-holdout.txt'\nchoose = 'recipe'\ngrid = { recipe = ['=a_1|', 'b'] }"
    command = ("experiment", grid(text).name, "--json")
    first, second = cli(*command).json["runs"]
    store(first, 0, 70.0)
    store(second, 40, 60.0)
    assert cells(cli(*command).json["table"])[1:] == [
        ["finetune", r"=a_1\|", "70.00", "100.00", "50.00", "66.67", "1"]
    ]
    assert r"=a\_1\textbar{}" in Path("runs/grid/results.tex").read_text("utf-8")
    assert "finetune,'=a_1|,70.0" in Path("runs/grid/results.csv").read_text()


def test_dev_scores_of_different_documents_are_not_ranked(cli, grid, files, ran):
    text = f"train = '{files / 'en-train.txt'}'\ngrid = {{ dev_share = [0.2, 0.5] }}"
    table = cli("experiment", grid(text, named=False), "--json").json["table"]
    assert cells(table)[0][2:5] == ["dev P", "dev R", "dev F1"]
    assert "**" not in table and "different dev sets" in table


def test_documents_that_every_fold_predicts_count_once_in_the_test(cli, grid, official, ran):
    path = grid("holdout = 0.2\nholdout_folds = 2", named=False)
    assert cli("experiment", path, "--data", official).code == 0
    counts = Rescorer().counts({Path(run): read_outcome(Path(run)) for run in ran})[SPANS]
    assert {lang: len(own.table) for lang, own in counts.items()} == {"en": 4, "es": 6, "pr": 6}
    # A seed counts only with all of its folds.
    shutil.rmtree(ran[1])
    with claim_folder(Path(ran[1])):
        outcome = cli("experiment", path, "--data", official)
    assert outcome.code == 1 and cells(outcome.out)[1] == ["finetune", "0 of 1"]


def counted(right, spans=8):
    table = np.stack([right, *[np.full(len(right), spans)] * 2], -1)[:, None]
    return Counts(["x"], table.astype(float), is_macro=False)


@pytest.mark.parametrize(("of_seeds", "of_documents"), [(0.05, 0), (0, 0.15)])
def test_equal_rows_are_seldom_marked_and_a_better_one_is(of_seeds, of_documents):
    random = np.random.default_rng(0)

    def row(mean):
        by_document = mean + random.normal(0, of_documents, 30)
        chances = (by_document + random.normal(0, of_seeds) for _ in range(3))
        return [counted(random.binomial(8, own.clip(0, 1))) for own in chances]

    assert np.mean([p_value(row(0.5), row(0.5)) < 0.05 for _ in range(100)]) <= 0.08
    assert np.mean([p_value(row(0.4), row(0.7)) < 0.05 for _ in range(20)]) >= 0.9


def test_it_is_welchs_test_where_only_seeds_vary():
    a, b = [3, 4, 4], [5, 7, 8, 6]
    rows = ([counted(np.full(10, right)) for right in row] for row in (a, b))
    assert p_value(*rows) == pytest.approx(ttest_ind(a, b, equal_var=False).pvalue)
    assert p_value([counted(np.ones(10))], [counted(np.ones(10))]) == 1
    assert p_value([counted(np.ones(9))], [counted(np.zeros(9))]) is None


def test_holms_correction():
    assert corrected([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
