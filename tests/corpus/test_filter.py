import pytest

from sparta.corpus.articles import read_articles
from sparta.corpus.filter import filter_protests
from sparta.errors import InputError
from tests.corpus.news_site import contents_of, rejects_of, write_rows
from tests.corpus_for_tests import OTHER_NEWS, REPORTS

PROTESTS = [" ".join(report.words) for report in REPORTS[:3]]


@pytest.fixture
def news(tmp_path):
    texts = [OTHER_NEWS[0], *PROTESTS, "", OTHER_NEWS[1]]
    return write_rows(tmp_path / "news.jsonl", [{"text": text, "lang": "en"} for text in texts])


def test_protests_stay_and_the_rest_is_counted(cli, news, classifier_run, tmp_path):
    result = cli("corpus", "filter", news, "--model", classifier_run, "--out", "out", "--json").json
    assert [article["text"] for article in read_articles("out")] == PROTESTS
    assert result["dropped"] == {"not_protest": 3}
    assert all(row["protest_probability"] < 0.5 for row in rejects_of(tmp_path / "out"))


def test_it_resumes_with_the_same_model_only(news, classifier_run, joint_run, tmp_path, stop_after):
    filter_protests(news, out=tmp_path / "whole", model=classifier_run, shard_size=2)
    with stop_after(1):
        filter_protests(news, out=tmp_path / "out", model=classifier_run, shard_size=2)
    with pytest.raises(InputError, match="other input files"):
        filter_protests(news, out=tmp_path / "out", model=joint_run, shard_size=2)
    filter_protests(news, out=tmp_path / "out", model=classifier_run, shard_size=2)
    assert contents_of(tmp_path / "out") == contents_of(tmp_path / "whole")


def test_a_tagger_is_refused(news, tagger_run, tmp_path):
    with pytest.raises(InputError, match="no document head"):
        filter_protests(news, out=tmp_path / "out", model=tagger_run)


def test_labels_can_stand_in_for_a_model(news, tmp_path):
    labelled = write_rows(
        tmp_path / "a.jsonl", [{"text": str(n), "label": n % 2} for n in range(4)]
    )
    filter_protests(labelled, out=tmp_path / "out", by_label=True)
    assert [article["text"] for article in read_articles(tmp_path / "out")] == ["1", "3"]
    with pytest.raises(InputError, match="not 0 or 1"):
        filter_protests(news, out=tmp_path / "other", by_label=True)
