"""The view of articles, which is all that a job without events has."""

from dataclasses import replace

from sparta.pages import extraction_page
from tests.extraction.tagged_articles import tagged
from tests.pages.extracted import article, event, reported, write_page
from tests.pages.reading import fits, focused

MARKUP = "😀 </script><script>alert(1)</script> <!-- <img src=x> {{ 7*7 }} marched in Lima."
TEXTS = ["They marched in Lima.", "Marched in Lima and Pune.", "Nurses struck on Monday.", "Rain."]
ARTICLES = [article(f"a{n}", text) for n, text in enumerate(TEXTS)]


def bars(page, label):
    return page.locator(f"[data-top={label}] .bar > *").all_text_contents()


def test_filters_change_the_spans_and_the_counts(path, visit):
    page = visit(write_page(path, ARTICLES))
    assert page.locator(".note").inner_text() == "No protest events were found."
    marks = page.locator("mark")
    colour = "mark => getComputedStyle(mark).backgroundColor"
    assert marks.nth(0).evaluate(colour) != marks.nth(1).evaluate(colour)
    assert bars(page, "trigger") == ["marched", "2", "struck", "1"]
    assert page.locator("#chips .chip").all_text_contents()[-2:] == ["facility0", "time1"]

    remaining = [marks.count()]
    for _ in range(3):
        page.locator("#confidence").press("ArrowRight")
        remaining.append(marks.count())
    assert remaining == [7, 6, 5, 2]  # Every stop of the slider leaves something out.
    assert bars(page, "place") == ["Lima", "2"]

    page.locator("#confidence").press("Home")
    page.locator("#chips").get_by_role("button", name="place").press("Enter")
    assert marks.all_text_contents() == ["Lima", "Lima", "Pune"] and focused(page) == "place3"
    assert page.locator("article .text").all_text_contents() == TEXTS[:2]


def test_a_chosen_span_stays_chosen_until_it_is_cleared(path, visit):
    page = visit(write_page(path, ARTICLES))
    page.get_by_role("button", name="Pune").click()
    assert page.locator("article h3").all_text_contents() == ["a1"]
    page.locator("#confidence").press("End")
    page.reload()
    assert page.locator("#count").inner_text() == "0 of 3 articles"
    active = ["place “Pune”", "confidence ≥ 0.99", "Clear"]
    assert page.locator("#active button").all_text_contents() == active
    page.get_by_role("button", name="Clear").press("Enter")
    assert focused(page) == "3 articles"


def test_markup_stays_text(path, visit):
    report = article(MARKUP, MARKUP, title=MARKUP, url="javascript:alert(1)")
    told = event(MARKUP, place_text=MARKUP, targets=(MARKUP,))
    skipped = {"skipped": 1, "first_skipped": [{"id": MARKUP, "reason": MARKUP}]}
    page = visit(write_page(path, *reported([(report, told)]), **skipped))
    page.locator("#search").fill("<img (")
    page.locator(".opener").click()
    for shown in ("article .text", "article h3", ".evidence", "#skipped b", "#places span"):
        assert page.locator(shown).text_content() == MARKUP
    assert page.locator("mark").all_text_contents()[-2:] == ["marched", "Lima"]
    assert page.locator("img, a").count() == 0


def test_a_large_job_is_paged_and_counted_whole(path, visit, monkeypatch):
    monkeypatch.setattr(extraction_page, "MAX_CHARACTERS", 5_000)
    page = visit(write_page(path, [replace(ARTICLES[0], id=n) for n in range(1_200)]))
    listed = int(page.locator("#count").inner_text().split()[0])
    assert f"text of {listed} of the 1,200" in page.locator(".note").last.inner_text()
    assert bars(page, "place") == ["Lima", "1,200"]
    page.get_by_role("button", name="Next").last.press("Enter")
    assert page.locator("article h3").all_text_contents() == [str(n) for n in range(20, listed)]
    assert focused(page) == "Next"


def test_every_column_and_every_word_is_shown_and_found(path, visit):
    meta = {f"column {n}": n for n in range(8)} | {"notes": "so on " * 30 + "São João"}
    text = "They marched. " + "Rain fell. " * 500 + "x" * 300 + " A zebra. " + "Sun shone. " * 99
    page = visit(write_page(path, [article("long", text, **meta), ARTICLES[0]]), width=390)
    assert "column 7: 7" in page.locator(".byline").first.inner_text()
    assert "zebra" not in page.locator("#list").inner_text()
    page.locator("#search").fill('ZEBRA "sao  joao"')
    assert page.locator(".hit").all_text_contents() == ["São João", "zebra"]
    page.get_by_role("button", name="Show the whole article").press("Enter")
    assert page.locator("article .text").text_content() == text
    assert focused(page) == "Show less" and fits(page)


def test_a_model_with_other_labels_gets_its_spans(path, visit):
    people = tagged(1, "Ana spoke.", {"Ana": ("B-first name", 0.8)})
    page = visit(write_page(path, [people], labels=["first name"], trained_on_sample=True))
    sample, no_events = page.locator(".note").all_text_contents()
    assert "fictional sample" in sample and "no trigger label" in no_events
    assert bars(page, "'first name'") == ["Ana", "1"]
    assert not page.locator("#show-events").is_visible()


def test_a_notebook_shows_highlighted_text(path, visit):
    path.write_text(article(0, MARKUP)._repr_html_(), encoding="utf-8-sig")
    page = visit(path)
    assert page.locator("mark").all_text_contents()[-2:] == ["marchedtrigger", "Limaplace"]
    page.evaluate("document.querySelectorAll('small').forEach(label => label.remove())")
    assert page.locator("div").text_content() == MARKUP
