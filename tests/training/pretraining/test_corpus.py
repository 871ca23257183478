import gzip
import json
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparta import Document
from sparta.errors import InputError
from sparta.models.checkpoint import open_checkpoint
from sparta.models.runs import Run
from sparta.training.pretraining import store as storing
from sparta.training.pretraining.holdout import Split, hold_out
from sparta.training.pretraining.masking import Masking
from sparta.training.pretraining.texts import articles_in, family_of, survey
from sparta.training.processes import Processes
from sparta.training.settings import PretrainSettings
from tests.corpus_for_tests import write_rows

TEXTS = ["Farmers marched in São Paulo.", "Shares fell in May."]
ROWS = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in TEXTS)


@pytest.fixture(scope="module")
def checkpoint(tiny_encoder):
    return open_checkpoint(tiny_encoder)


@pytest.fixture(scope="module")
def stored(checkpoint, tmp_path_factory):
    def store(articles, dev=(), max_length=64):
        rows = [{"lang": "en"} | (a if isinstance(a, dict) else {"text": a}) for a in articles]
        folder, files = tmp_path_factory.mktemp("run"), {}
        for role in ("train", "dev"):
            own = [row for index, row in enumerate(rows) if (index in dev) == (role == "dev")]
            files[role] = [write_rows(folder / f"{role}.jsonl", own)]
        record = SimpleNamespace(articles=len(rows), encoding="utf-8")
        return storing.tokenise(
            Run(folder, record), files, checkpoint.tokenizer, max_length, Processes()
        )

    return store


@pytest.mark.parametrize(
    ("files", "given_path", "encoding"),
    [
        ({"a.json": ROWS.encode()}, "a.json", "utf-8"),
        ({"a.txt": ROWS.replace("\n", "\r\n\r\n").encode("utf-8-sig")}, "a.txt", "utf-8"),
        ({"a.jsonl": ROWS.encode("latin-1")}, "a.jsonl", "latin-1"),
        ({"a.jsonl.gz": gzip.compress(ROWS.encode())}, ".", "utf-8"),
        ({"a.txt": "\n\n".join(TEXTS).encode("utf-16")}, "a.txt", "utf-16"),
        (
            {"a.txt": TEXTS[0].replace(" ", "\n").encode(), "b.TXT": TEXTS[1].encode(), "c": b"\0"},
            ".",
            "utf-8",
        ),
    ],
)
def test_every_kind_of_corpus_gives_the_same_articles(files, given_path, encoding, tmp_path):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    articles = articles_in([tmp_path / given_path], encoding)
    assert [" ".join(article.text.split()) for article in articles] == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", ROWS.encode("latin-1"), "a.jsonl is not utf-8.*--encoding"),
        ("a.jsonl", ROWS.encode() + b'{"body": "x"}', 'line 3: no "text"'),
        ("a.json", b'[{"text": "x"},', "not valid JSON"),
        ("a.txt", b"SAMPLE_START\tO\nFarmers\tO\n", "sparta finetune"),
        ("a.csv", b"id,x\n1,x\n", "no text column"),
        ("a.txt", b"Rain fell.\nRAIN  fell\n", "only one distinct article"),
        ("a.txt", b" \n", "no text"),
    ],
)
def test_faulty_corpora_are_refused(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        survey([tmp_path / name], "utf-8", 2)


def test_articles_are_the_tokenizers_own_first_window(stored, checkpoint, monkeypatch):
    monkeypatch.setattr(storing, "PART_ARTICLES", 2)
    texts = ["Farmers marched\nin Lima.", "", "marched " * 62, "marched " * 63, "x" * 100_000]
    store, backend = stored(texts), checkpoint.tokenizer.backend
    for index in (0, 2, 3, 4):
        ids = backend.encode(texts[index]).ids
        assert store[index].tolist() == [*ids[:-1][:63], ids[-1]]
    assert store.entries["is_cut"].tolist() == [False, False, False, True, True]
    assert store.entries["length"][1] == 0


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from(["<mask>", "</s>", "<s>", "<pad>", " ", "\u200b", "a"]), min_size=1)
)
def test_control_tokens_in_text_stay_text(stored, checkpoint, parts):
    pieces = stored(["a" + "".join(parts)])[0]
    assert checkpoint.tokenizer.controls.isdisjoint(pieces[1:-1].tolist())


@pytest.mark.parametrize("seed", range(4))
def test_translations_and_copies_of_held_out_articles_never_train(stored, seed):
    articles = []
    for number in range(10):
        text = f"Farmers marched on day {number}. Police came."
        origin = family_of(Document(text=text, lang="en"))
        translation = {"text": f"Marcharon el {number}.", "lang": "es", "origin": origin}
        articles += [translation, text, text, f"Police came. Farmers marched on day {number}."]
    split = hold_out(
        stored([*articles, " "]).entries, PretrainSettings(split_seed=seed, dev_share=0.2)
    )
    assert (len(split.train), len(split.dev)) == (32, 6)
    assert set(split.train // 4).isdisjoint(split.dev // 4)
    assert list(split.left_out.values()) == [1, 2]

    named = hold_out(stored([*articles, articles[4 * seed]], dev=[40]).entries, PretrainSettings())
    assert named.dev.tolist() == [40]
    assert set(named.train // 4) == set(range(10)) - {seed}


def test_each_epoch_reshuffles_and_masks_afresh(stored, checkpoint):
    store = stored(["marched " * 400] * 50, max_length=512)
    model, split = SimpleNamespace(checkpoint=checkpoint), Split(np.arange(50), np.arange(0), {})
    task = Masking(model, store, split, PretrainSettings(batch_size=16), None)
    first, second = ([e for step in task.steps(epoch) for e in step] for epoch in (0, 1))
    assert [len(step) for step in task.steps(0)] == [16, 16, 16, 2]
    assert [e.article for e in first] != [e.article for e in second]
    assert sorted(e.article for e in first) == list(range(50))
    one, other = (task.masked(min(examples)) for examples in (first, second))
    assert one.positions.tolist() != other.positions.tolist()

    windows = [task.masked(example) for example in first]
    read = np.concatenate([w.pieces[w.positions] for w in windows])
    word = store[0][1]
    assert len(read) == task.count(first) == 50 * 60
    assert all((w.targets == word).all() for w in windows)
    assert np.mean(read == checkpoint.tokenizer.mask) == pytest.approx(0.8, abs=0.03)
    assert np.mean(read == word) == pytest.approx(0.1, abs=0.02)
    assert checkpoint.tokenizer.controls & set(read.tolist()) == {checkpoint.tokenizer.mask}
