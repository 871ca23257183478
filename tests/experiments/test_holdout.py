import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import sparta
from sparta.formats.kinds import FileKind
from sparta.formats.overlap import HeldOut
from sparta.formats.writing import write_documents
from sparta.models.runs import read_run
from sparta.subtasks import SUBTASKS, numbered, subtask_of
from sparta.training.files import RunFiles
from sparta.training.settings import FinetuneSettings, settings_from
from sparta.training.supervision import gather_supervision
from tests import corpus_for_tests as corpus

FOLDERS = {4: "token", 1: "document", 2: "sentence", 3: "coreference"}
WHO, WHERE = "Workers Students Farmers Nurses".split(), "Delhi Lima Recife Punjab".split()  # noqa: SIM905


def report(n, lang):
    return corpus.document(
        f"{WHO[n % 4]}/participant marched/trigger in {WHERE[n // 4 % 4]}/place {lang}{n} on Monday"
        f" | The strike/trigger grew {n} {lang}",
        lang=lang,
    )


@pytest.fixture(scope="module")
def four(tmp_path_factory):
    """Files of every subtask, which repeat each other's text."""
    root = tmp_path_factory.mktemp("four")
    for lang, role, count in (("en", "train", 20), ("es", "train", 6), ("es", "test", 2)):
        reports = [report(n + 50 * (role == "test"), lang) for n in range(count)]
        others = [f"Rain fell {n} {lang} {role}" for n in range(count)]
        paths = {n: root / f"subtask{n}-{name}/{lang}-{role}.json" for n, name in FOLDERS.items()}
        for path in paths.values():
            path.parent.mkdir(exist_ok=True)
        sparta.write_case(paths[4].with_suffix(".txt"), reports)
        corpus.write_articles(paths[1], reports, others)
        corpus.write_sentences(paths[2], reports, others)
        rows = (
            {"id": n, "sentence_no": [2, 5, 9], "event_clusters": [[2, 5], [9]]}
            | {"sentences": [*(" ".join(s.words) for s in d.sentences), f"Police {n}"]}
            for n, d in enumerate(reports)
        )
        corpus.write_rows(paths[3], rows)
    (turkish := root / "turkish/subtask1-Document").mkdir(parents=True)
    corpus.write_rows(turkish / "test.json", [{"id": 1, "text": "Grev var."}])
    return root


def seen_by(run):
    run = read_run(run["run"])
    files = RunFiles(*map(run.files, ("train", "dev", "test")), False, run.record.encoding)
    seen = gather_supervision(files, settings_from(FinetuneSettings, run.record.settings))
    return seen.train + seen.dev


def gold_of(prediction):
    return Path(prediction).parents[1] / "data" / Path(prediction).name


@pytest.mark.parametrize("subtask", SUBTASKS, ids=str)
def test_each_subtask_is_held_out_scored_and_zipped(cli, four, tiny_encoder, ran, subtask):
    text = f"subtasks = [{subtask.number}]\nholdout = 0.2\nholdout_folds = 2\nzips = true\n"
    Path("grid.toml").write_text(text + "learning_rate = 0.01\nby_label = true")
    options = ("--data", four, "--model", tiny_encoder, "--epochs", 3, "--json")
    result = cli("experiment", "grid.toml", *options).json
    (row,), sides = result["rows"], {"en": ([], []), "es": ([], [])}
    for run in result["runs"]:
        for path in run["holdout"]:
            gold, predicted = sparta.read(gold_of(path)), sparta.read(path)
            assert not any(map(HeldOut(gold).holds, seen_by(run)))
            sides[gold[0].lang][0].extend(gold)
            sides[gold[0].lang][1].extend(predicted)
            anew = sparta.Predictor(run["run"], force=True).predict(gold)
            assert subtask.scores(gold, list(anew)) == subtask.scores(gold, predicted)
        (made, *more), (test,) = run["zips"], four.glob(f"subtask{subtask.number}*/es-test.*")
        assert Path(made).name == f"subtask{subtask.number}-es.zip"
        assert [Path(m).name for m in more] == ["subtask1-tr.zip"] * (subtask.number == 1)
        assert sparta.check([made], against=test)["ok"]
    (spanish,) = four.glob(f"subtask{subtask.number}*/es-train.*")
    assert sorted(d.words for d in sides["es"][0]) == sorted(d.words for d in sparta.read(spanish))
    for lang, side in sides.items():
        scores, figures = subtask.scores(*side), row["scores"][lang]
        for measure, name in (("f1", "mean"), ("precision", "precision"), ("recall", "recall")):
            assert figures[name] == pytest.approx(scores[measure])
        assert figures["labels"].keys() == scores["labels"].keys()
    assert f"{subtask.metric} for {subtask}" in result["table"]


def test_a_joint_model_sees_no_holdout_of_any_subtask(cli, four, grid, ran):
    stages = "[[stage]]\nname = 'joint'\nsubtasks = [4, 1, 2, 3]\n[[stage]]\nname = 'tagger'"
    path = grid("holdout = 0.1\nholdout_subtasks = [1, 2, 3]\nzips = true\n" + stages, named=False)
    result = cli("experiment", path, "--data", four, "--json").json
    joint, tagger = result["runs"]
    assert [(row["subtask"], row["stage"]) for row in result["rows"]] == [
        *((4, "joint"), (4, "tagger"), (1, "joint"), (2, "joint"), (3, "joint"))
    ]
    assert (len(joint["zips"]), len(tagger["zips"])) == (5, 1)
    golds = list(map(gold_of, joint["holdout"]))
    assert [subtask_of(path) for path in golds] == list(SUBTASKS)
    held = HeldOut(document for path in golds for document in sparta.read(path))
    assert not any(map(held.shares_text, seen_by(joint) + seen_by(tagger)))
    used = [read_run(run["run"]).result["trained_on"] for run in (joint, tagger)]
    assert len({own[numbered(4).unit] for own in used}) == 1 and len(used[0]) > 3


def test_holdout_files_of_another_subtask(cli, grid, files, ran):
    holdout = f"holdout = '{files / 'articles-dev.json'}'\n"
    assert "no row has a head" in cli("experiment", grid(holdout)).err
    path = grid(holdout, named=False)
    result = cli("experiment", path, "--set", f"train={files / 'articles.json'}", "--json").json
    assert list(result["rows"][0]["scores"]) == ["dev", "holdout"]


@pytest.mark.parametrize("form", [FileKind.SPAN_ROWS, FileKind.DOCCANO, FileKind.LABEL_STUDIO])
def test_copies_of_an_export_lose_nothing(cli, grid, ran, form):
    given = [
        replace(report(n, "fr/x" if n % 2 else "de"), id=f"a{n}", label=1, meta={"desk": "Łódź"})
        for n in range(12)
    ]
    write_documents(export := Path("export.json"), given, form)
    export.write_text(export.read_text("utf-8").replace("Łódź", json.dumps("Łódź")[1:-1]))
    path = grid("train = 'export.json'\nencoding = 'latin-1'\nholdout = 0.4", named=False)
    result = cli("experiment", path, "--json").json
    run, source = read_run(result["runs"][0]["run"]), sparta.read(export)
    copies = {
        role: [d for file in run.files(role) for d in sparta.read(file, "latin-1")]
        for role in ("train", "dev", "test")
    }
    whole = [*copies["train"], *copies["dev"], *(replace(d, label=1) for d in copies["test"])]
    assert sorted(whole, key=lambda d: int(d.id[1:])) == source and source[0].meta
    assert result["rows"][0]["scores"].keys() == {"dev", "de", "fr/x"}


def test_a_row_may_train_without_a_dev_set(cli, grid, files, ran):
    text = f"train = '{files / 'en-train.txt'}'\ndev_share = 0\nkeep = 'best'\n"
    result = cli("experiment", grid(text + "holdout = 0.3", named=False), "--json").json
    assert list(result["rows"][0]["scores"]) == ["en"] and result["runs"][0]["dev_f1"] is None
    assert "No row has a score" in cli("experiment", grid(text, named=False)).out
    path = grid(text + "grid = { warmup = [0.1, 0.2] }\nchoose = 'warmup'", named=False)
    assert "choose goes by dev F1" in cli("experiment", path).err


def test_changed_predictions_are_never_scored_in_silence(cli, grid, ran):
    path = grid("holdout = 0.3")
    (stored,) = map(Path, cli("experiment", path, "--json").json["runs"][0]["holdout"])
    sparta.write_case(stored, sparta.read(gold_of(stored)))
    assert cli("experiment", path, "--json").json["rows"][0]["scores"]["en"]["mean"] == 100
    sparta.write_case(stored, sparta.read(stored)[1:])
    outcome = cli("experiment", path)
    assert outcome.code == 1 and str(stored) in outcome.err and len(ran) == 1


def test_tensorboard_gets_the_holdout_by_label_and_language(cli, grid, ran):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    path = grid("holdout = 0.3\ntracker = 'tensorboard'\nlearning_rate = 0.01\nbatch_size = 2")
    figures = cli("experiment", path, "--epochs", 10, "--json").json["rows"][0]["scores"]["en"]
    recorded = events.EventAccumulator(str(Path(ran[0], "tensorboard"))).Reload()
    wanted = {"language/en": figures, "label/trigger": figures["labels"]["trigger"]}
    for name, own in wanted.items():
        (event,) = recorded.Scalars(f"holdout_f1_by_{name}")
        assert event.value == pytest.approx(own["mean"]) and event.value
        assert event.step == recorded.Scalars(f"dev_f1_by_{name}")[-1].step


def test_wandb_tells_rows_and_seeds_apart_and_keeps_one_run_for_the_holdout(tmp_path):
    pytest.importorskip("wandb")
    (folder := tmp_path / "study/dice/seed-2").mkdir(parents=True)
    (tmp_path / "study/experiment.json").touch()
    script = """
import json, pathlib, wandb
from sparta.training.metrics import MetricsLog, tracking
from sparta.training.settings import Settings
folder, settings = pathlib.Path("study/dice/seed-2"), Settings(tracker="wandb")
with tracking(folder, settings) as track:
    log = MetricsLog(folder, settings, b"")
    log.add({"step": 3, "dev_f1": 1.0})
    log.close()
    track({"holdout_f1": 2.0}, 3)
    print(json.dumps([wandb.run.name, wandb.run.group, wandb.run.step]))
assert wandb.run is None
"""
    offline = {"WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false", "HOME": str(tmp_path)}
    command = [sys.executable, "-c", script]
    out = subprocess.check_output(command, cwd=tmp_path, env=os.environ | offline)
    assert json.loads(out) == ["study/dice/seed-2", "study/dice", 3]
    assert len(list(folder.glob("wandb/offline-run-*"))) == 1
