"""The commands in the README and the guides run as written, on tiny models and a local site."""

import hashlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import sparta
from sparta.training.recipes import RECIPES, resolve
from sparta.training.settings import FinetuneSettings
from sparta.translation.alignment import MBERT
from sparta.translation.translators import MBART
from tests import corpus_for_tests as corpus
from tests.coding.coded import ALL_RIGHT, Coder
from tests.corpus.news_site import export_row, page, serving, story
from tests.translation import tiny_translators as tiny

ROOT = Path(__file__).parents[1]
GUIDES = [ROOT / "README.md", *sorted(ROOT.glob("docs/guides/*.md"))]
PAGES = [*ROOT.glob("[A-Z]*.md"), ROOT / "data/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
SHORT = "--max-steps 2 --batch-size 4"
# Two steps teach nothing. With these settings an untaught tagger still marks some spans.
ADDED = {
    "pretrain": f"{SHORT} --epochs 1",
    "prefinetune": SHORT,
    "finetune": f"{SHORT} --set decoding=path --set prior_bias=false",
    "experiment dice.toml": "--set max_steps=2",
    "corpus fetch": "--allow 127.0.0.1 --delay 0 --retries 0 --workers 1",
    "corpus gdelt": "--base-url {site} --workers 1",
    "corpus clean": "--workers 1",
    "corpus filter corpus/clean": "--threshold 0.01",
}


def blocks(path, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", path.read_text("utf-8"), re.DOTALL))


def lines_of(path):
    lines = blocks(path, "sh").replace("\\\n", " ").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("make ")]


def corpus_sources(site, installed):
    site.routes |= {f"/{n}": page(story(n)) for n in range(16)}
    listed = [
        {"url": f"{site.url}/{n}", "events": [{}] * (n % 2), "test_set": n < 4} for n in range(12)
    ]
    corpus.write_rows(Path("data.json"), [{"articles": listed}])
    export, name = io.BytesIO(), "20191024143000.export.CSV"
    with zipfile.ZipFile(export, "w") as archive:
        archive.writestr(name, "".join(export_row(f"{site.url}/{n}") for n in range(12, 17)))
    body = site.routes[f"/{name}.zip"] = export.getvalue()
    listing = f"{len(body)} {hashlib.md5(body).hexdigest()} {site.url}/{name}.zip\n"
    site.routes |= {"/masterfilelist.txt": listing, "/masterfilelist-translation.txt": listing}
    Path("downloads/polusa").mkdir(parents=True)
    Path("downloads/polusa/2019.csv").write_text(f"id,body\n1,{story(20)}\n2,{story(21)}\n")
    sparta.write_case("en-test.txt", corpus.DEV_REPORTS)
    install_argos(installed, "es", "pb", "hi")


def labelled_english(site, installed):
    marked = ["workers/participant marched/trigger", "the police/participant marched/trigger"]
    english = [corpus.document(f"{marked[n % 2]} in Lima/place {n}") for n in range(10)]
    sparta.write_case("es-train.txt", [corpus.document("una huelga/trigger")])
    spanish = [" ".join(tiny.dictionary("es").get(w, w) for w in d.words) for d in english]
    # The one sentence that the tiny mBART can translate.
    sparta.write_case("en-train.txt", [*english, corpus.document(marked[0])])
    Path("spanish.txt").write_text("\n".join([*spanish, "obreros marcharon"]), "utf-8")
    tiny.build_aligner(MBERT)
    tiny.build_mbart(MBART)
    install_argos(installed, "es", "pb")


def spanish_names(site, installed):
    lines = (f"María B-PER\nvive O\nen O\nMálaga B-LOC\n{n} O\n" for n in range(10))
    Path("esp.train").write_text("\n".join(lines), "latin-1")


def install_argos(installed, *languages):
    for language in languages:
        shutil.unpack_archive(tiny.build_argos_package("packages", language), installed, "zip")


def familiar_news(site, installed):
    """The tiny model finds events only in what it has learnt by heart."""
    for n, report in enumerate(corpus.REPORTS[:3]):
        Path(f"data/sample/articles/{n}.txt").write_text(" ".join(report.words), "utf-8")


def fill_in(workbooks):
    for coder in map(Coder, workbooks):
        for id in coder.rows:
            coder.say(id, "no") if "library" in id else coder.say(id, "yes", *[ALL_RIGHT] * 9)
        coder.save()


OWN_FILES = {
    "corpus": corpus_sources,
    "translation": labelled_english,
    "pretraining": spanish_names,
    "review": familiar_news,
}


@pytest.fixture
def site():
    with serving() as site:
        yield site


@pytest.fixture
def checkout(cli, tiny_encoder, tagger_run, installed):
    """A working folder in which the recipes' encoder names find the tiny one."""
    shutil.copytree(ROOT / "data/sample", "data/sample")
    for recipe in ("default", "demo", "filter"):
        shutil.copytree(tiny_encoder, resolve(FinetuneSettings, recipe, {}).model)
    shutil.copytree(tagger_run, "runs/demo")
    before = set(installed.iterdir())
    yield
    for package in set(installed.iterdir()) - before:
        shutil.rmtree(package)


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guide_runs_as_written(cli, checkout, site, installed, guide, request):
    if guide.stem in OWN_FILES:
        OWN_FILES[guide.stem](site, installed)
    if guide.stem == "review":  # It needs the document head that the real demo model has.
        shutil.copytree(request.getfixturevalue("joint_run"), "runs/demo", dirs_exist_ok=True)
    Path("dice.toml").write_text(blocks(guide, "toml"))
    assert lines_of(guide)
    for line in lines_of(guide):
        for command, options in ADDED.items():
            if re.search(rf"sparta {command}\b", line):
                added = re.split(" (?=--)", options.format(site=site.url))
                is_stated = " --batch-size " in line
                line += "".join(f" {o}" for o in added if not (is_stated and "--batch-size" in o))
        if line.startswith("sparta validate"):
            fill_in(re.findall(r"\S+\.xlsx", line))
        if line.startswith("sparta "):
            done = cli(*shlex.split(line)[1:])
            assert done.code == 0, (line, done.err)
        else:
            in_a_shell(line.replace(" -m sparta ", " --main_process_port 0 -m sparta "))
    exec(blocks(guide, "python"), names := {})
    if guide.stem == "extracting":
        assert (names["counts"]["articles"], names["counts"]["skipped"]) == (4, 0)
        assert Path("workbook/mentions.xlsx").is_file() and Path("runs/demo/report.html").is_file()
    if guide.stem in ("README", "shared-task", "experiments"):
        assert list(Path("submissions").glob("*/subtask4-es.zip"))


def in_a_shell(line):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(line, shell=True, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, (line, done.stderr)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_every_documented_option_and_link_exists(cli, path):
    for line in (line for line in lines_of(path) if line.startswith("sparta ")):
        command = shlex.split(line, comments=True)[1:]
        words = command[: 2 if command[0] == "corpus" else 1]
        options = set(re.findall(r"--[a-z-]+", cli(*words, "--help").out))
        assert {word for word in command if word.startswith("--")} <= options, command
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", path.read_text("utf-8")):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles], anchor


def test_the_settings_page_is_current_and_every_recipe_is_listed():
    script = [sys.executable, "-X", "utf8", ROOT / "docs/generate_settings.py"]
    written = subprocess.check_output(script, encoding="utf-8")
    assert (ROOT / "docs/settings.md").read_text("utf-8") == written, "run `make docs`"
    listed = (ROOT / "docs/recipes.md").read_text("utf-8")
    assert [path.stem for path in RECIPES.glob("*.toml") if f"`{path.stem}`" not in listed] == []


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
