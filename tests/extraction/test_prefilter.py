import csv
from pathlib import Path

import pytest

from sparta import Extractor, InputError
from tests.corpus_for_tests import OTHER_NEWS, write_rows

OTHER = " ".join(OTHER_NEWS[:4] * 3)
PROTEST = "Workers marched in Delhi, India. The strike ended. " * 7


def test_other_news_is_skipped_and_marked_and_protests_are_read_whole(cli, joint_run):
    texts = [OTHER, PROTEST, OTHER_NEWS[0], PROTEST, ""]
    write_rows("news.jsonl", [{"id": n, "text": text} for n, text in enumerate(texts)])
    job = ["extract", "news.jsonl", "--model", joint_run, "--json", "--out"]
    whole, quick = cli(*job, "whole").json, cli(*job, "quick", "--prefilter").json
    assert (whole["prefiltered"], quick["prefiltered"], quick["tagged"]) == (0, 1, 2)
    tables = {
        (out, name): list(csv.DictReader(Path(out, name).read_text("utf-8-sig").splitlines()))
        for out in ("whole", "quick")
        for name in ("articles.csv", "spans.csv")
    }
    assert [row["prefiltered"] for row in tables["quick", "articles.csv"]] == ["true"] + [
        "false"
    ] * 4
    spans = [
        [(r["id"], r["start"], r["label"]) for r in tables[o, "spans.csv"]]
        for o in ("whole", "quick")
    ]
    assert spans[0] == spans[1] != []
    assert "--prefilter" in cli(*job, "quick").err
    assert cli("review", "quick", "--sample", 4, "--out", "a.xlsx").code == 0


def test_a_plain_tagger_cannot_prefilter(tagger_run):
    with pytest.raises(InputError, match="--recipe joint"):
        Extractor(tagger_run, prefilter=True)
