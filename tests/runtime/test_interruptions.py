"""No command loses work or mixes it up when it is raced, killed, stopped or out of room."""

import os
import re
import shlex
import shutil
import signal
import time
from pathlib import Path

import psutil
import pytest

import sparta
from sparta.events.gazetteer import open_gazetteer
from sparta.models.runs import read_run
from tests import corpus_for_tests as corpus
from tests.coding.coded import Coder, small_extraction
from tests.corpus.news_site import export_row, page, serving, story
from tests.runtime import child
from tests.trainers import weights_of
from tests.translation.tiny_translators import build_aligner, build_argos_package

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")

STATE, RECEIPT = "out/state.safetensors", "out/.work/*.receipt"
TRAINING = "--model in/encoder --batch-size 2 --epochs 25 --resume --out out"
# Each command, and a path that shows it to be in the middle of its work.
COMMANDS = {
    "finetune": (f"finetune --train in/en-train.txt {TRAINING}", STATE),
    "prefinetune": (f"prefinetune --train in/en-train.txt {TRAINING}", STATE),
    "pretrain": (f"pretrain --corpus in/articles.json {TRAINING}", STATE),
    "distil": (f"distil --teacher in/tagger --corpus in/articles.json {TRAINING}", STATE),
    "average": ("average in/tagger in/other --out out", "out/run.json"),
    "predict": ("predict --model in/tagger --test in/en-dev.txt --out out", "out/.*.partial"),
    "extract": ("extract in/news.jsonl --model in/tagger --lang en --format xlsx --out out", RECEIPT),  # noqa: E501
    "convert": ("convert in/en-dev.txt --to jsonl --out out/dev.jsonl", "out/.*.lock"),
    "evaluate": ("evaluate in/en-dev.txt --model in/tagger --out out", "out/.*.partial"),
    "review": ("review in/extraction --out out/tasks.json", "out/.*.partial"),
    "validate": ("validate in/coded.xlsx --out out", "out/.*.partial"),
    "report": ("report in/tagger --out out/page.html", "out/.*.partial"),
    "project": (
        "project in/marches.txt --lang es --translator in/es.argosmodel --aligner in/aligner "
        "--out out/es.txt",
        "out/.es.txt.partial",
    ),
    "experiment": ("experiment in/grid.toml --out out", "out/experiment.json"),
    "gdelt": ("corpus gdelt in/exports --workers 1 --out out", RECEIPT),
    "countlove": ("corpus countlove in/countlove.json --out out", RECEIPT),
    "polusa": ("corpus polusa in/polusa.csv --out out", RECEIPT),
    "fetch": ("corpus fetch in/urls.txt --allow 127.0.0.1 --delay 0 --workers 1 --shard-size 2 --out out", RECEIPT),  # noqa: E501
    "clean": ("corpus clean in/stories.jsonl --workers 1 --shard-size 2 --out out", RECEIPT),
    "filter": ("corpus filter in/articles.json --model in/classifier --shard-size 4 --out out", RECEIPT),  # noqa: E501
    "translate": (
        "corpus translate in/stories.jsonl --translator es=in/es.argosmodel "
        "--shard-size 2 --out out",
        RECEIPT,
    ),
    "stats": ("corpus stats in/stories.jsonl --out out", "out/.*.lock"),
}  # fmt: skip
# These are done in a moment, or have nothing to go on from.
STARTS_AGAIN = (
    "review",
    "validate",
    "average",
    "predict",
    "convert",
    "evaluate",
    "report",
    "stats",
)
# They hold times, or the folder's name.
VARYING = re.compile(r"run\.json|outcome\.json|results\.json|README\.md|.*\.(log|xlsx|sqlite)")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, files, tiny_encoder, tagger_run, classifier_run, train_tiny):
    folder = shutil.copytree(files, tmp_path_factory.mktemp("interruptions") / "in")
    for name, model in (
        ("encoder", tiny_encoder),
        ("tagger", tagger_run),
        ("classifier", classifier_run),
    ):
        shutil.copytree(model, folder / name)
    train_tiny(folder / "other", epochs=2)
    sparta.review(small_extraction(folder / "extraction"), out=folder / "coded.xlsx")
    Coder(folder / "coded.xlsx").say("a", "no").save()
    build_aligner(folder / "aligner")
    build_argos_package(folder, "es").rename(folder / "es.argosmodel")
    marches = ["Many workers/participant marched/trigger in Lima/place", "A strike/trigger"]
    sparta.write_case(folder / "marches.txt", map(corpus.document, marches))
    corpus.write_rows(folder / "news.jsonl", [{"text": f"Nurses marched {n}."} for n in range(600)])
    stories = [{"text": story(n % 4, 3), "lang": "en"} for n in range(6)]
    corpus.write_rows(folder / "stories.jsonl", stories)
    (folder / "exports").mkdir()
    for n in range(100):
        (folder / f"exports/{n:03}.export.CSV").write_text(export_row(f"http://127.0.0.1/{n % 98}"))
    listed = [{"url": f"http://127.0.0.1/{n}", "events": [], "test_set": False} for n in range(50)]
    corpus.write_rows(folder / "countlove.json", [{"articles": listed}])
    (folder / "polusa.csv").write_text("id,body\n" + "".join(f"{n},Text\n" for n in range(2100)))
    (folder / "grid.toml").write_text('model = "encoder"\ntrain = "en-train.txt"\nepochs = 1')
    with serving() as site:
        site.routes |= {f"/{n}": page(story(n)) for n in range(4)}
        (folder / "urls.txt").write_text("".join(f"{site.url}/{n}\n" for n in range(4)))
        yield folder


@pytest.fixture(autouse=True)
def working_folder(cli, inputs, installed, ran):
    shutil.copytree(inputs, "in")


def paused(words, once):
    process = child.start(words, signal.SIGSTOP, once)
    deadline = time.monotonic() + 120
    while psutil.Process(process.pid).status() != psutil.STATUS_STOPPED:
        assert process.is_alive() and time.monotonic() < deadline, Path("child.err").read_text()
        time.sleep(0.005)
    Path("signalled").rmdir()
    return process


def kill(process):
    helpers = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.join()
    for helper in helpers:
        if helper.is_running():
            helper.kill()


def contents(folder="out"):
    found = {}
    for path in filter(Path.is_file, Path(folder).rglob("*")):
        if not VARYING.fullmatch(path.name):
            found[path.relative_to(folder)] = path.read_bytes()
    return found


def unbroken(cli, words):
    assert cli(*words).code == 0
    expected = contents()
    shutil.rmtree("out")
    assert expected and not [path for path in expected if re.search(r"(^|/)\.", path.as_posix())]
    return expected


@pytest.mark.parametrize("name", COMMANDS)
def test_a_rival_is_refused_and_a_kill_or_ctrl_c_loses_nothing(cli, name):
    line, once = COMMANDS[name]
    expected = unbroken(cli, words := line.split())

    first = paused(words, once)
    before, rival = contents(), cli(*words)
    assert rival.code == 1 and "Another command is writing" in rival.err
    assert contents() == before
    kill(first)
    assert cli(*words).code == 0
    assert contents() == expected

    shutil.rmtree("out")
    stopped = child.start(words, signal.SIGINT, once)
    stopped.join()
    assert stopped.exitcode == 130 and "Traceback" not in Path("child.err").read_text()
    if name not in STARTS_AGAIN:
        words = shlex.split(Path("child.err").read_text().partition("To go on, run: sparta")[2])
    if once == STATE:
        assert read_run("out").record.status == "stopped"
    assert cli(*words).code == 0
    assert contents() == expected


@pytest.mark.parametrize("name", ["finetune", "pretrain", "average", "extract", "polusa"])
def test_a_full_disk_names_the_file_and_results_follow_the_umask(name):
    words = COMMANDS[name][0].split()
    open_gazetteer()  # Its index is in the cache, and not among the results.
    for largest_file, code in ((20_000, 1), (None, 0)):
        process = child.start(words, largest_file=largest_file)
        process.join()
        last_line = Path("child.err").read_text().splitlines()[-1]
        assert process.exitcode == code, last_line
        assert not code or last_line.startswith("Error: There is no room to write out/")
    modes = {path.stat().st_mode & 0o777 for path in Path("out").rglob("*") if path.is_file()}
    assert modes == {0o640}


def cut_short(path):
    Path(path).write_bytes(Path(path).read_bytes()[: Path(path).stat().st_size // 2])


@pytest.mark.parametrize(
    ("name", "damaged"),
    [
        ("finetune", "out/metrics.jsonl"),
        ("pretrain", "out/pieces/00000000.pieces"),
        ("pretrain", "out/pieces/00000000.index"),
        ("extract", "out/.work/00000000.jsonl"),
        ("extract", "out/.work/00000000.receipt"),
        ("clean", "out/articles-0000000.jsonl"),
        ("translate", "out/articles-0000000.jsonl"),
    ],
)
@pytest.mark.parametrize("damage", [cut_short, os.remove])
def test_what_is_damaged_before_a_resume_is_rebuilt(cli, name, damaged, damage):
    line, once = COMMANDS[name]
    expected = unbroken(cli, line.split())
    kill(paused(line.split(), once))
    damage(damaged)
    assert cli(*line.split()).code == 0
    assert contents() == expected


@pytest.mark.parametrize(
    ("name", "model"),
    [("finetune", "encoder"), ("pretrain", "encoder"), ("extract", "tagger/model")],
)
def test_a_model_that_is_replaced_before_a_resume_is_refused_by_name(cli, name, model):
    line, once = COMMANDS[name]
    kill(paused(line.split(), once))
    weights = Path("in", model, "model.safetensors")
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    outcome = cli(*line.split())
    assert outcome.code == 1 and model.partition("/")[0] in outcome.err.splitlines()[-1]


@pytest.mark.parametrize(
    ("name", "path"), [("extract", "in/news.jsonl"), ("clean", "in/stories.jsonl")]
)
def test_input_that_shrinks_meanwhile_is_a_failure_that_leaves_no_wrong_part(cli, name, path):
    line, once = COMMANDS[name]
    expected, whole = unbroken(cli, line.split()), Path(path).read_bytes()
    process = paused(line.split(), once)
    Path(path).write_bytes(b"".join(whole.splitlines(True)[:-1]))
    os.kill(process.pid, signal.SIGCONT)
    process.join()
    assert process.exitcode == 1 and f"{path} changed" in Path("child.err").read_text()
    Path(path).write_bytes(whole)
    assert cli(*line.split()).code == 0 and contents() == expected


def test_a_folder_is_claimed_before_the_model_loads(cli):
    words = COMMANDS["finetune"][0].replace(" --resume", "").split()
    slow = paused(words, "out/.lock-*")
    assert "Another command is writing out" in cli(*words, "--seed", 2).err
    os.kill(slow.pid, signal.SIGCONT)
    slow.join()
    assert slow.exitcode == 0 and read_run("out").record.settings["seed"] == 1


def test_resume_takes_the_newest_run_that_nobody_holds(cli):
    words = COMMANDS["finetune"][0].replace(" --resume --out out", "").split()
    kill(paused(words, "runs/finetune-1/state.safetensors"))
    live = paused(words, "runs/finetune-2/state.safetensors")
    assert cli("finetune", "--resume", "--json").json["run"] == "runs/finetune-1"
    assert "Another command is training runs/finetune-2" in cli("finetune", "--resume").err
    os.kill(live.pid, signal.SIGCONT)
    live.join()
    first, second = (weights_of(Path(f"runs/finetune-{n}")) for n in (1, 2))
    assert all(first[name].equal(second[name]) for name in first)


def test_a_cut_tokenizer_is_named(cli):
    cut_short("in/encoder/tokenizer.json")
    outcome = cli(*COMMANDS["finetune"][0].split())
    assert "encoder/tokenizer.json is damaged" in outcome.err and not Path("out").exists()
