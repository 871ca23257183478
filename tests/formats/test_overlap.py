from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparta import Document, Sentence
from sparta.formats.overlap import HeldOut, fingerprint, text_key
from sparta.formats.splitting import split, split_words

LONG = (
    "Thousands of farmers from Punjab didn't leave the Singhu border on Monday, despite an order "
    "from the Supreme Court and a night of heavy rain."
)
SHORT = "Nurses walked out in São Paulo."


def document(text):
    return Document(split(text), text=text)


@given(st.text(st.sampled_from("aÉe\u0301İßि क1²,.\"“’' \u00a0\u200b😀")))
def test_the_key_survives_tokenising(text):
    assert text_key(split_words(text).words) == text_key(text)


def test_the_key_keeps_hindi_vowels_and_ignores_case_and_composition():
    assert text_key("किसान") != text_key("कसन")
    assert text_key("SA\u0303O  Paulo!") == text_key(["são", "paulo"])


def test_copies_reorderings_and_translations_are_held():
    dev = document(f"{LONG} {SHORT}")
    translation = replace(document("Otra cosa."), origin=fingerprint(dev))
    held = HeldOut([dev])
    assert held.holds(document(f"{SHORT} {LONG.upper()}"))
    assert held.holds(Document((split_words(dev.text),)))
    assert held.holds(translation) and held.shares_text(translation)
    assert HeldOut([translation]).holds(dev)
    assert HeldOut([translation]).holds(replace(document("Outra."), origin=translation.origin))
    assert not held.holds(document(LONG))


def test_a_credit_line_does_not_tie_two_articles_but_a_short_sentence_row_is_found():
    credit = "Southern Press Agency (SPA)"
    held = HeldOut([document(f"{LONG} {SHORT} {credit}")])
    assert not held.shares_text(document(f"Share prices rose. {credit}"))
    assert held.shares_text(document(SHORT))


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        (f"Other news came first. {SHORT}", True),
        (f"Headline with no stop {SHORT} More follows.", True),
        (f"Other news came first. {LONG[:60]}", True),
        (f"NEW DELHI {LONG[:120]} and so on.", True),
        ("Police said. Nothing else is the same in this one.", False),
        ("Judges issued an order from the Supreme Court and went home early.", False),
        ("", False),
    ],
)
def test_shared_text_is_found_however_it_was_cut(text, shared):
    dev = document(f"{LONG} {SHORT} Police said.")
    tokenised = Document(tuple(Sentence(sentence.words) for sentence in dev.sentences))
    assert HeldOut([tokenised]).shares_text(document(text)) is shared
    assert HeldOut([document(text)]).shares_text(tokenised) is shared
    assert not HeldOut([]).shares_text(document(text))
