import pytest
import torch

from sparta.models.checkpoint import open_checkpoint
from tests.corpus_for_tests import build_encoder


@pytest.mark.parametrize(
    ("family", "precision"), [("bert", "float32"), ("bert", "bf16"), ("distilbert", "float32")]
)
def test_frozen_weights_are_saved_to_the_bit_and_the_others_learn(
    train_tiny, tmp_path, family, precision
):
    source = build_encoder(tmp_path / "source", family, "wordpiece")
    run = train_tiny(model=source, freeze=0.5, epochs=2, average=0.5, precision=precision)
    before, after = (
        {name.removeprefix(f"{family}."): w for name, w in open_checkpoint(path).weights().items()}
        for path in (source, run)
    )
    kept = {name for name in before.keys() & after.keys() if torch.equal(before[name], after[name])}
    frozen = {name for name in after if "embeddings" in name or "layer.0." in name}
    assert frozen <= kept and len(frozen) > 10
    assert not [name for name in kept - frozen if name.endswith("weight")]
