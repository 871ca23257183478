import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import sparta
from sparta.models.runs import read_run
from tests.corpus_for_tests import build_encoder


def test_ddp_and_fsdp_match_one_process_and_resume(quick, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # An odd width gives unequal slices. The last step of 13 articles leaves one process idle.
    model = build_encoder(tmp_path / "model", intermediate_size=63)
    padded = build_encoder(tmp_path / "padded", "mpnet")
    options = quick | {"model": model, "dropout": 0.0, "piece_budget": 150, "epsilon": 1e-3}
    config = subprocess.check_output([sys.executable, "-m", "sparta.launch", "fsdp"], text=True)
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--config_file", config.strip()]
    launch += ["--num_processes", "2", "--main_process_port", "0"]
    launch += [Path(__file__).with_name("launched.py"), json.dumps(options, default=str), padded]
    on_cpu = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(launch, env=on_cpu, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr

    sparta.pretrain(out="one", **options)
    sparta.pretrain(out="one-padded", **options | {"model": padded})
    assert not read_run("stopped").is_finished
    sparta.pretrain(out="stopped", resume=True)
    for run, like, tolerance in [
        ("ddp", "one", 1e-5),
        ("fsdp", "one", 1e-5),
        ("fsdp-padded", "one-padded", 1e-5),
        ("fsdp-bf16", "one", 1e-2),
        ("resumed", "fsdp", 0),
        ("stopped", "one", 1e-5),
    ]:
        ours, theirs = (load_file(f"{name}/epochs/2/model.safetensors") for name in (run, like))
        torch.testing.assert_close(ours, theirs, rtol=0, atol=tolerance)
        for key in ("dev_loss", "dev_loss_before"):
            expected = read_run(like).result[key]
            assert read_run(run).result[key] == pytest.approx(expected, rel=tolerance), run
