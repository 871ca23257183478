"""dice-vectors.json was computed with ShannonAI/dice_loss_for_NLP at the paper's settings."""

import json
from pathlib import Path

import pytest
import torch

from sparta.training.losses import dice_loss

VECTORS = json.loads(Path(__file__).with_name("dice-vectors.json").read_text())


@pytest.mark.parametrize("case", VECTORS.values(), ids=VECTORS)
def test_dice_matches_the_reference(case):
    logits = torch.tensor(case["logits"], dtype=torch.float32, requires_grad=True)
    losses = dice_loss(logits, torch.tensor(case["labels"]), smooth=0.5, alpha=0)
    losses.mean().backward()
    torch.testing.assert_close(losses, torch.tensor(case["per_token"]), atol=1e-6, rtol=1e-5)
    torch.testing.assert_close(logits.grad, torch.tensor(case["grad"]), atol=1e-6, rtol=1e-5)


def test_a_certain_word_has_a_finite_gradient_with_a_fractional_alpha():
    logits = torch.tensor([[50.0, -50.0]], requires_grad=True)
    dice_loss(logits, torch.tensor([0]), smooth=0.5, alpha=0.01).backward()
    assert logits.grad.isfinite().all()
