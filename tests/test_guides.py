"""The commands in the README and the guides run as written, on a tiny encoder."""

import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from sparta.models.description import read_description
from sparta.training.recipes import RECIPES
from sparta.training.settings import FinetuneSettings, PretrainSettings, names_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return "".join(re.findall(rf"```(?:{language})\n(.*?)```", page.read_text("utf-8"), re.DOTALL))


def commands(page):
    lines = blocks(page, "sh|bash").replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("sparta ")]


@pytest.fixture
def checkout(cli, tiny_encoder):
    """A working folder in which the default encoder's name finds the tiny one."""
    shutil.copytree(ROOT / "data/sample", "data/sample")
    shutil.copytree(tiny_encoder, FinetuneSettings.model)


@pytest.mark.parametrize("name", ["README.md", "docs/shared-task.md"])
def test_a_guide_runs_as_written(cli, checkout, name):
    assert commands(ROOT / name)
    for command in commands(ROOT / name):
        if command[0] in ("finetune", "pretrain"):
            command += ["--max-steps", 2, "--batch-size", 4]
        done = cli(*command)
        assert done.code == 0, (command, done.err)
        # Two steps teach nothing, and the refusal of such a model has a test of its own.
        for model in Path().glob("runs/*/model/sparta.json"):
            replace(read_description(model.parent), predicts_only_o=False).save(model.parent)
    exec(blocks(ROOT / name, "python"), {})
    assert list(Path("submissions").glob("*/subtask4-es.zip"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_documented_option_and_link_exists(cli, page):
    for command in commands(page):
        words = command[: 2 if command[0] == "corpus" else 1]
        options = set(re.findall(r"--[a-z-]+", cli(*words, "--help").out))
        assert {word for word in command if word.startswith("--")} <= options, command
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_every_setting_and_recipe_is_documented():
    page = (ROOT / "docs/recipes.md").read_text("utf-8")
    names = (
        names_of(FinetuneSettings)
        + names_of(PretrainSettings)
        + [p.stem for p in RECIPES.glob("*.toml")]
    )
    assert [name for name in names if f"`{name}`" not in page] == []


def test_the_wheel_does_the_main_job_outside_the_checkout(tiny_encoder, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    script = f"""
import sys; sys.path.insert(0, "site")
import sparta
run = sparta.finetune(model={str(tiny_encoder)!r}, loss="dice", max_steps=2)
print(sparta.predict(lang="es", force=True)["zips"][0]["test"], sparta.report(run["run"]))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert Path(done.stdout.split()[0].decode()).is_relative_to(tmp_path.resolve() / "site")
    assert (tmp_path / "submissions/finetune-1/subtask4-es.zip").is_file()
