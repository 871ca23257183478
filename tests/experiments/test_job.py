import csv
import shutil
import statistics
from pathlib import Path

import pytest

import sparta
from sparta.models.runs import read_run
from sparta.training.loop import Trainer

CHAIN = '[[stage]]\nname = "first"\n[[stage]]\nname = "second"\nfrom = "first"\n'


def test_a_dry_run_lists_and_writes_nothing(cli, grid):
    path = grid('seeds = [1, 2]\ngrid = { loss = ["dice", "cross-entropy"] }')
    runs = cli("experiment", path, "--dry-run", "--json").json["runs"]
    assert [(r["variant"]["loss"], r["seed"]) for r in runs][:2] == [("dice", 1), ("dice", 2)]
    assert len(runs) == 4 and not Path("runs").exists()
    changed = ("--set", "loss=dice", "--set", "warmup=[0.0, 0.2]", "--seeds", "7,8,9")
    assert "6 runs: 6 new." in cli("experiment", path, "--dry-run", *changed).out


def test_the_table_is_the_mean_and_spread_of_the_official_score(cli, grid, files, ran):
    path = grid(f"seeds = 2\nholdout = '{files / 'en-train.txt'}'\nlearning_rate = 1e-2\n")
    assert "in the holdout too" in cli("experiment", path).err
    result = cli("experiment", path, "--epochs", 4, "--set", "holdout=0.3", "--json").json
    scores = [
        sparta.score(*(Path(run["run"], d, "en-holdout.txt") for d in ("data", "predictions")))[
            "f1"
        ]
        for run in result["runs"]
    ]
    mean, spread = statistics.mean(scores), statistics.stdev(scores)
    assert spread > 0
    assert f"{mean:.2f} ± {spread:.2f}" in Path("runs/grid/results.md").read_text("utf-8")
    assert rf"{mean:.2f} $\pm$ {spread:.2f}" in Path("runs/grid/results.tex").read_text("utf-8")
    (row,) = csv.DictReader(Path("runs/grid/results.csv").read_text().splitlines())
    assert float(row["en_std"]) == pytest.approx(spread)


def test_only_changed_runs_run_again(cli, grid, files, tiny_encoder, ran):
    shutil.copy(files / "en-train.txt", "en-own.txt")
    shutil.copytree(tiny_encoder, "encoder")
    command = ("experiment", grid(CHAIN), "--set", "train=en-own.txt", "--model", "encoder")

    def new_runs(*more):
        ran.clear()
        assert cli(*command, *more).code == 0
        return [Path(folder).parent.name for folder in ran]

    assert new_runs() == ["first", "second"]
    assert new_runs() == new_runs("--set", "piece_budget=512") == []
    assert new_runs("--set", "second.warmup=0.2") == ["second_v2"]
    assert new_runs("--set", "first.warmup=0.2") == ["first_v2", "second_v3"]
    assert new_runs() == [] and new_runs("--seeds", 2) == ["first", "second"]
    assert [path.name for path in sorted(Path("runs/grid/second").iterdir())] == [
        "seed-1",
        "seed-2",
    ]
    Path("en-own.txt").write_text(Path("en-own.txt").read_text().replace("Lima", "Quito"))
    assert new_runs() == ["first_v3", "second_v4"]
    Path("encoder/config.json").write_text(Path("encoder/config.json").read_text() + "\n")
    assert new_runs() == ["first_v4", "second_v5"]


def test_a_broken_run_resumes(cli, grid, ran, monkeypatch):
    command, close = ("experiment", grid("holdout = 0.2"), "--epochs", 3), Trainer._close_epoch

    def stop(trainer, save):
        if trainer.position.epoch == 2:
            raise sparta.InputError("Stopped.")
        trainer._saved_at = -1e9
        close(trainer, save)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_close_epoch", stop)
        assert cli(*command).code == 1
    assert cli(*command, "--dry-run").out.startswith("started")
    resumed = cli(*command, "--json")
    assert "Continuing after step 2" in resumed.err
    whole = cli(*command, "--out", "whole", "--json")
    models = (Path(o.json["runs"][0]["run"], "model/model.safetensors") for o in (resumed, whole))
    assert len({path.read_bytes() for path in models}) == 1


def test_it_carries_on_past_a_failure(cli, grid, ran):
    path = grid(CHAIN + '[[stage]]\nname = "third"\n')
    outcome = cli("experiment", path, "--set", "first.max_length=9999")
    assert outcome.code == 1 and "2 of 3 runs failed" in outcome.out and "0 of 1" in outcome.out
    assert "reads at most 512" in outcome.err and "which failed" in outcome.err
    assert read_run(ran[-1]).is_finished and len(ran) == 2


def test_deleted_weights_are_made_again_when_needed(cli, grid, tagger_run, ran):
    command = ("experiment", grid(CHAIN), "--model", tagger_run, "--keep", "none", "--json")
    assert not any(run["has_model"] for run in cli(*command).json["runs"])
    assert not list(Path("runs").rglob("*.safetensors"))
    assert (tagger_run / "model" / "model.safetensors").is_file()
    assert not cli(*command, "--set", "second.warmup=0.2").json["failed"]
    assert ran[2] == ran[0] and len(ran) == 4


def test_weights_behind_a_link_are_not_deleted(cli, grid, ran):
    run = Path(cli("experiment", grid(), "--json").json["runs"][0]["run"])
    run.symlink_to(run.rename("moved").resolve())
    assert cli("experiment", grid(), "--keep", "none").code == 0
    assert Path("moved/model/model.safetensors").is_file()


def test_seeds_that_predict_only_o_are_marked(cli, grid, ran):
    path = grid("seeds = 2\nprior_bias = true\ndecoding = 'spans'\nlearning_rate = 1e-9")
    result = cli("experiment", path, "--json").json
    assert "2 (2 only O †)" in result["table"] and "† The mean includes" in result["table"]
    assert r"only O $\dagger$" in Path("runs/grid/results.tex").read_text("utf-8")


def test_a_sample_run_says_so(cli, grid, ran):
    result = cli("experiment", grid("holdout = 0.1\nmax_steps = 1", named=False), "--json").json
    assert "fictional" in result["table"] and read_run(ran[0]).result["sample"]


def test_a_stage_builds_on_its_own_fold_and_seed(grid, official, tmp_path):
    from sparta.experiments.plan import Planner
    from sparta.experiments.stages import read_experiment

    path = grid("seeds = 2\nholdout = 0.1\nholdout_folds = 2\n" + CHAIN, named=False)
    jobs = Planner(read_experiment(path, {"data": official}), tmp_path).runs()
    assert len(jobs) == 8
    assert [job.needs for job in jobs[4:]] == [[job] for job in jobs[:4]]


def test_rows_have_readable_folders_that_never_clash(cli, grid):
    stages = "".join(f"[[stage]]\nname = '{name}'\n" for name in ("logs", "a b", "A-b"))
    path = grid(stages + "[[stage]]\nname = 'c'\ngrid = { span_share = [0.5], loss = ['dice'] }")
    runs = cli("experiment", path, "--dry-run", "--json").json["runs"]
    rows = ["logs_v2", "a-b", "A-b_v2", "c_span-share=0.5_loss=dice"]
    assert [Path(run["run"]) for run in runs] == [Path("runs/grid", row, "seed-1") for row in rows]


def test_a_seed_that_starts_from_another_run_is_a_new_run(cli, grid, ran):
    path = grid(CHAIN + "seeds = 2")
    assert cli("experiment", path).code == 0
    runs = cli("experiment", path, "--set", "first.seeds=2", "--dry-run", "--json").json["runs"]
    new = [run["run"] for run in runs if run["status"] == "new"]
    assert list(map(Path, new)) == [
        Path("runs/grid/first/seed-2"),
        Path("runs/grid/second/seed-2_v2"),
    ]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("warmpu = 0.1", (), "Did you mean warmup?"),
        ("seed = 3", (), "Did you mean seeds?"),
        ("seeds = [", (), "is not TOML"),
        ("grid = { warmup = 0.1 }", (), "a list of values"),
        ("grid = { warmup = [0.1, 7] }", (), "warmup is 7"),
        ("holdout = 10", (), "a share below 1"),
        ("holdout_folds = 3", (), "with holdout set"),
        ("[stage]\nname = 'a'", (), "[[stage]]"),
        ("[[stage]]\nname = '../a'", (), "name of its own"),
        ("[[stage]]\nfrom = 'later'", (), "no stage 'later' before it"),
        ("[[stage]]\nchoose = 'loss'", (), "does not vary"),
        ("", ("--set", "nowhere.epochs=2"), "names no stage"),
        ("", ("--set", "corpus=news"), "No stage of grid takes corpus"),
        ("", ("--set", "dev=missing.txt"), "missing.txt does not exist"),
        ("", ("--seeds", "many"), "--seeds takes"),
        ("", ("--seeds", "20000"), "the limit is 10,000"),
        ("negatives = 1.0", (), "negatives would have no effect"),
        ("holdout_subtasks = [1]", (), "holdout_subtasks would have no effect"),
        ("holdout = 0.2\nholdout_subtasks = [1]", (), "no row trains on its files"),
        ("holdout = 0.2\nholdout_subtasks = [9]", (), "a list of subtasks"),
        ("holdout_seed = 3", (), "holdout_seed would have no effect"),
        ("", ("--set", "mask_share=0.2"), "No stage of grid takes mask_share"),
        ("", ("--epochs", "2", "--set", "epochs=3"), "both 2 and 3"),
        ("", ("--keep", "some"), "all, best or none"),
        ("", ("--workers", "0"), "too few"),
        ("", ("--out", "."), "is no experiment"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(cli, grid, text, options, message):
    outcome = cli("experiment", grid(text), *options)
    assert outcome.code == 1 and message in outcome.err
    assert not Path("runs").exists()
