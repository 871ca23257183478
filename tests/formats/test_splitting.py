import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparta.formats.splitting import join_words, sentence_spans, split, split_words


def sentences(text, lang=None):
    return [text[start:end] for start, end in sentence_spans(text, lang)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("in Delhi, India.", "in Delhi , India ."),
        ("in Delhi , India .", "in Delhi , India ."),
        ("R$ 5.975,74, às 6:30 em 13/02/2006", "R $ 5.975,74 , às 6:30 em 13/02/2006"),
        ("किसान प्रदर्शन।", "किसान प्रदर्शन ।"),
        ("Sa\u0303o Paulo's sem-terra", "Sa\u0303o Paulo 's sem-terra"),
        ("strike👩🏽‍🌾🇧🇷🇮🇳!", "strike 👩🏽‍🌾 🇧🇷 🇮🇳 !"),
        ('He said: "We won\'t go."', "He said : `` We wo n't go . ''"),
        ("“Modi’s men didn’t” «sí»", "`` Modi 's men did n't '' `` sí ''"),
        ("Mr. O'Brien of the U.S. (AT&T)", "Mr. O'Brien of the U.S. ( AT&T )"),
        ("#MeToo # null N/A", "#MeToo # null N/A"),
        ("see https://a.org/b?c=1.", "see https://a.org/b?c=1 ."),
        ("¿Qué?--no...", "¿ Qué ? -- no ..."),
        ("10\u00a0000 farmers\u00a0came\u200b", "10\u00a0000 farmers came"),
        ("[SEP] <s>", "[ SEP ] < s >"),
    ],
)
def test_words_are_split_as_in_the_official_files(text, words):
    assert split_words(text).words == tuple(words.split(" "))


def test_a_respelled_quote_points_at_the_original_character():
    text = 'A "b" “c”'
    assert [text[a:b] for a, b in split_words(text).offsets] == list('A"b"“c”')


@pytest.mark.parametrize(
    ("lang", "expected"),
    [
        ("en", ["Mr. K. C. Rao paid Rs. 500 on Jan. 5.", "Gov. Lee of the U.S. said no."]),
        ("en", ['He said: "We march.', 'We win."', '"Go!" she said.', "(They went.)", "Fine."]),
        ("en", ['A stray " quote came.', "It ends here.", 'Another " came.']),
        ("en", ["😀 opens it.", "Offsets count characters."]),
        ("en", ["the police came.", "they left."]),
        ("es", ["El Sr. Pérez de EE. UU. llegó.", "¿Qué pasó?", "Nada."]),
        ("pr", ["O ato na Av. Paulista custou R$ 5.975,74.", "Depois acabou."]),
        ("pr", ["Foi no século V a.C. em Atenas.", "Veja www.a.org/b?ID=1 hoje."]),
        ("hi", ["किसानों ने मांग की।", "डॉ. सिंह ने कहा।"]),
    ],
)
def test_sentences(lang, expected):
    assert sentences(" ".join(expected), lang) == expected


def test_a_missing_space_does_not_hide_a_sentence_end():
    assert sentences("Two were killed.The police came.") == ["Two were killed.", "The police came."]


@pytest.mark.parametrize("width", [40, 60, 72, 100])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_hard_wraps_change_nothing(width, line_end):
    text = (
        "Members of the All India Kisan Sabha and the Bharatiya Kisan Union marched through New "
        "Delhi on Monday. Prime Minister Narendra Modi met Rakesh Tikait near India Gate later."
    )
    wrapped = line_end.join(["Farmers march", *textwrap.wrap(text, width)])
    expected = [("Farmers", "march"), *(sentence.words for sentence in split(text))]
    assert [sentence.words for sentence in split(wrapped)] == expected


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n \r\n", "\u2029"])
def test_a_headline_is_its_own_sentence(gap):
    headline = "Thousands of farmers block the highway over new laws"
    body = "Police said " + "very " * 30 + "little."
    assert sentences(headline + gap + body) == [headline, body]


PIECES = [*"aB1 .,!?\"'’()-\n\r\u00a0\u200b\u0301\ud83d😀क।", "n't", "'s", "Mr.", "www.", "\u2028"]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text(), st.sampled_from(["en", "hi"]))
def test_offsets_are_ordered_and_lose_no_letter(text, lang):
    end, kept = 0, ""
    for sentence in split(text, lang):
        assert sentence.words
        for word, (left, right) in zip(sentence.words, sentence.offsets, strict=True):
            assert end <= left < right
            assert word in (text[left:right], text[left:right].replace("’", "'"), "``", "''")
            end, kept = right, kept + word
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))


@pytest.mark.parametrize(
    "text",
    [
        "Modi's aide said: \"We won't pay $5 (or 10%).\"",
        "The farmers' union called it a 'betrayal', he said.",
        "¿Qué pasó? Custou R$ 5.975,74.",
    ],
)
def test_joining_undoes_splitting(text):
    assert join_words(split_words(text).words) == text
