import pytest
import torch

from sparta.models.checkpoint import open_checkpoint
from sparta.models.gru import BiGru, run_gru
from sparta.models.kernels.gru import run_batched_gru
from sparta.models.network import Network
from tests.corpus_for_tests import REPORTS, document
from tests.trainers import MODELS


@pytest.mark.parametrize("run", [run_gru, run_batched_gru])
def test_the_flat_gru_equals_torchs_on_each_sequence_alone(run):
    torch.manual_seed(0)
    lengths, flat = [3, 7, 1, 7, 4], BiGru(6, 5, 2)
    flat.run = run
    inputs = torch.randn(sum(lengths), 6, requires_grad=True)
    alone = [flat.gru(sequence) for sequence in inputs.split(lengths)]
    expected = (
        torch.cat([states for states, _ in alone]),
        torch.stack([last[-2:].flatten() for _, last in alone]),
    )
    found = flat(inputs, lengths)
    torch.testing.assert_close(found, expected)
    leaves = [inputs, *flat.parameters()]
    gradients = [
        torch.autograd.grad(states.square().sum() + last.sum(), leaves)
        for states, last in (found, expected)
    ]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("model", ["joint", "multitask"])
def test_a_document_gets_the_same_logits_alone_and_in_company(tiny_encoder, model):
    network = Network(open_checkpoint(tiny_encoder), MODELS[model]).eval()
    long = document(" | ".join(["Delhi " * 300] + ["in Lima"] * 210))
    passages = [network.windower.passage(d) for d in (REPORTS[0], long, REPORTS[2])]
    with torch.no_grad():
        together, alone = network(passages), [network([passage]) for passage in passages]
    assert (len(alone[1].words), len(alone[1].sentences)) == (720, 211)
    for level in ("words", "sentences", "documents"):
        expected = torch.cat([getattr(logits, level) for logits in alone])
        torch.testing.assert_close(getattr(together, level), expected, atol=1e-5, rtol=1e-4)
