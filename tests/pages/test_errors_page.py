import pytest

from sparta import InputError, compare
from sparta.document import Document, Sentence
from sparta.pages.errors_page import write_errors_page
from tests.corpus_for_tests import document
from tests.pages.reading import cells, fits, focused


@pytest.mark.parametrize("order", [1, -1])
def test_two_systems_are_compared_where_they_differ(path, visit, order):
    gold, ours, theirs = (
        [document(text, lang="en") for text in texts]
        for texts in (
            ["marched/trigger in Lima/place", "rain fell", "New/place Delhi/place+", "a/trigger"],
            ["marched/trigger in Lima/place", "rain/trigger fell", "New Delhi/place", "a"],
            ["marched in Lima", "rain fell", "New/place Delhi", "a"],
        )
    )
    test = compare(gold, *[ours, theirs][::order], resamples=100)
    pairs = list(zip(gold, ours, strict=True))
    page = visit(write_errors_page(path, pairs, "ours", ("<b>theirs", theirs, test)))
    verdict = page.locator("#verdict").inner_text()
    assert "A is <b>theirs, and B is ours. B is ahead by 50.0 span F1" in verdict
    assert f"to {max(map(abs, test['interval'])):.1f})" in verdict
    assert cells(page, ".by-language tbody tr") == [
        ["en", "0.0", "0.0", "0.0", "50.0", "50.0", "50.0", "+50.0", "4"]
    ]
    expected = {
        "only B is right": ["marched", "marched", "Lima", "Lima"],
        "only A is right": ["rain"],
        "both are wrong": ["New Delhi", "New", "Delhi"],
    }
    for kind, marks in expected.items():
        page.get_by_role("button", name=kind).click()
        assert page.locator("mark.fault").all_text_contents() == marks
    page.locator("#listed").select_option("errors of A")
    assert page.locator("#kinds b").all_text_contents() == ["3", "0", "1", "0"]


def grouped(events, lang):
    sentences = (Sentence(("Sentence", str(n)), event=event) for n, event in enumerate(events))
    return Document(tuple(sentences), lang=lang)


def test_events_are_scored_and_their_sentences_grouped(path, visit):
    def documents(english, spanish):
        return [grouped(english, "en"), grouped(spanish, "es")]

    gold, ours = documents([0, 0, 1, 2], [5, 5]), documents([0, 0, 0, 1], [0, 0])
    theirs = documents([7, 7, 7, 3], [0, 1])
    pairs = list(zip(gold, ours, strict=True))
    page = visit(write_errors_page(path, pairs, "ours"), width=390)
    assert cells(page, ".by-measure tbody tr")[0] == ["MUC", "66.7", "100.0", "80.0"]
    assert cells(page, ".by-language tbody tr")[1] == ["es", "100.0", "100.0", "100.0"]
    assert [row[1:] for row in cells(page, ".matrix tbody tr")] == [["2", "0"], ["2", "3"]]
    assert page.locator("#kinds button").all_text_contents() == ["merged1", "split0"]
    assert cells(page, "tr.fault")[-1] == ["2", "1", "Sentence 2"] and fits(page)

    # The English groupings differ only in their numbers.
    write_errors_page(path, pairs, "ours", ("theirs", theirs, None))
    page.reload()
    assert page.locator("#kinds b").all_text_contents() == ["0", "1", "0"]
    assert cells(page, "tr.fault")[-1] == ["1", "2", "1", "Sentence 1"]


def test_the_keyboard_keeps_its_place_and_filters_survive_a_reload(path, visit):
    pairs = [(document(f"a{n}/place b"), document(f"a{n} b/place")) for n in range(25)]
    page = visit(write_errors_page(path, pairs, "run"))
    page.get_by_role("button", name="spurious").press("Enter")
    assert focused(page) == "spurious25"
    page.get_by_role("button", name="Next").last.press("Enter")
    assert focused(page) == "Next"
    page.reload()
    assert page.locator(".pager span").first.inner_text() == "21–25 of 25 errors"
    assert page.locator("mark.fault").all_text_contents() == ["b"] * 5


def test_sides_may_cut_the_text_differently(path, visit):
    gold = document("A sit-in/trigger . | In Lima/place")
    predicted = document("A sit/trigger -/trigger+ in/trigger+ . In/place Lima/place+")
    page = visit(write_errors_page(path, [(gold, predicted)], "run"))
    assert page.locator("#kinds b").all_text_contents() == ["0", "0", "1", "0"]
    assert page.locator("mark.fault").all_text_contents() == ["Lima", "In Lima"]


def test_a_submission_of_classes_needs_no_text(path, visit):
    pairs = [(Document((Sentence(("A", "sit-in")),), 1, id=4), Document(label=0, id=4))]
    page = visit(write_errors_page(path, pairs, "entry.zip"))
    assert page.locator("article .text").inner_text() == "A sit-in"
    assert page.locator("article h4").all_text_contents() == [
        "Gold: protest",
        "Predicted: no protest",
    ]


def test_refusals(path):
    pairs = [(document("a/place"), document("a"))]
    with pytest.raises(InputError, match="but other has 0"):
        write_errors_page(path, pairs, "run", ("other", [], None))
    with pytest.raises(InputError, match="no kind of label in common"):
        write_errors_page(path, [(pairs[0][0], Document(label=1))], "run")
    assert write_errors_page(path, pairs, "run") == write_errors_page(path, pairs, "again")
    path.write_text("mine")
    with pytest.raises(InputError, match="is not a page of errors"):
        write_errors_page(path, pairs, "run")
    assert path.read_text() == "mine"
