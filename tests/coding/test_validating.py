import shlex
import shutil
from datetime import datetime
from pathlib import Path
from random import Random

import pytest

import sparta
from sparta.runtime.stamps import stamp
from tests.coding.coded import ALL_RIGHT, Coder, large_extraction, small_extraction, table, values
from tests.events.stories import write_gazetteer

NURSES = {"decision": "add", "day": "2024-05-05", "place": "Recife", "size": "1.500"}


@pytest.fixture
def coder(cli):
    sparta.review(small_extraction(), out="review.xlsx")
    return Coder("review.xlsx")


def answer_all(coder, day="2024-05-04"):
    coder.say("a", "yes", ALL_RIGHT | {"day": day, "size": "200 to 300"}, {"decision": "reject"})
    for id in "bcd":
        coder.say(id, "yes", ALL_RIGHT)
    return coder.say("e", "yes", added=[NURSES | {"note": "@Rui"}]).say("f", "no")


def events(folder="validated"):
    return {row["event"]: row for row in table(f"{folder}/events.csv")}


def test_answers_become_figures_and_tables_that_say_who_changed_what(cli, coder):
    answer_all(coder).save(name="Ana")
    before = stamp(Path("protests")), stamp(Path("review.xlsx"))
    result = cli("validate", "review.xlsx", "--json").json
    assert values(result) == pytest.approx(
        {
            "article precision": 1,
            "article recall": 4 / 5,
            "event precision": 2 / 3,  # The event of three articles is one row of the table.
            "event recall": 4 / 5,
            "duplicate events": 0,
            "day accuracy": 1 / 2,
            "place accuracy": 1,
            "size accuracy": 1 / 2,
            "form accuracy": 1,
        }
    )
    march, shared, added = events().values()
    assert (march["date"], march["size_high"], march["review"]) == (
        "2024-05-04",
        "300",
        "corrected",
    )
    assert (shared["review"], shared["coders"]) == ("kept", "Ana")
    assert (added["place"], added["country"], added["size"]) == ("Recife", "BR", "1500")
    changes = [tuple(row.values()) for row in table("validated/changes.csv")]
    assert ("march", "a", "day", "2024-05-06", "2024-05-04", "Ana") in changes
    assert sorted(change[2] for change in changes) == ["added", "day", "rejected", "size"]
    assert [row["events"] for row in table("validated/articles.csv")] == list("111110")
    assert sum(int(row["events"]) for row in table("validated/counts.csv")) == 3
    assert table("validated/notes.csv")[0]["text"] == "'@Rui"
    assert "recall was 80.0% (80.0 to 80.0)" in Path("validated/methods.md").read_text()
    assert before == (stamp(Path("protests")), stamp(Path("review.xlsx")))


def test_figures_are_weighted_for_the_sampling(cli):
    sparta.review(large_extraction(), sample=40, out="review.xlsx")
    coder = Coder("review.xlsx")
    missed = next(id for id in coder.rows if id[0] == "n" and int(id[1:]) >= 40)
    for id in coder.rows:
        coder.say(id, "yes" if id[0] == "p" or id == missed else "no", ALL_RIGHT)
    found = values(sparta.validate(coder.save(), out="validated"))
    assert found["article recall"] == found["event recall"] == pytest.approx(40 / (40 + 16))


def test_sorting_filtering_and_retyping_change_nothing(cli, coder):
    clean = sparta.validate(answer_all(coder).save("clean.xlsx", "Ana"), out="clean")
    answer_all(coder, day=datetime(2024, 5, 4)).say("f", " No ")
    coder.rows["b"]["E"][0]["day"].value = datetime(2024, 5, 6)
    coder.rows["b"]["E"][0]["size"].value = 200.0
    rows = [[cell.value for cell in row][::-1] for row in coder.sheet]
    del coder.book["Articles"]
    sheet = coder.book.create_sheet("Mine")
    for row in (["My coding"], [], rows[0], *Random(0).sample(rows[1:], len(rows) - 1)):
        sheet.append(row)
        sheet.row_dimensions[sheet.max_row].hidden = sheet.max_row % 2
    messy = sparta.validate(coder.save(name="Ana"), out="messy")
    assert (messy["figures"], messy["problems"]) == (clean["figures"], 0)
    for name in ("events.csv", "changes.csv", "training-spans.jsonl"):
        assert Path("clean", name).read_bytes() == Path("messy", name).read_bytes()


def test_a_workbook_that_libreoffice_saved(cli):
    """It is sorted and filtered, and has a retyped day and two half-finished articles."""
    result = cli("validate", Path(__file__).with_name("libreoffice.xlsx"), "--json").json
    assert (result["coders"], result["problems"]) == (["Coder A"], 2)
    found = values(result)
    assert (found["article recall"], found["day accuracy"]) == pytest.approx((4 / 5, 1 / 4))


def test_what_is_unanswered_is_never_agreement(cli, coder):
    assert "No article has an answer" in cli("validate", "review.xlsx").err
    found = values(sparta.validate(coder.say("a", "yes").say("b", "no").save(), out="validated"))
    # The no alone would give an event precision of 0, and no rejected article was read.
    assert {name for name in found if found[name] is not None} == {"article precision"}
    coder.say("a", "yes", {"decision": "keep", "size": 5}, {"decision": "keep"})
    found = values(sparta.validate(coder.save(), out="validated"))
    assert (found["day accuracy"], found["size accuracy"]) == (None, 0)


@pytest.mark.parametrize(
    ("protest", "answers", "cause"),
    [
        ("yes", {"decision": "keep", "day": "03/04/2024"}, "either of two days"),
        ("yes", {"decision": "keep", "day": datetime(2031, 5, 4)}, "after the article's own day"),
        ("yes", {"decision": "keep", "size": "many"}, "not a number"),
        ("yes", {"decision": "keep", "place": "wrong"}, "not a place"),
        ("yes", {"decision": "maybe"}, "not in the list"),
        ("yes", {"size": 5}, "no decision"),
        ("yes", {"decision": "merge"}, "names no other event"),
        ("yes", {"decision": "merge", "same_as": "E99"}, "is not an event"),
        ("no", {"decision": "keep", "size": 5}, "Change one"),
    ],
)
def test_an_answer_that_cannot_be_used_is_reported(cli, coder, protest, answers, cause):
    done = cli("validate", coder.say("f", "no").say("d", protest, answers).save(), "--json")
    assert done.json["changes"] == 0 and cause in done.err
    assert cause in table("validated/problems.csv")[0]["text"]


def test_a_correction_typed_over_the_models_value_is_noticed(cli, coder):
    coder.say("d", "yes", {"decision": "keep"}).rows["d"]["E"][0]["place"].value = "Quito"
    assert "Type under your place" in cli("validate", coder.save()).err


def test_a_rejection_removes_an_article_and_its_copies_but_not_other_sources(cli, coder):
    sparta.validate(coder.say("b", "no").save(), out="validated")
    assert (events()["shared"]["articles"], events()["shared"]["sources"]) == ("d", "1")
    sparta.validate(coder.say("d", "no").save(), out="validated")
    assert list(events()) == ["march", "strike"]


def test_merges_lose_no_event_even_in_a_circle(cli, coder):
    key = coder.rows["a"]["E"][1]["kind"].value
    coder.say("a", "yes", {"decision": "merge"}, {"decision": "merge", "same_as": "shared"})
    sparta.validate(coder.say("d", "yes", {"decision": "merge", "same_as": key}).save(), out="v")
    (only,) = events("v").values()
    assert (sorted(only["articles"].split("; ")), only["sources"]) == (list("abcd"), "3")


def test_a_blind_coders_events_are_matched_with_the_models(cli):
    sparta.review(small_extraction(), out="blind.xlsx", blind=True)
    cusco = {"day": "4 May 2024", "place": "CUSCO", "size": "not stated", "form": "strike"}
    coder = Coder("blind.xlsx").say("a", "yes", added=[cusco])
    coder.fill(coder.rows["a"]["event"][1], day="2024-05-01", place="Recife")
    found = values(sparta.validate(coder.say("e", "no").say("f", "no").save(), out="validated"))
    assert (found["event precision"], found["event recall"]) == (0.5, 0.5)
    assert [found[f"{name} accuracy"] for name in cusco] == [0, 1, 1, 1]
    assert [row["place"] for row in events().values()] == ["Cusco", "Lima", "Recife"]


def test_coders_who_differ_change_nothing_until_a_majority_or_a_final_coding(cli, coder):
    answer_all(coder).save("ana.xlsx")
    coder.say("e", "yes", added=[NURSES | {"size": 900}])
    coder.say("a", "yes", {}, {"decision": "keep"}).save("rui.xlsx")
    result = sparta.validate(["ana.xlsx", "rui.xlsx"], out="validated")
    assert values(result)["event precision"] == pytest.approx(2.5 / 3)
    assert (result["agreement"]["article"]["alpha"], result["agreement"]["event"]["alpha"]) == (
        1,
        0,
    )
    assert result["open_disagreements"] == 2
    assert [(e["review"], e["size"]) for e in events().values()][1:] == [
        ("", ""),
        ("kept", "200"),
        ("added", ""),
    ]
    said = {row["answers"] for row in table("validated/disagreements.csv")}
    assert said == {"ana: reject; rui: keep", "ana: 1500; rui: 900"}

    answer_all(coder).save("third.xlsx", "Eva")
    for more in (["third.xlsx"], ["--final", "third.xlsx"]):
        settled = cli("validate", "ana.xlsx", "rui.xlsx", *more, "--json").json
        assert settled["open_disagreements"] == 0 and "strike" not in events()
    assert settled["agreement"] == result["agreement"]


def test_a_sample_for_training_gives_no_figures(cli):
    sparta.review(small_extraction(), out="review.xlsx", pick="doubt")
    done = cli("validate", Coder("review.xlsx").say("a", "yes").say("f", "no").save(), "--json")
    assert done.json["figures"] is None and not Path("validated/methods.md").exists()


def test_an_extraction_may_move(cli, coder):
    answer_all(coder).save()
    Path("protests").rename("elsewhere")
    large_extraction("protests")
    done = cli("validate", "review.xlsx", "--json")
    assert "--extraction" in done.err and done.json["changes"] is None
    assert values(done.json)["article recall"] == 0.8
    assert "not the one" in cli("validate", "review.xlsx", "--extraction", "protests").err
    assert (
        cli("validate", "review.xlsx", "--extraction", "elsewhere", "--json").json["changes"] == 4
    )


def test_results_are_written_again_but_never_over_an_edit(cli, coder):
    assert cli("validate", coder.say("a", "yes").save()).code == 0
    assert Path("validated/problems.csv").exists()
    assert cli("validate", answer_all(coder).save()).code == 0
    assert not Path("validated/problems.csv").exists()
    Path("validated/methods.md").write_text("Mine.")
    assert "would be lost" in cli("validate", "review.xlsx").err
    assert Path("validated/methods.md").read_text() == "Mine."
    assert "holds other files" in cli("validate", "review.xlsx", "--out", "protests").err


def test_workbooks_that_do_not_belong_are_refused(cli, coder):
    shutil.copy(answer_all(coder).save(), "copy.xlsx")
    assert "are copies" in cli("validate", "review.xlsx", "copy.xlsx").err
    sparta.review("protests", out="second.xlsx", seed=1)
    assert "different samples" in cli("validate", "review.xlsx", "second.xlsx").err
    coder.rows["a"]["E"][0]["article"].value = coder.rows["f"]["title"][0]["article"].value
    assert "only some columns" in cli("validate", coder.save()).err
    coder.sheet.delete_cols(coder.header.index("your day") + 1)
    assert "'your day'" in cli("validate", coder.save()).err
    del coder.book["sparta"]
    assert "hidden sheet" in cli("validate", coder.save()).err


@pytest.mark.parametrize(("kind", "subtasks"), [("joint", [1, 2, 4]), ("tagger", [4])])
def test_the_printed_command_goes_on_from_the_model_with_its_heads(cli, request, kind, subtasks):
    run = request.getfixturevalue(f"{kind}_run")
    sparta.review(small_extraction(model=run, has_filter=kind == "joint"), out="review.xlsx")
    done = cli("validate", answer_all(Coder("review.xlsx")).save())
    spans = {d.id: len(d.spans) for d in sparta.read("validated/training-spans.jsonl")}
    classes = {d.id: d.label for d in sparta.read("validated/training-articles.jsonl")}
    assert (spans["a"], spans["b"]) == (2, 3)  # The rejected strike has lost its trigger.
    assert (spans.get("f"), classes) == (
        (None, {"e": 1, "f": 0}) if kind == "joint" else (0, {"e": 1})
    )
    command = shlex.split(done.err.partition("Next: sparta ")[2])
    result = cli(*command, "--out", "better", "--json").json
    before = sparta.Predictor(run)
    assert (result["subtasks"], result["labels"]) == (subtasks, before.labels)
    assert sparta.Extractor("better")("Workers marched in Delhi, India.").spans


def test_a_typed_place_is_looked_up_in_the_extractions_own_gazetteer(cli):
    towns = write_gazetteer(Path("towns.txt").resolve())
    towns.write_text(towns.read_text().replace("Leeds", "Nueva Esperanza Alta"))
    cli("review", small_extraction(gazetteer=str(towns)), "--out", "a.xlsx")
    Coder("a.xlsx").say("a", "yes", {"decision": "keep", "place": "Nueva Esperanza Alta"}).save()
    assert cli("validate", "a.xlsx", "--out", "here").code == 0
    assert "53.79648" in (table := Path("here/events.csv").read_text("utf-8-sig"))
    towns.rename("moved.txt")
    assert "--gazetteer" in cli("validate", "a.xlsx", "--out", "there").err
    cli("validate", "a.xlsx", "--out", "there", "--gazetteer", "moved.txt")
    assert Path("there/events.csv").read_text("utf-8-sig") == table
