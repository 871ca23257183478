import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import sparta
from sparta.models.picking import newest_run
from sparta.subtasks import SPANS


@pytest.mark.parametrize("architecture", ["windows", "multitask"])
def test_every_tensor_is_the_mean(train_tiny, tmp_path, architecture):
    shared = {"epochs": 1, "architecture": architecture}
    shared |= {"gru_size": 4} if architecture == "multitask" else {}
    runs = [train_tiny(learning_rate=rate, **shared) for rate in (1e-3, 5e-3, 1e-2)]
    sparta.average(runs, tmp_path / "mean")
    names = sorted(path.name for path in (runs[0] / "model").glob("[mh]*.safetensors"))
    assert len(names) == 1 + (architecture == "multitask")
    for name in names:
        mean, *members = (load_file(run / "model" / name) for run in (tmp_path / "mean", *runs))
        wanted = {key: torch.stack([m[key] for m in members]).mean(0) for key in members[0]}
        torch.testing.assert_close(mean, wanted)


def test_predict_picks_up_the_average(cli, tagger_run):
    shutil.copytree(tagger_run, "runs/copy")
    result = cli("average", tagger_run, "runs/copy/model", "--json").json
    assert result["dev_f1"] == result["dev_f1_of_members"][0] > 50
    assert newest_run(SPANS, for_sample=False) == Path(result["run"]) == Path("runs/average-1")
    assert "never overwritten" in cli("average", tagger_run, "runs/copy", "--out", "runs/copy").err


def test_other_seeds_get_a_warning_or_a_refusal(cli, train_tiny, tagger_run):
    outcome = cli("average", tagger_run, train_tiny(epochs=1, seed=2))
    assert outcome.code == 0 and "different seeds (1, 2)" in outcome.err and "Alone:" in outcome.out
    runs = [train_tiny(epochs=1, seed=n, architecture="multitask", gru_size=4) for n in (1, 2)]
    assert "do not correspond" in cli("average", *runs).err


def test_what_cannot_be_averaged_is_refused(cli, train_tiny, tagger_run, tiny_bert, files):
    Path("en-other.txt").write_text((files / "en-train.txt").read_text().replace("place", "town"))
    shutil.copytree(tagger_run, "cut")
    Path("cut/model/model.safetensors").write_bytes(b"\0" * 20)
    for other, message in (
        (train_tiny(epochs=1, train="en-other.txt"), "different labels"),
        (train_tiny(epochs=1, context="sentence", reorder=0), "different architectures"),
        (train_tiny(epochs=1, model=tiny_bert), "different encoders"),
        (tagger_run, "named twice"),
        (tiny_bert, "is not a run"),
        ("cut", "is damaged"),
    ):
        outcome = cli("average", tagger_run, other, "--out", "mean")
        assert outcome.code == 1 and message in outcome.err
        assert not Path("mean").exists()
    assert "two runs or more" in cli("average", tagger_run).err


def test_a_failed_average_deletes_only_its_own_files(cli, tagger_run):
    shutil.copytree(tagger_run, "damaged")
    Path("damaged/model/model.safetensors").write_bytes(b"cut")
    Path("mine/.git").mkdir(parents=True)
    assert "is damaged" in cli("average", tagger_run, "damaged", "--out", "mine").err
    assert [path.name for path in Path("mine").iterdir()] == [".git"]
    assert cli("average", tagger_run, "damaged").code == 1 and not list(Path("runs").iterdir())
