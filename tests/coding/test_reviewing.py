import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import sparta
from tests.coding.coded import (
    Coder,
    event,
    large_extraction,
    other,
    report,
    small_extraction,
    write_extraction,
)


def test_a_seed_gives_one_stratified_sample_with_rejected_articles(cli):
    large_extraction()
    result = cli("review", "protests", "--sample", 40, "--out", "a.xlsx", "--json").json
    assert [(s["articles"], s["drawn"]) for s in result["strata"]] == [
        (40, 20),
        (40, 10),
        (160, 10),
    ]
    for name, seed in (("b.xlsx", 0), ("c.xlsx", 1)):
        sparta.review("protests", sample=40, out=name, seed=seed)
    assert Path("a.xlsx").read_bytes() == Path("b.xlsx").read_bytes()
    ids = list(Coder("a.xlsx").rows)
    assert set(ids) != set(Coder("c.xlsx").rows)
    assert {id[0] for id in ids[:10]} == {"p", "n"}


def test_the_workbook_shows_events_with_lists_and_a_blind_one_shows_nothing(cli):
    small_extraction()
    assert "all are in the sample" in cli("review", "protests").err
    coder = Coder("review.xlsx")
    names = ("text", "day", "place", "size", "form")
    assert [[row[name].value for name in names] for row in coder.rows["a"]["E"]] == [
        ["Workers marched in Lima.", "2024-05-06", "Lima, PE", "200", "demonstration"],
        ["A strike followed.", "2024-05-06", "Cusco, PE", "not stated", "strike"],
    ]
    lists = [rule.formula1 for rule in coder.sheet.data_validations.dataValidation]
    assert {'"yes,no"', '"keep,reject,merge,add"'} <= set(lists)

    cli("review", "protests", "--blind", "--out", "blind.xlsx")
    assert len({str([(k, len(v)) for k, v in r.items()]) for r in Coder("blind.xlsx").rows.values()}) == 1  # fmt: skip # noqa: E501
    with zipfile.ZipFile("blind.xlsx") as archive:
        assert not any(b"Cusco" in archive.read(name) for name in archive.namelist())


def test_long_and_hostile_text_stays_whole_and_stays_text(cli):
    texts = {
        "long": " ".join(f"word{n}" for n in range(9000)),
        "=1+1": '=HYPERLINK("x")\n<r>a&b</r>\nhttp://example.invalid',
        "broken": "Half \ud83d an emoji",
    }
    articles = [replace(other(id), text=text) for id, text in texts.items()]
    write_extraction("protests", [*articles, other("bad", problem="No text.")], [])
    assert cli("review", "protests", "--json").json["articles"] == 3
    coder = Coder("review.xlsx")
    for id, text in texts.items():
        shown = " ".join(row["text"].value for row in coder.rows[id]["text"])
        assert shown.split() == text.replace("\ud83d", "\ufffd").split()
        coder.say(id, "no")
    assert all(cell.data_type != "f" for row in coder.sheet for cell in row)
    assert cli("validate", coder.save(), "--json").json["training_articles"] == 3
    assert "1 could not be read" in Path("validated/methods.md").read_text()


def test_coders_get_overlapping_copies(cli):
    large_extraction()
    files = cli("review", "protests", "--sample", 20, "--coders", 3, "--json").json["files"]
    own = [set(Coder(file).rows) for file in files]
    assert (len(set.union(*own)), len(set.intersection(*own))) == (20, 6)


@pytest.mark.parametrize("out", ["tasks.json", "tasks.jsonl"])
def test_doubtful_articles_become_tasks_with_the_models_spans(cli, out):
    articles = [report("sure", probability=0.99), report("unsure", probability=0.6)]
    articles += [other("near", 0.45), other("copy", 0.46, duplicate_of="near"), other("far")]
    write_extraction("protests", articles, [event("x", articles, 0, 1)])
    done = cli("review", "protests", "--pick", "doubt", "--sample", 2, "--out", out)
    assert "no accuracy figures" in done.out and "--model runs/demo" in done.err
    tasks = {d.id: (d.label, [span.text for span in d.spans]) for d in sparta.read(out)}
    assert tasks == {"unsure": (None, ["Workers", "marched", "strike"]), "near": (None, [])}
    if out.endswith(".json"):
        assert not any("annotations" in task for task in json.loads(Path(out).read_text()))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--out mine.xlsx", "may hold answers"),
        ("--out sample.csv", "must end in .xlsx"),
        ("--to doccano", "must end in .jsonl"),
        ("--sample 1", "too small"),
        ("--pick best", "random or doubt"),
        ("--overlap 0.5", "one coder"),
        ("--coders 2 --overlap 30", "from 0 to 1"),
        ("--coders 9 --overlap 0", "too few"),
    ],
)
def test_mistakes_are_named_and_write_nothing(cli, options, cause):
    small_extraction()
    Path("mine.xlsx").write_text("Mine.")
    done = cli("review", "protests", *options.split())
    assert done.code == 1 and cause in done.err
    assert sorted(path.name for path in Path().iterdir()) == ["mine.xlsx", "protests"]
    assert Path("mine.xlsx").read_text() == "Mine."


def test_corrected_tasks_keep_the_models_labels_and_heads(cli, joint_run):
    sparta.review(small_extraction(), out="tasks.jsonl")
    result = sparta.finetune(model=joint_run, train="tasks.jsonl", epochs=1, dev_share=0)
    assert (result["subtasks"], result["labels"]) == ([1, 2, 4], sparta.Predictor(joint_run).labels)
