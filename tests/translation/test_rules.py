import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparta.document import Sentence, runs_of, tags_of
from sparta.translation.alignment import Alignment, align_words
from sparta.translation.function_words import is_punctuation
from sparta.translation.rules import RULES, carry_spans, copy_words


def carried(source, target, links, lang="es", rule=carry_spans, near=""):
    """`source` has its spans in [brackets], and so has the result. `links` is "0-1 2-2"."""
    words, tags, inside = [], [], False
    for word in source.split():
        tags.append("B-x" if word[0] == "[" else "I-x" if inside else "O")
        inside = tags[-1] != "O" and word[-1] != "]"
        words.append(word.strip("[]"))
    target = target.split()
    similarity = np.full((len(words), len(target)), 0.6)
    similarity[[tag == "O" for tag in tags]] = 0.65
    for pairs, value in ((near, 0.7), (links, 0.9)):
        for order, pair in enumerate(pairs.split()):
            similarity[tuple(map(int, pair.split("-")))] = value - order / 1000
    linked = similarity > 0.8
    sentence = Sentence(tuple(words), tuple(tags))
    projection = rule(sentence, target, Alignment(similarity, linked, linked), lang)
    for _, span in runs_of(projection.tags):
        target[span[0]] = "[" + target[span[0]]
        target[span[-1]] += "]"
    return " ".join(target), projection.lost, projection.torn


def test_the_papers_rule_leaves_de_la_unlabelled_and_the_default_does_not():
    pair = ("[mine workers] marched", "obreros de la mina marcharon", "0-3 1-0 2-4")
    assert carried(*pair, rule=copy_words)[0] == "[obreros] de la [mina] marcharon"
    assert carried(*pair) == ("[obreros de la mina] marcharon", 0, 0)


@pytest.mark.parametrize(
    ("source", "links", "lang", "expected"),
    [
        ("[Parliament] voted", "0-0 0-1 1-2", "es", "El [Parlamento] votó"),
        ("in [Lima] today", "0-0 1-1 1-2 2-3", "es", "en [Lima] , hoy"),
        ("met [at the square]", "0-0 2-2 3-3", "es", "reunidos [en la plaza]"),
        ("to [the mill]", "0-0 2-2", "es", "a [la fábrica]"),
        ("strike [on Monday]", "0-0 2-2", "pr", "greve [na segunda-feira]"),
        ("strike [on Monday]", "0-2 2-0", "hi", "[सोमवार को] हड़ताल"),
        ("from [Havana]", "0-0 1-1 1-2", "es", "desde [La Habana]"),
        ("Mrs [de Palacio]", "0-0 1-1 2-2", "es", "señora [de Palacio]"),
        ("a [union ( CUT )]", "0-0 1-1 2-2 3-3 4-4", "es", "un [sindicato ( CUT )]"),
        ("up [20 %]", "0-0 1-1 2-2", "es", "sube [20 %]"),
        ("[Lima] [Quito] now", "0-0 1-1 2-2", "es", "[Lima] [Quito] ahora"),
        ("the [Chess Club]", "1-2 2-0 2-5", "es", "[Club de Ajedrez] , un club"),
    ],
)
def test_the_edges_of_a_span(source, links, lang, expected):
    target = expected.replace("[", "").replace("]", "")
    assert carried(source, target, links, lang) == (expected, 0, 0)


def test_a_leftover_neighbour_joins_the_span_it_is_most_like():
    result = carried("in [America]", "en Estados Unidos hoy", "0-0 1-2", near="1-1")
    assert result[0] == "en [Estados Unidos] hoy"


def test_a_shared_word_goes_to_the_closer_span_and_the_other_is_lost():
    assert carried("[bus] [drivers] left", "choferes salieron", "1-0 0-0 2-1") == (
        "[choferes] salieron",
        1,
        0,
    )


def test_a_bridge_never_swallows_another_span():
    result = carried("[Lima] [bus drivers]", "choferes limeños de bus", "0-1 1-3 2-0")
    assert result == ("choferes [limeños] de [bus]", 0, 1)


def test_itermax_links_leftover_pieces_in_a_second_round():
    similarity = np.float32([[0.9, 0.8, 0.5], [0.85, 0.7, 0.5], [0.5, 0.5, 0.9]])
    alignment = align_words(similarity, np.arange(3), np.arange(3))
    assert np.argwhere(alignment.mutual).tolist() == [[0, 0], [2, 2]]
    assert np.argwhere(alignment.links).tolist() == [[0, 0], [0, 1], [1, 0], [2, 2]]
    by_word = align_words(similarity, np.array([0, 2]), np.array([0, 1]))
    assert by_word.links.tolist() == [[True, True], [False, True]]


_WORDS = st.sampled_from(
    [
        "the",
        "on",
        "of",
        "la",
        "de",
        "La",
        "को",
        ",",
        ".",
        "(",
        ")",
        "``",
        "''",
        "strike",
        "Lima",
        "huelga",
        "7",
    ]
)
_TAGS = st.sampled_from(["O", "B-a", "I-a", "B-b", "I-b"])


@given(
    st.lists(st.tuples(_WORDS, _TAGS), min_size=1, max_size=12),
    st.lists(_WORDS, min_size=1, max_size=12),
    st.integers(0, 1000),
    st.sampled_from(["es", "pr", "hi"]),
)
def test_any_alignment_gives_valid_iob2_and_accounts_for_every_span(tagged, words, seed, lang):
    source = Sentence(*zip(*tagged, strict=True))
    similarity = np.random.default_rng(seed).random((len(tagged), len(words)))
    alignment = align_words(similarity, np.arange(len(tagged)), np.arange(len(words)))
    for rule in RULES.values():
        tags = rule(source, words, alignment, lang).tags
        assert list(tags) == tags_of(runs_of(tags), len(words))
    projection = carry_spans(source, words, alignment, lang)
    spans = [words[span.start : span.stop] for _, span in runs_of(projection.tags)]
    assert len(spans) + projection.lost == len(list(runs_of(source.tags)))
    for span in spans:
        assert not is_punctuation(span[0]) or {"(": ")", "``": "''"}[span[0]] in span
        assert not is_punctuation(span[-1]) or {")": "(", "''": "``"}[span[-1]] in span
