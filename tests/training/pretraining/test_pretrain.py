import json
import shutil

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForMaskedLM

import sparta
from sparta.training import loop
from tests.corpus_for_tests import build_encoder, write_articles


def weights_of(run):
    return load_file(run / "model/model.safetensors")


@pytest.mark.parametrize("kind", ["xlm-roberta", "mpnet"])
def test_the_loss_falls_and_every_epoch_opens(kind, quick, train_tiny, tmp_path):
    run, model = tmp_path / "run", build_encoder(tmp_path / "model", kind)
    result = sparta.pretrain(out=run, **quick | {"model": model, "dev_share": 0.3, "epochs": 3})
    rows = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    losses = {row["epoch"]: row["dev_loss"] for row in rows if "dev_loss" in row}
    assert result["dev_loss"] == min(losses.values()) < result["dev_loss_before"]
    best = run / "epochs" / str(min(losses, key=losses.get))
    assert (run / "model/model.safetensors").samefile(best / "model.safetensors")
    assert not (run / "pieces").exists()
    for epoch in losses:
        folder = run / "epochs" / str(epoch)
        _, report = AutoModelForMaskedLM.from_pretrained(folder, output_loading_info=True)
        assert not report["missing_keys"]
    assert (train_tiny(model=run / "epochs/1", epochs=1) / "model").is_dir()


def test_a_resumed_run_redoes_an_epoch_and_ends_the_same(quick, tmp_path, monkeypatch):
    quick |= {"epochs": 3, "precision": "bf16"}
    whole = sparta.pretrain(out=tmp_path / "whole", **quick)
    save_state = loop.save_state

    def killed_after_the_second_epoch(path, weights, best, position, log):
        if position.epoch == 2:
            raise KeyboardInterrupt
        save_state(path, weights, best, position, log)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "_WORK_PER_SAVE", 0)
        patch.setattr(loop, "save_state", killed_after_the_second_epoch)
        sparta.pretrain(out=tmp_path / "run", **quick)
    assert (tmp_path / "run/epochs/2").is_dir()
    resumed = sparta.pretrain(out=tmp_path / "run", resume=True)
    assert resumed | {"run": 0, "seconds": 0} == whole | {"run": 0, "seconds": 0}
    ours, theirs = weights_of(tmp_path / "run"), weights_of(tmp_path / "whole")
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)
    assert sparta.pretrain(out=tmp_path / "run", resume=True) == resumed


def test_with_no_corpus_it_takes_the_sample_and_shrinks_the_batch(cli, tiny_encoder, train_tiny):
    done = cli("pretrain", "--model", tiny_encoder, "--epochs", 1, "--max-length", 8, "--json")
    result = done.json
    assert result["sample"] and "bundled sample" in done.err
    assert f"shrinks from 1280 articles to {result['articles']}" in done.err
    assert f"{result['articles']} of them are cut to their first 8 pieces" in done.err
    assert "Next: sparta finetune --model runs/pretrain-1" in done.err
    tagger = train_tiny(model="runs/pretrain-1", epochs=1)
    assert not json.loads((tagger / "model/sparta.json").read_text())["trained_on_sample"]


def test_official_texts_come_before_the_sample(cli, tiny_encoder, tmp_path):
    (tmp_path / "data/subtask1-document").mkdir(parents=True)
    write_articles(tmp_path / "data/subtask1-document/en-train.json")
    done = cli("pretrain", "--model", tiny_encoder, "--epochs", 1, "--json")
    assert not done.json["sample"] and "subtask 1 training texts in data" in done.err


def test_mistakes_leave_no_run_behind(cli, tiny_encoder, news, tagger_run, tmp_path):
    shutil.copy(news, "faulty.jsonl")
    with (tmp_path / "faulty.jsonl").open("a") as file:
        file.write('{"text": "cut o')
    for corpus, model, more, message in [
        ("faulty.jsonl", tiny_encoder, [], "faulty.jsonl, line 15"),
        ("absent", tiny_encoder, [], "absent does not exist"),
        (news, tagger_run, [], "without a masked-LM head"),
        (news, tiny_encoder, ["--max-length", 600], "at most 512"),
    ]:
        done = cli("pretrain", "--corpus", corpus, "--model", model, *more)
        assert done.code == 1 and message in done.err
    assert not (tmp_path / "runs").exists()
