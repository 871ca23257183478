"""Sorted windows, streams, attention without softmax, and the timed choice of products."""

import json
import time
from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from sparta.models.attention import BlockAttention
from sparta.models.checkpoint import open_checkpoint
from sparta.models.devices import backend_for
from sparta.models.dropout import Dropout
from sparta.models.hardware import CPU, threads_limited
from sparta.models.kernels.backend import Unsuited, examples, outputs_and_gradients
from sparta.models.kernels.cpu_attention import UnshiftedAttention
from sparta.models.kernels.race import require_faster
from sparta.models.network import load_encoder

# Runs of one length make stacks, and the others make masked blocks.
LENGTHS = st.lists(st.tuples(st.integers(1, 130), st.integers(1, 6)), min_size=1, max_size=5).map(
    lambda runs: [length for length, count in runs for _ in range(count)]
)


def one_by_one(lengths, qkv):
    windows = (window.permute(1, 2, 0, 3) for window in qkv.split(lengths))
    attend = torch.nn.functional.scaled_dot_product_attention
    return torch.cat([attend(*window).transpose(0, 1) for window in windows])


@settings(max_examples=25)
@given(
    LENGTHS, st.sampled_from([0, 5, 8, -8]), st.sampled_from([BlockAttention, UnshiftedAttention])
)
def test_attention_is_right_for_any_lengths_and_any_size_of_score(lengths, shift, kind):
    (qkv,) = examples((sum(lengths), 3, 2, 8))
    # At 8 every score is about 180 from 0, and its power is beyond float32.
    qkv[:, 0] += abs(shift)
    qkv[:, 1] += shift
    found = outputs_and_gradients(partial(kind(lengths, qkv, Dropout()), rate=0), {"x": qkv}, CPU)
    plain = outputs_and_gradients(partial(one_by_one, lengths), {"x": qkv}, CPU)
    torch.testing.assert_close(found, plain, atol=2e-3, rtol=1e-3)
    with torch.no_grad():
        stacked = kind(lengths, qkv, Dropout())(qkv, 0)
    torch.testing.assert_close(stacked, plain["output"], atol=2e-3, rtol=1e-3)


@settings(max_examples=15)
@given(LENGTHS, st.sampled_from([1, 2, 6]), st.sampled_from([None, 1, 7, 1000]))
def test_streams_give_the_states_in_the_order_of_the_input(tiny_encoder, lengths, threads, step):
    random = np.random.default_rng(0)
    windows = [random.integers(5, 100, length) for length in random.permutation(lengths)]
    keep = step and np.arange(0, sum(lengths), step)
    encoder = load_encoder(open_checkpoint(tiny_encoder)).for_inference(backend_for(CPU, "float32"))
    encoder.piece_budget = 150
    with torch.no_grad(), threads_limited(threads):
        found = encoder(windows, keep)
        assert torch.get_num_threads() == threads
        assert torch.equal(found, encoder(windows, keep))
    with torch.no_grad(), threads_limited(1):
        torch.testing.assert_close(found, encoder(windows, keep), atol=1e-6, rtol=0)
    alone = torch.cat([encoder.encode([window], None) for window in windows])
    torch.testing.assert_close(found, alone[::step], atol=1e-4, rtol=1e-4)


def test_the_first_timing_decides_for_good(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARTA_CACHE", str(tmp_path))
    slow, quick = partial(time.sleep, 0.01), int
    require_faster("won", lambda: (quick, slow))
    for rivals in ((slow, quick), (quick, slow)):
        with pytest.raises(Unsuited, match="of plain torch's speed"):
            require_faster("lost", lambda rivals=rivals: rivals)
    (record,) = tmp_path.glob("kernels/lost-*.json")
    assert json.loads(record.read_text())["speed"] < 1
    record.write_text("cut sho")
    require_faster("lost", lambda: (slow, quick))
    monkeypatch.setenv("SPARTA_CACHE", str(record))  # No folder can be made there.
    require_faster("lost", lambda: (slow, quick))
