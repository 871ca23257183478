"""Every fast path gives what transformers' own forward and backward passes give."""

import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer

from sparta import InputError
from sparta.models.checkpoint import open_checkpoint
from sparta.models.description import Description
from sparta.models.devices import backend_for
from sparta.models.dropout import Dropout
from sparta.models.kernels.dropout import SlicedDropout
from sparta.models.network import Network, load_encoder, load_network
from tests.corpus_for_tests import REPORTS, build_encoder
from tests.trainers import TAGS

CPU = torch.device("cpu")
WINDOWS = [np.random.default_rng(n).integers(5, 100, n) for n in (3, 200, 17, 20, 512, 64)]
FAMILIES = {
    "xlm-roberta": "unigram",
    "bert": "wordpiece",
    "roberta": "bytes",
    "mpnet": "wordpiece",
    "deberta-v2": "unigram",
    "distilbert": "wordpiece",
}


def plain_states(model):
    return torch.cat([model(torch.tensor(ids)[None]).last_hidden_state[0] for ids in WINDOWS])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("family", FAMILIES)
def test_logits_equal_those_of_transformers_on_the_saved_model(tmp_path, family):
    source = build_encoder(tmp_path / "source", family, FAMILIES[family])
    Network(open_checkpoint(source), Description(TAGS)).save(tmp_path / "saved")
    network = load_network(open_checkpoint(tmp_path / "saved")).for_inference(
        backend_for(CPU, "float32")
    )
    ours = network([network.windower.passage(report) for report in REPORTS]).words

    model, report = AutoModelForTokenClassification.from_pretrained(
        tmp_path / "saved", output_loading_info=True
    )
    assert not report["missing_keys"] and not report["unexpected_keys"]
    original = AutoModel.from_pretrained(source).state_dict()
    assert all(torch.equal(v, original[k]) for k, v in model.base_model.state_dict().items())
    tokenizer, theirs = AutoTokenizer.from_pretrained(tmp_path / "saved"), []
    for document in REPORTS:
        encoded = tokenizer(document.words, is_split_into_words=True, return_tensors="pt")
        firsts = [encoded.word_ids().index(word) for word in range(len(document.words))]
        theirs.append(model(encoded.input_ids).logits[0, firsts])
    torch.testing.assert_close(ours, torch.cat(theirs), atol=2e-5, rtol=1e-4)


@pytest.mark.parametrize("budget", [4096, 100])
@pytest.mark.parametrize("name", ["tiny_encoder", "tiny_bert"])
def test_gradients_equal_those_of_transformers(request, name, budget):
    folder = request.getfixturevalue(name)
    keep = np.arange(1, sum(map(len, WINDOWS)), 3)
    direction = torch.randn(len(keep), 32)
    plain = AutoModel.from_pretrained(folder, add_pooling_layer=False)
    (plain_states(plain)[keep] * direction).sum().backward()

    encoder = load_encoder(open_checkpoint(folder), dropout=0.0)
    encoder.train_rows(None)
    encoder.piece_budget = budget
    (encoder(WINDOWS, keep) * direction).sum().backward()
    for parameter in encoder.parameters():
        parameter.data = parameter.grad
    ours = {name.partition(".")[2]: value for name, value in encoder.stored_weights().items()}
    theirs = {name: parameter.grad for name, parameter in plain.named_parameters()}
    torch.testing.assert_close(ours, theirs, atol=2e-4, rtol=1e-3)


def test_bf16_stays_close_to_float32(tiny_encoder):
    plain = plain_states(AutoModel.from_pretrained(tiny_encoder))
    encoder = load_encoder(open_checkpoint(tiny_encoder))
    encoder.compute_on(backend_for(CPU, "bf16"))
    assert (encoder.eval()(WINDOWS) - plain).norm() / plain.norm() < 0.02
    assert (encoder.for_inference(backend_for(CPU))(WINDOWS) - plain).norm() / plain.norm() < 0.02


def test_recomputed_batches_replay_their_dropout(tiny_encoder):
    encoder = load_encoder(open_checkpoint(tiny_encoder), dropout=0.3)
    encoder.compute_on(backend_for(CPU, "float32"))
    encoder.piece_budget, gradients = 512, []
    for run in (encoder, lambda w: torch.cat([encoder(w[:4]), encoder(w[4:5]), encoder(w[5:])])):
        torch.manual_seed(0)
        encoder.zero_grad()
        run(WINDOWS)[:, 0].sum().backward()
        gradients.append(encoder.layers[0].qkv.weight.grad)
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("sliced", [False, True])
def test_dropout_has_its_rate_and_scale_and_fresh_masks(sliced):
    torch.manual_seed(0)
    dropout, ones = SlicedDropout(200_000) if sliced else Dropout(), torch.ones(400, 500)
    first, second = dropout(ones, 0.1), dropout.add(torch.zeros_like(ones), ones, 0.1)
    for values in (first, second):
        assert values.unique().tolist() == pytest.approx([0, 1 / 0.9])
        assert (values == 0).float().mean() == pytest.approx(0.1, abs=0.003)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.01, abs=0.001)


def test_training_varies_as_much_as_with_stock_dropout(tiny_encoder):
    torch.manual_seed(0)
    plain, ours = (
        AutoModel.from_pretrained(tiny_encoder),
        load_encoder(open_checkpoint(tiny_encoder)),
    )
    ours.compute_on(backend_for(CPU, "float32"))
    with torch.no_grad():
        still = plain_states(plain)
        noise = [(states - still).std() for states in (plain_states(plain.train()), ours(WINDOWS))]
    assert float(noise[1] / noise[0]) == pytest.approx(1, rel=0.05)


def test_a_model_that_cannot_be_read_is_refused_with_the_cause(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "model")
    weights = folder / "model.safetensors"
    save_file({k: v.clone() for k, v in load_file(weights).items() if "layer.1" not in k}, weights)
    with pytest.raises(InputError, match="lack encoder.layer.1"):
        load_encoder(open_checkpoint(folder))
    weights.write_bytes(b"half a download")
    with pytest.raises(InputError, match="damaged"):
        load_encoder(open_checkpoint(folder))
    weights.rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="pickled"):
        open_checkpoint(folder)
    with pytest.raises(InputError, match="no model or run at runs/typo"):
        open_checkpoint("runs/typo")
