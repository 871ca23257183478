import json

from sparta.extraction.parts import from_stored, stored_form
from sparta.extraction.rows import Mentions, span_rows
from tests.extraction.tagged_articles import LABELS, tagged

WORDS = {
    "marched": ("B-trigger", 0.9),
    "struck": ("B-trigger", 0.5),
    "New": ("B-place", 0.8),
    "Delhi": ("I-place", 0.6),
    "Pune": ("B-place", 1.0),
}
TEXT = "😀 Pune slept. They marched and struck in New  Delhi, then Pune."
ARTICLE = tagged("007", TEXT, WORDS, Place="desk", article_Place="taken", date="2020")


def test_span_rows_point_into_the_text():
    rows = list(span_rows(ARTICLE))
    assert rows[3] == ["007", 1, "place", "New  Delhi", 41, 51, 0.7]
    assert all(TEXT[start:end] == text for _, _, _, text, start, end, _ in rows)


def test_a_mention_is_a_sentence_with_a_trigger():
    mentions = Mentions(LABELS, list(ARTICLE.meta), evidence=True, filters=False)
    (row,) = mentions.rows(ARTICLE)
    assert {k: v for k, v in zip(mentions.columns, row, strict=True) if v != ""} == {
        "id": "007",
        "sentence": 1,
        "trigger": "marched; struck",
        "place": "New  Delhi; Pune",
        "start": 14,
        "end": len(TEXT),
        "confidence": 0.9,
        "evidence": TEXT[14:],
        "article_article_Place": "desk",
        "article_Place": "taken",
        "date": "2020",
    }


def test_an_article_that_was_stored_gives_the_same_rows():
    stored = from_stored(json.loads(json.dumps(stored_form(ARTICLE))))
    mentions = Mentions(LABELS, list(ARTICLE.meta), evidence=True, filters=True)
    for rows in (span_rows, mentions.rows):
        assert list(rows(stored)) == list(rows(ARTICLE))
