"""Every option and setting changes what its command does, or is refused by name."""

import os
import re
import shutil
import time
from itertools import count, pairwise
from pathlib import Path

import loky
import pytest
import typer

import sparta
from sparta.cli import app
from sparta.training.settings import FinetuneSettings, PretrainSettings, names_of
from tests import corpus_for_tests as corpus
from tests.cli.walk import CALLS, IDLE, SETTINGS
from tests.coding.coded import Coder, small_extraction
from tests.corpus.news_site import page, serving, story
from tests.translation.tiny_translators import build_aligner, build_argos_package

# These repeat what a command was told, which proves no effect.
ECHOES = re.compile(
    r"run\.json|README\.md|stage\.json|extraction\.json|.*\.sources\.json|results\..*"
)


def commands(group=None, words=()):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*words, name))
        else:
            yield " ".join((*words, name)), command


OPTIONS = [
    (name, option)
    for name, command in commands()
    for option in command.params
    if option.param_type_name == "option"
]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, tiny_encoder, tiny_bert, files, train_tiny, request):
    folder = shutil.copytree(files, tmp_path_factory.mktemp("options") / "in")
    models = {"encoder": tiny_encoder, "bert": tiny_bert}
    models |= {n: request.getfixturevalue(f"{n}_run") for n in ("tagger", "joint", "classifier")}
    for name, model in models.items():
        shutil.copytree(model, folder / name)
    (folder / "encoder/sentence_bert_config.json").write_text('{"max_seq_length": 12}')
    train_tiny(folder / "only-o", epochs=1, prior_bias=True, learning_rate=1e-9)
    train_tiny(folder / "untrained", epochs=1, learning_rate=1e-9)
    again = {"model": folder / "encoder", "epochs": 1}
    sparta.finetune(train=files / "en-train.txt", out=folder / "finished-finetune", **again)
    sparta.prefinetune(train=files / "en-train.txt", out=folder / "finished-prefinetune", **again)
    sparta.pretrain(files / "articles.json", out=folder / "finished-pretrain", **again)
    sparta.distil(folder / "tagger", out=folder / "finished-distil", batch_size=4, **again)

    accented = [corpus.document(f"Año {n} Workers/participant marched/trigger") for n in range(9)]
    sparta.write_case(folder / "latin-as-utf-8.txt", accented)
    gold = (folder / "latin-as-utf-8.txt").read_text("utf-8")
    marches = ["Many workers/participant marched/trigger in Lima/place", "A strike/trigger"] * 2
    marches += ["the police/target against/target+ the/target+ students/target+"]
    sparta.write_case(folder / "marches.txt", map(corpus.document, marches))
    translations = ["Many obreros marcharon en Lima", "A huelga"] * 2
    texts = {
        "guess.txt": gold.replace("B-trigger", "O", 4).replace("B-participant", "O", 2),
        "marchas.txt": "\n".join([*translations, "1 2 3 4 5 6 7 8 9 " * 9]),
        "steep.toml": "learning_rate = 0.1",
        "dice-smooth.toml": "dice_smooth = 2.0",
        "grid.toml": "epochs = 1\nmax_steps = 3",
        "phrases.txt": "workers\nthe",
        "polusa.csv": "id,url,headline,lead,body\n1,http://127.0.0.1/a,Año,Lead,Body\n",
        "countlove.json": '{"articles": [{"url": "http://127.0.0.1/a", "events": [], "test_set": false}]}',  # noqa: E501
        "news.jsonl": '{"text": "Año. Nurses marched, dijo el Excmo. Lima.", "title": "A strike"}\n'
        '{"text": "Workers protested in Delhi.", "title": "A rally", "printed": "2024-05-07", '
        '"seen": "03/04/2024"}\n',
        "towns.txt": "1\tDelhi\tDelhi\t\t1\t2\tP\tPPL\tIN\t\t07\t\t\t\t9000\t\t\t\t\n"
        "2\tDelhi\tDelhi\t\t3\t4\tP\tPPL\tUS\t\tNY\t\t\t\t8000\t\t\t\t\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8")
    (folder / "latin.txt").write_text(gold, "latin-1")
    (folder / "latin-lines.txt").write_text("Año uno\nAño dos\nAño tres\n", "latin-1")
    corpus.write_rows(
        folder / "stories.jsonl", [{"text": story(n), "lang": "en"} for n in range(3)]
    )
    corpus.write_articles(folder / "other-test.json", [], corpus.OTHER_NEWS[:2])
    for lang, reports in (("en", corpus.REPORTS), ("es", corpus.DEV_REPORTS)):
        for role in ("train", "test"):
            sparta.write_case(folder / f"official/{lang}-{role}.txt", reports)
            corpus.write_articles(folder / f"official/{lang}-{role}.json", reports)
    sparta.review(small_extraction(folder / "moved"), out=folder / "coded.xlsx")
    (folder / "moved").rename(folder / "extraction")
    Coder(folder / "coded.xlsx").say("a", "yes", {"decision": "keep", "place": "Cusco"}).save()
    Coder(folder / "coded.xlsx").say("a", "no").save(folder / "final.xlsx")
    build_aligner(folder / "aligner")
    for lang in ("es", "pb"):
        build_argos_package(tmp_path_factory.mktemp(lang), lang).rename(
            folder / f"{lang}.argosmodel"
        )
    return folder


@pytest.fixture
def sites():
    """Two hosts: pages that take a while, one that is busy at first, and GDELT's lists."""
    with serving() as first, serving("127.0.0.2") as second:

        def slow():
            time.sleep(0.2)
            return page(story(1))

        for site in (first, second):
            site.routes |= {"/robots.txt": "User-agent: unwelcome\nDisallow: /", "/slow": slow}
        first.routes["/quick"] = page(story(2))
        first.routes["/busy"] = lambda: (
            (503, {"Retry-After": "0.01"}, "") if len(first.times("/busy")) == 1 else page(story(3))
        )
        listing = "".join(f"1 0 /201910{day}000000.export.CSV.zip\n" for day in (24, 25))
        for name in ("masterfilelist.txt", "masterfilelist-translation.txt"):
            first.routes[f"/{name}"] = first.routes[f"/mirror/{name}"] = listing
        yield first, second


def merged(*lines):
    """The words of a call. Each line replaces the options that it names."""
    options = {}
    for line in lines:
        for name, *values in (part.split() for part in re.split(r" (?=--)", f"_ {line}")):
            options[name] = options.get(name, []) + values if name == "_" else values
    words = options.pop("_")
    for name, values in options.items():
        words += [word for value in values if value != "-" for word in (name, value)]
        words += [] if values else [name]
    return words


@pytest.fixture
def call(cli, inputs, sites, installed, ran, tmp_path, monkeypatch):
    """Run a command in a new folder. Gives its outcome, and all else that can be seen of it."""
    numbers, pools, workers = count(), set(), ran.workers
    make_pool = loky.get_reusable_executor
    monkeypatch.setattr(
        loky, "get_reusable_executor", lambda n, **rest: pools.add(n) or make_pool(1, **rest)
    )

    def run(command, *lines):
        (folder := tmp_path / str(next(numbers))).mkdir()
        os.chdir(folder)
        Path("in").symlink_to(inputs)
        shutil.copytree(inputs / "tagger", "tagger")
        Path("taken").mkdir()
        for name in ("out.txt", "subtask4-en.zip"):
            Path("taken", name).write_text("Mine.")
        first, second = sites
        urls = [
            f"{first.url}/slow",
            f"{second.url}/slow",
            f"{first.url}/quick",
            f"{first.url}/busy",
        ]
        Path("urls.txt").write_text("\n".join(urls))
        for seen in (pools, workers, first.requests, second.requests):
            seen.clear()
        words = merged(*(line.format(command=command).replace("SITE", first.url) for line in lines))
        outcome = cli(*command.split(), *words)
        slow = sorted(first.times("/slow") + second.times("/slow"))
        moments = [moment for _, moment in first.requests]
        return outcome, {
            "out": re.sub(
                r'"(seconds|seed|resamples|rule|keep_all|aligner)": [^,]*,', "", outcome.out
            ),
            "files": {
                path.as_posix(): path.read_bytes()
                for path in Path().rglob("*")
                if path.is_file() and not ECHOES.fullmatch(path.name)
            },
            "asked": sorted(path for path, _ in first.requests + second.requests),
            "pace": (
                len(slow) == 2 and slow[1] - slow[0] < 0.19,
                all(after - before > 0.45 for before, after in pairwise(moments)),
            ),
            "processes": (sorted(pools), len(workers)),
        }

    return run


@pytest.mark.parametrize("command", dict(commands()))
def test_every_option_has_an_effect(call, command):
    usual, changes = CALLS[command]
    names = [option.opts[0] for name, option in OPTIONS if name == command]
    assert sorted(names) == sorted([*changes, "--json"])
    before, idle = {}, []
    for name, change in changes.items():
        if change is None:
            continue
        shared, change = change if isinstance(change, tuple) else ("", change)
        if shared not in before:
            before[shared] = call(command, usual, shared, "--json")
        outcome, seen = call(command, usual, shared, change, "--json")
        # An option may be what makes a call work, or be the cause that a refusal names.
        is_named = outcome.code and name.strip("-")[:8] in outcome.out + outcome.err
        assert not (outcome.code and before[shared][0].code) or is_named, (name, outcome.err)
        idle += [name] * (seen == before[shared][1] and not is_named)
    assert not idle
    assert (
        not call(command, usual)[0].out.startswith("{") and call(command, usual, "--json")[0].json
    )


@pytest.mark.parametrize(("command", "change", "name"), IDLE)
def test_an_option_with_nothing_to_do_is_refused(call, command, change, name):
    outcome, _ = call(command, CALLS[command][0], change)
    assert outcome.code == 1 and name in outcome.err.splitlines()[-1]


def test_no_option_is_given_twice_for_the_last_to_win(cli):
    for command, option in OPTIONS:
        if not (option.multiple or option.is_flag):
            outcome = cli(*command.split(), option.opts[0], "1", f"{option.opts[0]}=2")
            assert f"{option.opts[0]} 1 and {option.opts[0]} 2 were both given" in outcome.err


SPANS, ARTICLES, SENTENCES = "in/en-train.txt", "in/articles.json", "in/sentences.json"
KINDS_OF_RUN = {
    "tagger": {"train": SPANS, "model": "in/tagger"},
    "dice": {"train": SPANS, "loss": "dice"},
    "joint": {"train": [SPANS, ARTICLES, SENTENCES], "span_share": 0.7},
    "multitask": {"train": [SPANS, ARTICLES], "architecture": "multitask", "gru_size": 4},
    "documents": {"train": ARTICLES},
    "sentences": {"train": SENTENCES},
    "pretrain": {"corpus": ARTICLES},
}


@pytest.mark.parametrize("kind", KINDS_OF_RUN)
def test_every_setting_has_an_effect_or_is_refused(inputs, tmp_path, monkeypatch, kind):
    assert set(SETTINGS) == {*names_of(FinetuneSettings), *names_of(PretrainSettings)}
    monkeypatch.chdir(tmp_path)
    Path("in").symlink_to(inputs)
    Path("plain.toml").write_text("epochs = 1\nbatch_size = 4\nlearning_rate = 0.01")
    usual = {"model": "in/encoder", "precision": "float32"} | KINDS_OF_RUN[kind]
    usual |= {} if kind == "pretrain" else {"reorder": 0}

    def files_of(**settings):
        command = sparta.pretrain if kind == "pretrain" else sparta.finetune
        run = Path(command(recipe="plain.toml", **settings)["run"])
        paths = (path for path in run.rglob("*") if not ECHOES.fullmatch(path.name))
        return {path.relative_to(run): path.is_file() and path.read_bytes() for path in paths}

    before, idle = files_of(**usual), []
    for name, value in SETTINGS.items():
        if usual.get(name) == value:
            continue
        try:
            idle += [name] * (files_of(**usual | {name: value}) == before)
        except sparta.InputError as refusal:
            assert name in str(refusal), refusal
    # Asking for what holds anyway is granted, and so is switching off what is not there.
    holds = {"multitask": "context", "sentences": "subtasks"}.get(kind)
    assert [name for name in idle if SETTINGS[name] is not False and name != holds] == []
    assert kind != "joint" or idle == ["keep_heads"]
    assert kind != "tagger" or "keep_heads" not in idle
