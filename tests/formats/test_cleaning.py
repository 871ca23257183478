import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparta import Document, Sentence
from sparta.formats.cleaning import CleanText
from sparta.formats.splitting import split


def words(text):
    return " | ".join(" ".join(sentence.words) for sentence in split(text))


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("They demon-\nstrated.", "They demonstrated ."),
        ("They demon\u00ad\r\nstrated and pro\u00adtested.", "They demonstrated and protested ."),
        ("THEY DEMON- \n STRATED", "THEY DEMONSTRATED"),
        ("A sit-\nin with-\nout a pro-\ntest", "A sit-in without a protest"),
        ("On segunda-\nfeira in KwaZulu-\nNatal", "On segunda-feira in KwaZulu-Natal"),
        ("A go-slow, and a go-\nslow", "A go-slow , and a go-slow"),
        ("<p><b>Men</b> in S&atilde;o Paulo</p><p>Police</p>", "Men in São Paulo | Police"),
        (
            '<a href="x?a>b" hidden>AT&amp;amp;T</a><script>1<2</script> &no; &#233;',
            "AT&T & no ; é",
        ),
        ("a < b > c and <mask>", "a < b > c and < mask >"),
        ("At 9 a.m. Monday in Leeds.", "At 9 a.m. Monday in Leeds ."),
        ("At 9 a.m. Police came.", "At 9 a.m . | Police came ."),
        ("On 23rd. May in Durham.", "On 23rd. May in Durham ."),
        ("En Washington D.C. El lunes no.", "En Washington D.C . | El lunes no ."),
        ("The U.S. Army came.", "The U.S. Army came ."),
        ("LIMA, 13 mar (EFE).- Unos 300.", "LIMA , 13 mar ( EFE ) . - | Unos 300 ."),
        ("ROME (AP) — Men struck.", "ROME ( AP ) — | Men struck ."),
        ("工人罢工。警察来了。", "工人罢工 。 | 警察来了 。"),
    ],
)
def test_what_the_model_reads(text, read):
    assert words(text) == read


PARTS = ["demon", "São", " ", ". ", "-\n", "\u00ad", "<b>", "</p>", "&atilde;", "&nbsp;", "<", "&"]


@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=3)).map("".join))
def test_offsets_point_into_the_original(text):
    sentences, end = split(text), 0
    for sentence in sentences:
        for word, (start, stop) in zip(sentence.words, sentence.offsets, strict=True):
            assert end <= start < stop <= len(text)
            end, own = stop, text[start:stop]
            if word.isalpha() and "-" not in own:
                assert CleanText(own).text == word
    marked = [Sentence(s.words, ("B-x",) * len(s.words), offsets=s.offsets) for s in sentences]
    assert all(text[s.start : s.end] == s.text for s in Document(tuple(marked), text=text).spans)


@given(st.text(st.characters(exclude_characters="&\u00ad-‐")))
def test_escaped_text_comes_back(text):
    assert CleanText(html.escape(text)).text == text


def test_a_long_paragraph_is_split_as_a_short_one():
    unit = "Mr. Rao said no. The men left at 3.30 today! "
    assert words(unit * 400) == " | ".join([words(unit)] * 400)
