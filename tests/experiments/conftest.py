import json
from dataclasses import replace
from itertools import product

import pytest

from sparta.document import Sentence
from sparta.formats.writing import write_case
from tests import corpus_for_tests as corpus

_WHO = ["Workers", "Students", "Farmers", "Nurses", "Miners", "Teachers"]
_WHERE = ["Delhi", "Lima", "Recife", "Punjab"]
_DID = {"en": "marched", "es": "protested", "pr": "rallied"}


def _reports(lang):
    return [
        corpus.document(
            f"{who}/participant {_DID[lang]}/trigger in {where}/place on Monday . | "
            "The strike/trigger grew .",
            lang=lang,
        )
        for who, where in product(_WHO, _WHERE)
    ]


@pytest.fixture(scope="session")
def official(tmp_path_factory):
    """The organisers' layout. As there, subtasks 1 and 2 repeat the text of subtask 4."""
    root = tmp_path_factory.mktemp("official")
    for lang, count in (("en", 20), ("es", 6), ("pr", 6)):
        reports = _reports(lang)
        write_case(root / "subtask4-token" / f"{lang}-train.txt", reports[:count])
        bare = (tuple(Sentence(s.words) for s in d.sentences) for d in reports[-2:])
        write_case(root / f"{lang}-test.txt", [replace(reports[0], sentences=s) for s in bare])
    for name, write in (
        ("subtask1-document", corpus.write_articles),
        ("subtask2-sentence", corpus.write_sentences),
    ):
        (root / name).mkdir()
        write(root / name / "en-train.json", _reports("en"))
    return root


@pytest.fixture
def grid(tmp_path, tiny_encoder, files):
    """Writes an experiment file on top of a tiny model and its own train and dev files."""

    def write(text="", named=True):
        head = {"model": str(tiny_encoder), "recipe": "paper", "epochs": 1, "reorder": 0}
        if named:
            head |= {"train": str(files / "en-train.txt"), "dev": str(files / "en-dev.txt")}
        lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in head.items())
        (tmp_path / "grid.toml").write_text(lines + text, encoding="utf-8")
        return tmp_path / "grid.toml"

    return write
