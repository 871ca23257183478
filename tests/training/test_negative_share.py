from dataclasses import replace

import pytest

from sparta.document import Document, Sentence
from sparta.models.checkpoint import open_checkpoint
from sparta.models.network import load_network
from sparta.training.examples import Epochs
from sparta.training.settings import FinetuneSettings


@pytest.mark.parametrize("fresh_order", [False, True])
def test_negatives_take_turns_and_protests_are_always_read(joint_run, fresh_order):
    # A document is known by its number of words.
    def document(words, label):
        tags = ("B-trigger" if label else "O",) * words
        return Document((Sentence(("a",) * words, tags, label),), label=label)

    documents = [document(words, int(words > 6)) for words in range(1, 9)]
    settings = replace(FinetuneSettings(reorder=0), negative_share=0.3, fresh_order=fresh_order)
    epochs = Epochs(documents, load_network(open_checkpoint(joint_run)), settings)
    read = [sorted(len(example.words) for example in epochs(epoch)) for epoch in range(3)]
    assert all(sizes[2:] == [7, 8] for sizes in read)
    assert sorted(size for sizes in read for size in sizes[:2]) == [1, 2, 3, 4, 5, 6]
