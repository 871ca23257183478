import json
import zipfile
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scorch import scores as scorch

import sparta
from sparta import InputError, Predictor
from sparta.evaluation.coreference import count_clusters
from sparta.inference.clustering import cluster
from sparta.inputs.pairs import REACH, sentence_pairs
from tests.corpus_for_tests import write_rows

TOWNS = ["Delhi", "Lima", "Recife"]


def rows(count, seed):
    """Sentences that name the same town report the same event."""
    random = Random(seed)
    for number in range(count):
        towns = random.choices(TOWNS, k=random.randint(1, 4))
        numbers = sorted(random.sample(range(1, 30), len(towns)))
        clusters = [[n for n, t in zip(numbers, towns, strict=True) if t == u] for u in TOWNS]
        yield {
            "id": 1000 * seed + number,
            "sentence_no": numbers,
            "sentences": [f"{random.choice(['Workers', 'Nurses'])} in {town}" for town in towns],
            "event_clusters": list(filter(None, clusters)),
        }


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("coreference")
    write_rows(folder / "en-train.json", rows(60, 1))
    write_rows(folder / "en-gold.json", gold := list(rows(30, 2)))
    write_rows(folder / "en-test.json", [row | {"event_clusters": None} for row in gold])
    return folder


@pytest.fixture(scope="module")
def run(train_tiny, data):
    return train_tiny(train=data / "en-train.json", dev=None, epochs=6)


@given(st.lists(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1), min_size=1))
def test_the_score_is_scorchs(documents):
    sides = [[[pair[side] for pair in document] for document in documents] for side in (0, 1)]
    pooled = [
        [
            {(d, s) for s, own in enumerate(events) if own == event}
            for d, events in enumerate(side)
            for event in set(events)
        ]
        for side in sides
    ]
    scores = count_clusters(*sides).scores()
    assert scores["f1"] == pytest.approx(100 * scorch.conll2012(*pooled))
    theirs = (scorch.muc, scorch.b_cubed, scorch.ceaf_e)
    for ours, measure in zip(scores["labels"].values(), theirs, strict=True):
        found = [ours[name] / 100 for name in ("recall", "precision", "f1")]
        assert found == pytest.approx(measure(*pooled))


def test_a_long_document_has_linearly_many_pairs():
    events = np.arange(250) % 3
    earlier, later = sentence_pairs(len(events))
    assert set(later - earlier) == set(range(1, REACH + 1)) and earlier.min() == 0
    chosen = [index != 4 for index in range(len(events))]
    found = cluster((events[earlier] == events[later]).astype(float), chosen, 0.5)
    assert found == [None if index == 4 else event for index, event in enumerate(events)]


def test_from_files_to_a_scored_zip(run, data, cli):
    (entry,) = cli("predict", "--model", run, "--model", run, "--data", data, "--json").json["zips"]
    assert Path(entry["zip"]).name == "subtask3-en.zip"
    first = json.loads(zipfile.ZipFile(entry["zip"]).read("submission.json").splitlines()[0])
    assert list(first) == ["id", "pred_clusters"]
    checked = cli("check", Path(entry["zip"]).parent, "--data", data, "--json").json
    assert checked["submissions"][0]["test"] == entry["test"]
    scored = cli("score", entry["gold"], entry["zip"], "--page", "a.html", "--json").json
    assert scored["metric"] == "CoNLL F1" and scored["f1"] > 85 and Path("a.html").exists()
    assert sparta.evaluate(entry["gold"], model=run)["results"][0]["f1"] == scored["f1"]
    lumped = [{"id": r["id"], "pred_clusters": [r["sentence_no"]]} for r in rows(30, 2)]
    compared = sparta.compare(entry["gold"], write_rows("lumped.json", lumped), entry["zip"])
    assert compared["significant"] and compared["difference"] > 0


@pytest.mark.parametrize(
    ("clusters", "cause"),
    [([[2]], "leaves out sentence 5"), ([[0, 1]], "has 0, which"), ([[2, 5], [5]], "5 twice")],
)
def test_a_submission_names_each_sentence_once(tmp_path, clusters, cause):
    row = {"id": 1, "sentence_no": [2, 5], "sentences": ["a", ""], "event_clusters": [[2]]}
    gold = write_rows(tmp_path / "gold.json", [row])
    given = write_rows(tmp_path / "given.json", [{"id": 1, "pred_clusters": clusters}])
    with pytest.raises(InputError, match=f"given.json, line 1: .*{cause}"):
        sparta.score(gold, given)


@pytest.mark.parametrize("shape", [{}, {"architecture": "multitask", "gru_size": 8}])
def test_a_joint_model_groups_only_an_articles_sentences_with_spans(train_tiny, files, data, shape):
    shape = shape and shape | {"context": "sentence"}
    train = [files / "en-train.txt", data / "en-train.json"]
    predictor = Predictor(train_tiny(train=train, dev=None, epochs=6, **shape), force=True)
    article, row = predictor.predict(["Miners went on strike in Lima. . . . .", next(rows(1, 5))])
    assert [s.event is not None for s in article.sentences] == [
        set(s.tags) != {"O"} for s in article.sentences
    ]
    assert None not in [sentence.event for sentence in row.sentences]
