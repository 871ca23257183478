import json
import os
import subprocess
import sys

import pytest

from sparta.corpus.articles import read_articles
from sparta.corpus.translate import translate
from sparta.errors import InputError
from sparta.formats.overlap import HeldOut
from sparta.formats.reading import read
from tests.corpus.news_site import contents_of, write_rows
from tests.translation.tiny_translators import build_argos_package

ENGLISH = {
    "id": 1,
    "text": "Many workers marched in Lima. Some police protested.\n\nNo strike on Monday.",
    "lang": "en",
    "source": "countlove",
    "label": 1,
    "split": "test",
}
SPANISH = {"id": 2, "text": "Hubo una huelga.", "lang": "es", "source": "gdelt", "label": 0}


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    return {code: build_argos_package(folder, code) for code in ("es", "pt", "hi")}


def test_translations_join_their_articles_and_make_table_2(cli, tmp_path, packages):
    source = write_rows(tmp_path / "in.jsonl", [ENGLISH, SPANISH])
    options = [f"--translator={code}={path}" for code, path in packages.items()]
    assert (
        cli("corpus", "translate", source, "--out", "out", "--json", *options).json["written"] == 5
    )
    articles = {article["id"]: article for article in read_articles("out")}
    assert list(articles) == [1, 2, "1-es", "1-pr", "1-hi"]
    assert articles["1-es"]["text"] == (
        "Many obreros marcharon en Lima. Some policía protestaron.\n\nNo huelga el lunes."
    )
    assert "मजदूर" in articles["1-hi"]["text"]
    assert [articles["1-pr"][key] for key in ("lang", "label", "split")] == ["pr", 1, "test"]

    original, *others = read(tmp_path / "out")
    assert [HeldOut([original]).holds(other) for other in others] == [False, True, True, True]

    assert cli("corpus", "stats", "out", "--out", "table").out.splitlines()[:7] == [
        "| Dataset                 |  en |  es |  pr |  hi |",
        "| ----------------------- | --: | --: | --: | --: |",
        "| Count Love              |   1 |     |     |     |",
        "| Count Love (translated) |     |   1 |   1 |   1 |",
        "| GDELT 2.0               |     |   1 |     |     |",
        "| Sum per language        |   1 |   2 |   1 |   1 |",
        "| Sum total               |     |     |     |   5 |",
    ]
    assert "Sum total" in (tmp_path / "table/stats.md").read_text()


def test_a_long_sentence_is_not_cut_short(tmp_path, packages):
    source = write_rows(tmp_path / "in.jsonl", [ENGLISH | {"text": "workers " * 300 + "strike"}])
    translate(
        source, out=tmp_path / "out", translator={"es": packages["es"]}, only_translations=True
    )
    (article,) = read_articles(tmp_path / "out")
    assert article["text"] == "obreros " * 300 + "huelga"


def test_a_second_pass_adds_only_the_new_language(tmp_path, packages):
    source = write_rows(tmp_path / "in.jsonl", [ENGLISH])
    translate(source, out=tmp_path / "one", langs=["es"], translator=packages["es"])
    translate(tmp_path / "one", out=tmp_path / "two", translator=packages)
    assert [a["lang"] for a in read_articles(tmp_path / "two")] == ["en", "es", "pr", "hi"]


def test_articles_of_unknown_language_are_refused(tmp_path, packages):
    source = write_rows(tmp_path / "in.jsonl", [{"text": "Hubo una huelga."}])
    with pytest.raises(InputError, match="sparta corpus clean"):
        translate(source, out=tmp_path / "out", translator=packages)


def test_two_processes_finish_what_one_began_with_the_same_bytes(tmp_path, packages, stop_after):
    rows = [ENGLISH | {"id": n, "text": f"Many workers marched {n} miles."} for n in range(4)]
    source = write_rows(tmp_path / "in.jsonl", rows)
    options = {"translator": {"es": packages["es"]}, "shard_size": 1}
    translate(source, out=tmp_path / "alone", **options)
    with stop_after(1):
        translate(source, out=tmp_path / "shared", **options)
    command = [sys.executable, "-m", "sparta", "corpus", "translate", source, "--json"]
    command += ["--out", tmp_path / "shared", "--shard-size=1", f"--translator=es={packages['es']}"]
    processes = [
        subprocess.Popen(
            command, env=os.environ | {"RANK": rank, "WORLD_SIZE": "2"}, stdout=subprocess.PIPE
        )
        for rank in "01"
    ]
    try:
        first, second = (process.communicate(timeout=120)[0] for process in processes)
    finally:
        for process in processes:
            process.kill()
    assert (json.loads(first)["written"], second) == (8, b"")
    assert contents_of(tmp_path / "shared") == contents_of(tmp_path / "alone")
