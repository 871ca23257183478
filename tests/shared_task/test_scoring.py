import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from sparta import Document, InputError, Sentence, compare, score
from sparta.evaluation.counts import count_classes
from sparta.evaluation.scores import span_scores


def official_tags(text):
    """The official scorer cuts at the marker and joins every document's second column."""
    parts = text.split("SAMPLE_START\tO")
    return [line.split("\t")[1] for part in parts for line in part.split("\n") if line]


def conlleval(gold, predicted):
    """F1, precision and recall from one pass over both columns, with no list of spans."""
    correct = in_gold = in_predicted = 0
    agreeing, before = False, ("O", "O")
    for pair in [*zip(gold, predicted, strict=True), ("O", "O")]:
        goes_on = [tag == "I-" + last[2:] for last, tag in zip(before, pair, strict=True)]
        opens = [tag != "O" and not on for tag, on in zip(pair, goes_on, strict=True)]
        correct += agreeing and not any(goes_on)
        agreeing = agreeing and all(goes_on) or all(opens) and pair[0][2:] == pair[1][2:]
        in_gold, in_predicted, before = in_gold + opens[0], in_predicted + opens[1], pair
    if not correct:
        return 0, 0, 0
    precision, recall = 100 * correct / in_predicted, 100 * correct / in_gold
    return 2 * precision * recall / (precision + recall), precision, recall


def measures(result):
    return pytest.approx((result["f1"], result["precision"], result["recall"]))


def case(path, documents):
    """Documents are strings of tags."""
    rows = ["".join(f"w\t{tag}\n" for tag in document.split()) for document in documents]
    Path(path).write_text("".join(f"SAMPLE_START\tO\n{one}\n" for one in rows))
    return path


TAG = st.sampled_from(["O", "B-x", "I-x", "B-y-z", "I-y-z"])
ROW = st.tuples(st.sampled_from(["w", "w", "[SEP]"]), TAG, st.none() | TAG)
DOCUMENTS = st.lists(st.lists(ROW, min_size=1, max_size=8), min_size=1, max_size=5)


@given(DOCUMENTS)
def test_the_score_of_any_pair_of_files_is_the_official_one(tmp_path_factory, documents):
    paths = [tmp_path_factory.getbasetemp() / name for name in ("gold.txt", "predicted.txt")]
    for column, path in enumerate(paths, 1):
        rows = ["".join(f"{r[0]}\t{r[column] or r[1]}\n" for r in one) for one in documents]
        path.write_text("\n".join("SAMPLE_START\tO\n" + one for one in rows))
    gold, predicted = (official_tags(path.read_text()) for path in paths)
    result = score(*paths, resamples=100)
    assert conlleval(gold, predicted) == measures(result)
    for label, scores in result["labels"].items():
        only = [[t if t[2:] == label else "O" for t in tags] for tags in (gold, predicted)]
        assert conlleval(*only) == measures(scores)


@given(DOCUMENTS)
def test_span_scores_agree_with_conlleval(sentences):
    sides = [[tuple(r[column] or r[1] for r in rows) for rows in sentences] for column in (1, 2)]
    documents = [
        [Document(tuple(Sentence(("w",) * len(tags), tags) for tags in side))] for side in sides
    ]
    flat = [[tag for tags in side for tag in (*tags, "O")] for side in sides]
    assert conlleval(*flat) == measures(span_scores(*documents))


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), min_size=1))
def test_macro_scores_agree_with_scikit_learn(pairs):
    gold, predicted = zip(*pairs, strict=True)
    p, r, f, _ = precision_recall_fscore_support(
        gold, predicted, labels=[0, 1], average="macro", zero_division=0
    )
    assert measures(count_classes(gold, predicted).scores()) == (100 * f, 100 * p, 100 * r)


def test_both_classes_count_even_if_only_one_occurs():
    assert count_classes([1, 1], [1, 1]).scores()["f1"] == 50


def test_a_stray_i_opens_a_span_and_zips_are_read(cli):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write(case("submission.txt", ["I-x I-x"]))
    assert cli("score", case("gold.txt", ["B-x I-x"]), "a.zip", "--json").json["f1"] == 100
    assert "span F1: 100.00" in cli("score", "gold.txt", "a.zip").out


def test_a_correct_prefix_is_refused(cli):
    outcome = cli("score", case("gold.txt", ["B-x", "B-x"]), case("short.txt", ["B-x"]))
    assert outcome.code == 1 and "gold.txt goes on at line 4" in outcome.err
    Path("test.txt").write_text("SAMPLE_START\nw\n")
    assert "has no labels" in cli("score", "test.txt", "short.txt").err
    assert "--resamples is 0" in cli("score", "gold.txt", "gold.txt", "--resamples", 0).err
    with pytest.raises(InputError, match="1 gold documents"):
        span_scores([Document(())], [])


def test_rows_are_scored_by_id_in_any_order(cli):
    gold = [{"id": id, "sentence": "s", "label": label} for id, label in enumerate([1, 0, 0, 0])]
    given = [{"id": id, "prediction": label} for id, label in enumerate([1, 1, 0, 0])]
    Path("gold.json").write_text("\n".join(map(json.dumps, gold)))
    Path("given.json").write_text("\n".join(map(json.dumps, given[::-1])))
    assert score("gold.json", "given.json")["f1"] == pytest.approx(50 * (2 / 3 + 4 / 5))
    assert "Give the gold" in cli("score", "given.json", "gold.json").err


def test_the_interval_is_seeded_and_matches_a_plain_bootstrap(cli):
    random = np.random.default_rng(0)
    right, sizes = random.random(150) < 0.7, random.integers(1, 6, 150)
    gold = case("gold.txt", ["B-x " * size for size in sizes])
    given = case(
        "a.txt", [("B-x " if ok else "B-y ") * n for ok, n in zip(right, sizes, strict=True)]
    )
    draws = random.integers(0, 150, (20_000, 150))
    plain = 100 * (right * sizes)[draws].sum(1) / sizes[draws].sum(1)
    interval = score(gold, given, resamples=20_000)["interval"]
    assert interval == pytest.approx(np.percentile(plain, [2.5, 97.5]), abs=0.4)
    assert score(gold, given) == score(gold, given) != score(gold, given, seed=1)


def test_pairing_finds_a_small_steady_gain_and_no_gain_in_a_trade(cli):
    gold = case("gold.txt", ["B-x"] * 100)
    a = case("a.txt", ["B-x"] * 50 + ["B-y"] * 50)
    b = case("b.txt", ["B-x"] * 58 + ["B-y"] * 42)
    traded = case("c.txt", ["B-y"] * 42 + ["B-x"] * 58)
    steady = cli("compare", gold, a, b, "--json").json
    assert steady["difference"] == pytest.approx(8) and steady["interval"][0] > 0
    assert steady["significant"] and steady["b"]["interval"][0] < steady["a"]["f1"]
    assert not compare(gold, a, traded)["significant"]
    assert (compare(gold, a, a)["p_value"], compare(gold, a, a)["interval"]) == (1, [0, 0])
    assert "A is better" in cli("compare", gold, b, a).out


def test_files_with_no_spans_score_zero(cli):
    empty = case("empty.txt", ["O", "O"])
    assert (score(empty, empty)["f1"], compare(empty, empty, empty)["difference"]) == (0, 0)
