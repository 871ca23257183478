import pytest

from tests import corpus_for_tests as corpus

TEXTS = [" ".join(report.words) for report in corpus.REPORTS] + list(corpus.OTHER_NEWS)


@pytest.fixture(scope="session")
def news(tmp_path_factory):
    """Articles of unequal lengths."""
    rows = [{"text": f"{TEXTS[n % len(TEXTS)]} " * (1 + n % 3) + str(n)} for n in range(14)]
    path = tmp_path_factory.mktemp("news") / "news.jsonl"
    corpus.write_rows(path, rows)
    return path


@pytest.fixture
def quick(tiny_encoder, news):
    return {
        "corpus": news,
        "model": tiny_encoder,
        "epochs": 2,
        "batch_size": 6,
        "learning_rate": 3e-3,
        "precision": "float32",
    }
