import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparta.corpus.articles import read_articles
from sparta.corpus.clean import clean
from sparta.corpus.duplicates import SeenTexts, sketch_of
from sparta.corpus.rules import plain_words
from sparta.errors import InputError
from tests.corpus.news_site import contents_of, rejects_of, story, write_rows

TEXTS = {
    "es": "Cientos de trabajadores marcharon el lunes por el centro de la ciudad para exigir el "
    "pago de sus salarios, y la policía cerró varias calles hasta bien entrada la noche.",
    "pr": "Centenas de trabalhadores saíram às ruas na segunda-feira para exigir o pagamento dos "
    "salários atrasados, e a polícia fechou várias avenidas até o começo da noite de ontem.",
    "hi": "सोमवार को सैकड़ों किसानों ने अपनी मांगों को लेकर शहर में प्रदर्शन किया। पुलिस ने कई सड़कें बंद कर दीं "
    "और अधिकारियों ने कहा कि सरकार जल्द ही किसान नेताओं से बातचीत करेगी ताकि कोई हल निकल सके।",
    "fr": "Des centaines de salariés ont défilé lundi dans le centre de la ville pour réclamer le "
    "paiement de leurs salaires, et la police a fermé plusieurs rues jusque tard dans la nuit.",
}


@pytest.fixture
def verdicts(tmp_path):
    """Clean some texts. Gives each one's language if it is kept, else the reason."""

    def run(*texts, **options):
        rows = [
            {"id": n} | (t if isinstance(t, dict) else {"text": t}) for n, t in enumerate(texts)
        ]
        out = tmp_path / "out"
        result = clean(write_rows(tmp_path / "in.jsonl", rows), out=out, **options)
        assert result["read"] == result["written"] + sum(result["dropped"].values()) == len(texts)
        found = {article["id"]: article["lang"] for article in read_articles(out)}
        found |= {row["id"]: row["reason"] for row in rejects_of(out)}
        return [found[number] for number in range(len(texts))]

    return run


def test_the_length_limit_is_150_characters(verdicts):
    texts = [story(n).replace(" ", "-")[:length] for n, length in enumerate([149, 150])]
    padded = story(3)[:100] + "\n" * 100
    assert verdicts(*texts, padded, "", "." * 200) == ["too_short", "en", *["too_short"] * 3]


def test_notices_go_but_an_article_that_quotes_one_stays(verdicts, tmp_path):
    (phrases := tmp_path / "phrases.txt").write_text("Members only!\r\n\r\n", "utf-8-sig")
    assert verdicts(
        story(1, 20) + " PLEASE whitelist\u00a0us to continue\nreading.",
        "Unfortunately, our website is currently unavailable. " + story(2),
        "Page not found. " + story(3),
        story(4, 20) + " Members only.",
        story(5, 20) + ' The ministry\'s site showed "page not found".',
        phrases=phrases,
    ) == [*["unavailable_page"] * 4, "en"]


def test_languages(verdicts):
    untranslated = {"text": story(1), "lang": "es", "origin": "abc"}
    mislabelled = {"text": story(2), "lang": "es"}
    assert verdicts(*TEXTS.values(), untranslated, mislabelled) == [
        *["es", "pr", "hi"],
        *["other_language", "other_language", "en"],
    ]


def test_hindi_words_stay_whole():
    assert plain_words("किसान प्रदर्शन।") == ["किसान", "प्रदर्शन"]


def test_duplicates_across_shards(verdicts, tmp_path):
    text = story(1, 20)
    copies = [text.upper().replace(" ", "\n"), f"By a reporter. {text} Read more news here."]
    same_opening = story(1, 5) + " " + story(2, 15)
    found = verdicts(text, same_opening, *copies, shard_size=1, workers=1)
    assert found == ["en", "en", "duplicate", "near_duplicate"]
    assert [row["detail"] for row in rejects_of(tmp_path / "out")] == [0, 0]


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_every_lightly_edited_copy_is_found_and_nothing_else(seed):
    draw, seen = random.Random(seed), SeenTexts(20)
    texts = [[str(draw.random()) for _ in range(300)] for _ in range(20)]
    for number, words in enumerate(texts):
        assert seen.earlier_copy(sketch_of(words)) is None
        seen.add(sketch_of(words), number)
    for number, words in enumerate(texts):
        assert seen.earlier_copy(sketch_of(words)) == ("duplicate", number)
        words[draw.randrange(300)] = "edited"
        assert seen.earlier_copy(sketch_of(words)) == ("near_duplicate", number)


def test_text_of_dev_and_test_files_stays_out(verdicts, tmp_path):
    words = [
        "``",
        "We",
        "wo",
        "n't",
        "leave",
        "the",
        "factory",
        "gates",
        ",",
        "''",
        "Ana",
        "said",
        ".",
    ]
    (test := tmp_path / "en-test.txt").write_text("\n".join(["SAMPLE_START", *words, ""]))
    dev = write_rows(tmp_path / "dev.json", [{"id": 1, "text": story(2)[:130], "label": 1}])
    quoting = f"{story(1)} “We won’t leave the factory gates,” Ana said."
    assert verdicts(quoting, story(2), story(3), exclude=[test, dev]) == [
        *["held_out_text"] * 2,
        "en",
    ]


def test_a_resumed_run_on_two_workers_writes_the_same_bytes(tmp_path, stop_after):
    rows = [{"text": story(n % 7), "label": n % 2, "split": "test"} for n in range(12)]
    source = write_rows(tmp_path / "in.jsonl", rows)
    whole = clean(source, out=tmp_path / "whole", shard_size=2, workers=1)
    with stop_after(2):
        clean(source, out=tmp_path / "resumed", shard_size=2, workers=1)
    clean(source, out=tmp_path / "resumed", shard_size=2, workers=2)
    assert contents_of(tmp_path / "resumed") == contents_of(tmp_path / "whole")
    assert whole["dropped"] == {"duplicate": 5}
    kept = [(a["label"], a["split"]) for a in read_articles(tmp_path / "resumed")]
    assert kept == [(n % 2, "test") for n in range(7)]


def test_it_refuses_to_run_under_a_launcher(verdicts, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(InputError, match="without a launcher"):
        verdicts(story(1))
