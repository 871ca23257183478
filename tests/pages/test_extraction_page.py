from dataclasses import replace

import pytest

from sparta.extraction.outputs import write_outputs
from sparta.extraction.rows import Mentions
from sparta.formats.articles import unreadable
from sparta.pages import extraction_page
from tests.extraction.tagged_articles import LABELS, tagged

WORDS = {
    "marched": ("B-trigger", 0.9),
    "Marched": ("B-trigger", 0.9),
    "struck": ("B-trigger", 0.3),
    "Lima": ("B-place", 0.99),
    "Pune": ("B-place", 0.6),
    "<": ("B-organizer", 0.7),
}
MARKUP = "😀 </script><script>alert(1)</script> <!-- <img src=x> {{ 7*7 }} marched in Lima."


@pytest.fixture
def page_of(tmp_path, visit):
    def build(articles):
        mentions = Mentions(LABELS, [], evidence=True, filters=False)
        write_outputs(articles, tmp_path, mentions, ["csv"], ["demo"])
        return visit(tmp_path / "report.html")

    return build


def bars(page, label):
    return page.locator(f"[data-top={label}] .bar > *").all_text_contents()


def test_filters_change_the_spans_and_the_counts(page_of):
    texts = ["They marched in Lima.", "Marched in Lima and Pune.", "Nurses struck.", "Rain fell."]
    page = page_of([tagged(f"a{n}", text, WORDS) for n, text in enumerate(texts)])
    marks, titles = page.locator("mark"), page.locator("article h3")
    assert marks.all_text_contents() == ["marched", "Lima", "Marched", "Lima", "Pune", "struck"]
    colour = "mark => getComputedStyle(mark).backgroundColor"
    assert marks.nth(0).evaluate(colour) != marks.nth(1).evaluate(colour)
    assert bars(page, "trigger") == ["marched", "2", "struck", "1"]

    page.get_by_role("button", name="Pune").click()
    assert titles.all_text_contents() == ["a1"]
    page.get_by_role("button", name="Pune").click()
    page.locator("#search").fill("NURSES")
    assert titles.all_text_contents() == ["a2"]
    page.locator("#search").fill("")

    page.locator("#confidence").fill("12")
    assert bars(page, "place") == ["Lima", "2", "Pune", "1"]
    page.locator("#confidence").fill("13")
    assert bars(page, "place") == ["Lima", "2"]
    page.get_by_role("button", name="trigger").click()
    assert marks.all_text_contents() == ["Lima", "Lima"]
    assert page.locator("article .text").all_text_contents() == texts[:2]
    page.get_by_role("button", name="place").click()
    assert page.locator(".pager span").inner_text() == "No articles to show."


def test_markup_stays_text(page_of):
    article = tagged(MARKUP, MARKUP, WORDS, title=MARKUP, url="javascript:alert(1)")
    page = page_of([article, unreadable(MARKUP, MARKUP)])
    assert page.locator("article .text").text_content() == MARKUP
    assert page.locator("article h3").text_content() == MARKUP
    assert page.locator("mark").all_text_contents()[-2:] == ["marched", "Lima"]
    assert page.locator("#skipped b").text_content() == MARKUP
    assert page.locator("img, a").count() == 0


def test_a_large_job_is_paged_and_counted_whole(page_of, monkeypatch):
    monkeypatch.setattr(extraction_page, "MAX_ARTICLES", 30)
    article = tagged(0, "They marched in Lima.", WORDS)
    page = page_of(replace(article, id=n) for n in range(1_200))
    assert "lists 30 of the 1,200" in page.locator(".note").inner_text()
    assert bars(page, "place") == ["Lima", "1,200"]
    assert page.locator("article").count() == 20
    page.get_by_role("button", name="Next").first.click()
    assert page.locator("article h3").all_text_contents() == [str(n) for n in range(20, 30)]


def test_a_long_article_opens_on_request_and_fits_a_phone(page_of):
    text = "Rain fell. " * 500 + "x" * 300 + " They marched."
    page = page_of([tagged("long", text, WORDS)])
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.locator("mark").count() == 0
    page.get_by_role("button", name="Show the whole article").click()
    assert page.locator("article .text").text_content() == text
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_notebook_shows_highlighted_text(tmp_path, visit):
    path = tmp_path / "cell.html"
    path.write_text(tagged(0, MARKUP, WORDS)._repr_html_(), encoding="utf-8-sig")
    page = visit(path)
    assert page.locator("mark").all_text_contents()[-2:] == ["marchedtrigger", "Limaplace"]
    page.evaluate("document.querySelectorAll('small').forEach(label => label.remove())")
    assert page.locator("div").text_content() == MARKUP
