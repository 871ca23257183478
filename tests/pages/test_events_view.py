import csv
from dataclasses import replace

import pytest

from sparta import extract
from sparta.pages import extraction_page
from tests.corpus_for_tests import write_rows
from tests.pages.extracted import article, event, reported, write_page
from tests.pages.reading import fits, focused

MARCH = event("a", "2024-05-06", "Lima", size=200, size_high=1000)
JOB = [
    (article(1, "Rain fell 😀. They marched in Lima. All went home."), MARCH),
    (article(2, "Nurses struck."), event("b", "2024-05-12", "Callao", form="strike", size=30)),
    (article(3, "Shares rose."), None),
    (article(4, "In Pune 2 marched."), event("c", "2024-05-13", "Pune", confidence=0.6)),
    (replace(article(1, "Many marched."), headline=article(1, "Anger in Lima")), MARCH),
    (article(6, "They struck in 2024."), event("d", "2024-01-01", date_precision="year")),
]


@pytest.fixture
def page(path, visit):
    return visit(write_page(path, *reported(JOB)))


def column(page, name):
    return page.locator(f"[data-column={name}]").all_text_contents()


def shapes(page, chart):
    labels = "shapes => shapes.map(shape => shape.ariaLabel)"
    return page.locator(f"#{chart} [role=button]").evaluate_all(labels)


def test_timeline_map_and_table_filter_each_other(page):
    assert column(page, "date") == ["2024that year", "2024-05-06", "2024-05-12", "2024-05-13"]
    weeks = ["Week of 2024-05-06: 2 events.", "Week of 2024-05-13: 1 event."]
    assert shapes(page, "timeline") == weeks
    assert shapes(page, "dots") == ["Lima and 1 other place: 2 events.", "Pune: 1 event."]
    in_land = """() => [[18.52, 73.86], [0, -30]].map(([north, east]) =>
        document.querySelector("#land path").isPointInFill({ x: 50 * east, y: -50 * north }))"""
    assert page.evaluate(in_land) == [True, False]

    page.locator("#timeline [role=button]").last.click()
    assert column(page, "place") == ["Pune"] and shapes(page, "dots") == ["Pune: 1 event."]
    assert shapes(page, "timeline") == weeks
    page.locator("#timeline [role=button]").first.drag_to(page.locator("#timeline rect").last)
    assert page.locator("#count").inner_text() == "3 of 4 events"

    page.locator("#dots circle").first.click()
    assert shapes(page, "dots") == ["Lima: 1 event.", "Callao: 1 event."]
    assert shapes(page, "timeline") == weeks[:1]
    page.locator("[data-column=form]").get_by_text("strike").click()
    page.reload()
    assert shapes(page, "dots") == ["Callao: 1 event."] and column(page, "size") == ["30"]
    active = ["2024-05-06 to 2024-05-19", "the area on the map", "strike", "Clear"]
    assert page.locator("#active button").all_text_contents() == active

    page.get_by_role("button", name="Clear").click()
    page.get_by_role("button", name="1 event not on the map").click()
    assert column(page, "date") == ["2024that year"]


def test_an_event_opens_its_articles_with_the_evidence_marked(page):
    page.get_by_role("button", name="2 articles").press("Enter")
    assert focused(page) == "2 articles"
    page.reload()
    assert page.locator("article h3").all_text_contents() == ["1", "Anger in Lima"]
    evidence = ["They marched in Lima.", "Many marched."]
    assert page.locator("article .evidence").all_text_contents() == evidence
    assert page.locator(".evidence b").all_text_contents() == ["Lima"]
    assert page.locator("article h3 mark").all_text_contents() == ["Lima"]


def test_the_keyboard_reaches_the_charts_and_keeps_its_place(page):
    page.locator("#chips .chip").last.focus()
    for key in ("Tab", "Enter", "ArrowRight", "Shift+Enter"):
        page.keyboard.press(key)
    assert page.locator("#active .chip").inner_text() == "2024-05-06 to 2024-05-19"
    page.locator("#dots [tabindex='0']").press("End")
    page.keyboard.press("Enter")
    assert column(page, "place") == ["Pune"]
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Size").press("Enter")
    assert column(page, "size") == ["200–1,000", "30", ""] and focused(page) == "Size"
    page.locator("#confidence").press("ArrowRight")
    assert column(page, "place") == ["Lima", "Callao"]


def test_an_id_finds_its_own_events_and_a_hit_is_shown(page):
    page.locator("#search").fill("2")
    assert column(page, "place") == ["Callao"]
    page.get_by_role("button", name="Search the text instead").click()
    assert column(page, "place") == ["Callao", "Pune"]
    page.locator("#search").fill("home")
    assert column(page, "place") == ["Lima"]
    assert page.locator(".hit").all_text_contents() == ["home"]


def test_past_the_budget_an_event_keeps_its_evidence_and_is_found(path, visit, monkeypatch):
    monkeypatch.setattr(extraction_page, "MAX_CHARACTERS", 0)
    page = visit(write_page(path, *reported(JOB)))
    assert b"went home" not in path.read_bytes()
    assert page.locator("#count").inner_text() == "4 events"
    page.locator("#search").fill("anger they")
    page.locator(".opener").click()
    assert page.locator(".evidence").first.text_content() == "They marched in Lima."
    assert page.locator(".evidence mark").all_text_contents() == ["marched", "Lima", "marched"]
    assert "was left out" in page.locator("article").first.inner_text()


def test_on_a_phone_the_filters_come_first_and_a_tap_shows_its_results(path, visit):
    page = visit(write_page(path, *reported(JOB)), width=390)
    assert page.locator("#search").bounding_box()["y"] < 400
    page.locator("#dots circle").last.click()
    for shown in ("#count", "[data-column=evidence]"):
        box = page.locator(shown).bounding_box()
        assert box["y"] >= 0 and box["y"] + box["height"] <= 800
    page.locator(".opener").click()
    assert fits(page)


def test_an_old_protest_does_not_squeeze_the_timeline(path, visit):
    days = ["1968-10-02", *(f"2024-05-{day}" for day in range(10, 22))]
    job = [(article(day, "They marched."), event(day, day)) for day in days]
    page = visit(write_page(path, *reported(job)))
    assert page.locator("#timeline [role=button]").first.bounding_box()["width"] > 30
    page.get_by_role("button", name="1 event earlier").click()
    assert shapes(page, "timeline") == ["Week of 1968-09-30: 1 event."]
    assert column(page, "date") == days[:1] and "12 events later" in page.inner_text("#weeks")


def test_the_page_of_a_real_job_agrees_with_its_table(tagger_run, tmp_path, visit):
    texts = ["", "Drivers marched in Lima on Monday.", "Teachers protested in Recife."]
    write_rows(tmp_path / "news.jsonl", [{"text": text, "date": "2024-05-07"} for text in texts])
    extract([tmp_path / "news.jsonl"], model=tagger_run, out=tmp_path / "out", lang="en")
    with (tmp_path / "out/events.csv").open(encoding="utf-8-sig") as table:
        rows = list(csv.DictReader(table))
    page = visit(tmp_path / "out/report.html")
    assert [day[:10] for day in column(page, "date")] == [row["date"] for row in rows]
    for opener, text in zip(page.locator(".opener").all(), texts[1:], strict=True):
        opener.click()
        assert page.locator(".evidence").text_content() == text


def test_a_mangled_address_still_shows_the_page(page):
    nonsense = "weeks=x_y&area=1_z&order=constructor&page=-9&confidence=NaN&open=%"
    page.evaluate("hash => { location.hash = hash }", nonsense)
    page.reload()
    assert len(column(page, "date")) == 4
