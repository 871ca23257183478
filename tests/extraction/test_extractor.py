import pytest

from sparta import Extractor, InputError
from tests.corpus_for_tests import REPORTS


@pytest.fixture(scope="module")
def extractor(tagger_run):
    return Extractor(tagger_run)


def test_raw_text_gives_the_spans_of_split_text(extractor):
    raw = extractor("Workers marched in Delhi, India. The strike ended.")
    assert [span.text for span in raw.spans] == [span.text for span in REPORTS[0].spans]
    assert raw.is_protest is None
    assert raw._repr_html_().count("<mark") == 5 and "trigger: 'marched'" in repr(raw)


def test_offsets_hold_in_any_script_and_at_any_length(extractor):
    texts = [
        "😀 Cafe\u0301 5.975,74 \ud83d.\r\nWorkers marched in Delhi.",
        "किसान प्रदर्शन। Workers marched in Delhi.",
        "",
        "Workers marched in Delhi. " * 700,
    ]
    articles = list(extractor.stream(texts))
    assert [bool(article.problem) for article in articles] == [False, False, True, False]
    assert all(a.text[s.start : s.end] == s.text for a in articles for s in a.spans)
    assert all(len(a.text) == len(text) for a, text in zip(articles, texts, strict=True))
    assert articles[0].spans and articles[1].spans
    assert articles[3].spans[-1].sentence == 699


def test_a_list_is_pointed_to_stream(extractor):
    with pytest.raises(InputError, match="stream"):
        extractor(["One.", "Two."])
