"""The paper's whole method, from its sources and a local news site to a submission."""

import json
import zipfile

from sparta.corpus.articles import read_articles
from tests.corpus.news_site import export_row, page
from tests.corpus_for_tests import OTHER_NEWS, REPORTS
from tests.translation.tiny_translators import build_argos_package

PROTESTS = [" ".join(report.words).replace(" .", ".").replace(" ,", ",") for report in REPORTS]


def article(texts, first):
    return " ".join(texts[(first + step * (1 + first // 3)) % len(texts)] for step in range(5))


def test_from_gdelt_and_count_love_to_a_submission(cli, site, tmp_path, tiny_encoder, files):
    def sparta(*arguments):
        return cli(*arguments, "--json").json

    def stage(name, source, out, *options):
        return sparta("corpus", name, source, "--out", out, *options)

    local = ["--allow", "127.0.0.1", "--delay", 0, "--workers", 1]
    spanish = ["--lang", "es", "--translator", build_argos_package(tmp_path, "es")]
    quick = ["--batch-size", 4, "--learning-rate", 5e-3]

    # Count Love and its translations train the filter.
    listed = []
    for label, texts in enumerate([OTHER_NEWS, PROTESTS]):
        for n in range(6):
            site.routes[path := f"/labelled/{label}/{n}"] = page(article(texts, n))
            listed.append({"url": site.url + path, "events": [{}] * label, "test_set": n == 0})
    (tmp_path / "data.json").write_text(json.dumps({"articles": listed}))
    stage("countlove", "data.json", "labelled-urls")
    stage("fetch", "labelled-urls", "labelled-pages", *local)
    stage("clean", "labelled-pages", "labelled-clean")
    stage("translate", "labelled-clean", "labelled", *spanish)
    assert {(a["lang"], a["label"], a["split"]) for a in read_articles("labelled")} == {
        (lang, label, split)
        for lang in ("en", "es")
        for label in (0, 1)
        for split in ("train", "test")
    }
    recipe = ["--recipe", "filter", "--model", tiny_encoder, "--epochs", 10]
    sparta("finetune", "--train", "labelled", *recipe, *quick, "--out", "filter")

    # GDELT's protest URLs become the corpus.
    pages = {f"/protest/{n}": article(PROTESTS, n) for n in (1, 4, 6, 7)}
    pages |= {
        "/reprint": article(PROTESTS, 1),
        "/markets": article(OTHER_NEWS, 1),
        "/paywall": article(PROTESTS, 2) + " Please whitelist us to continue reading.",
    }
    site.routes |= {path: page(text) for path, text in pages.items()}
    rows = [export_row(site.url + path) for path in [*pages, "/gone"]]
    (tmp_path / "a.export.CSV").write_text("".join(rows) + export_row(site.url + "/talks", "040"))
    assert stage("gdelt", "a.export.CSV", "urls")["dropped"] == {"not_protest": 1}
    assert stage("fetch", "urls", "pages", *local)["dropped"] == {"http_404": 1}
    assert stage("clean", "pages", "clean")["dropped"] == {"duplicate": 1, "unavailable_page": 1}
    assert stage("filter", "clean", "kept", "--model", "filter")["dropped"] == {"not_protest": 1}
    stage("translate", "kept", "corpus", *spanish)
    assert sparta("corpus", "stats", "corpus")["languages"] == {"en": 4, "es": 4, "pr": 0, "hi": 0}

    sparta("pretrain", "--corpus", "corpus", "--model", tiny_encoder, "--epochs", 1, "--out", "lm")
    data = ["--train", files / "en-train.txt", "--dev", files / "en-dev.txt"]
    sparta("finetune", "--model", "lm", *data, *quick, "--epochs", 25, "--out", "tagger")
    (tmp_path / "en-test.txt").write_text("SAMPLE_START\nFarmers\nmarched\nin\nLima\n.\n")
    sparta("predict", "--model", "tagger", "--test", "en-test.txt", "--lang", "en", "--out", "zips")
    with zipfile.ZipFile(tmp_path / "zips/subtask4-en.zip") as submission:
        lines = submission.read("submission.txt").decode().splitlines()
    assert "marched\tB-trigger" in lines
    assert cli("check", "zips/subtask4-en.zip", "--against", "en-test.txt").code == 0
