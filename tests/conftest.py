import json
import os
import pickle
from concurrent.futures import Future
from dataclasses import dataclass

import pytest
from hypothesis import settings

from sparta.errors import InputError
from sparta.formats.writing import write_case
from tests import corpus_for_tests as corpus

# Tiny models gain nothing from threads, and test workers would fight over them.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["HF_HUB_OFFLINE"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command line in this process, in an empty working folder."""
    from sparta.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return corpus.build_encoder(tmp_path_factory.mktemp("xlm-roberta"))


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return corpus.build_encoder(tmp_path_factory.mktemp("bert"), "bert", "wordpiece")


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """Training and dev files of all three subtasks."""
    folder = tmp_path_factory.mktemp("files")
    write_case(folder / "en-train.txt", corpus.REPORTS)
    write_case(folder / "en-dev.txt", corpus.DEV_REPORTS)
    others = ["Shares fell in May. Fans liked the film.", "Rain fell overnight."]
    corpus.write_articles(folder / "articles.json")
    corpus.write_articles(folder / "articles-dev.json", corpus.DEV_REPORTS, others)
    corpus.write_sentences(folder / "sentences.json")
    corpus.write_sentences(folder / "sentences-dev.json", corpus.DEV_REPORTS, others)
    return folder


@pytest.fixture(scope="session")
def train_tiny(tiny_encoder, files, tmp_path_factory):
    """Fine-tune the tiny encoder until it knows the reports. Returns the run's folder."""
    import sparta

    def train(out=None, **changes):
        out = out or tmp_path_factory.mktemp("runs") / "run"
        usual = {
            "model": tiny_encoder,
            "recipe": "paper",
            "train": files / "en-train.txt",
            "dev": files / "en-dev.txt",
            "epochs": 25,
            "batch_size": 4,
            "learning_rate": 5e-3,
            "reorder": 1,
            "precision": "float32",
        }
        # Only documents with spans are reordered.
        if str(changes.get("train")).endswith(".json"):
            del usual["reorder"]
        sparta.finetune(out=out, **usual | changes)
        return out

    return train


@pytest.fixture(scope="session")
def tagger_run(train_tiny):
    return train_tiny()


@pytest.fixture(scope="session")
def joint_run(train_tiny, files):
    names = ("en-train.txt", "articles.json", "sentences.json")
    return train_tiny(train=[files / name for name in names], negatives_train="words")


@pytest.fixture(scope="session")
def classifier_run(train_tiny, files):
    return train_tiny(train=files / "articles.json", dev=files / "articles-dev.json")


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """Argos's folder of installed packages, which is kept out of the home folder."""
    home = tmp_path_factory.mktemp("argos-home")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
            patch.setenv(name, str(home / name))
        settings = pytest.importorskip("argostranslate.settings")
        (home / "packages").mkdir()
        patch.setattr(settings, "package_dirs", [home / "packages"])
        yield home / "packages"


class RunsHere(list):
    """The folders of an experiment's runs, and the workers that were given them."""

    workers: set


@pytest.fixture
def ran(monkeypatch):
    """An experiment's workers run in this process, which saves their start-up."""
    from sparta.experiments.running import carry_out
    from sparta.experiments.workers import Worker

    folders = RunsHere()
    folders.workers = set()

    def start(worker, run, _):
        folders.append(str(run.folder))
        folders.workers.add(worker)
        done = Future()
        try:
            done.set_result(carry_out(pickle.loads(pickle.dumps(run))))
        except InputError as problem:
            done.set_exception(problem)
        return done

    monkeypatch.setattr(Worker, "start", start)
    return folders
