"""Running a network over documents."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch

from sparta.document import Document
from sparta.errors import InputError
from sparta.inference.decoding import Probabilities
from sparta.inputs.batches import within_budget
from sparta.inputs.pairs import sentence_pairs
from sparta.models.network import Network
from sparta.runtime.jobs import batched

# On a CPU the encoder sorts the windows of so many, and shares its passes among the cores.
_CPU_BATCHES = 32


class NotNumbers(InputError):
    """A model's weights are damaged, or its activations overflowed."""


@torch.inference_mode()
def probabilities_of(
    network: Network, documents: Sequence[Document], share: slice = slice(None)
) -> dict[int, Probabilities]:
    """Probabilities by document index.

    `share` picks among groups of batches, not the documents, so several processes compute the very
    batches that one would, and round them alike.
    """
    documents = network.as_read(documents)
    # One call for all new words lets the tokenizer use its threads.
    network.windower.tokenizer.pieces_of([word for d in documents for word in d.words])
    passages = (
        (index, network.windower.passage(document))
        for index, document in enumerate(documents)
        if document.sentences
    )
    indices, outputs = [], []
    batches = within_budget(passages, lambda pair: pair[1].size, network.encoder.piece_budget)
    groups = batched(batches, _CPU_BATCHES if network.encoder.device.type == "cpu" else 1)
    for group in islice(groups, share.start, None, share.step):
        indices += [index for batch in group for index, _ in batch]
        outputs += network.in_batches([[passage for _, passage in batch] for batch in group])

    # Read back only now, so that a GPU works while the next batch is prepared.
    def level(name: str, sizes: list[int]) -> Sequence[np.ndarray | None]:
        if not outputs or getattr(outputs[0], name) is None:
            return [None] * len(indices)
        logits = torch.cat([getattr(output, name) for output in outputs])
        values = (logits.softmax(1) if name == "words" else logits.sigmoid()).cpu().numpy()
        if np.isnan(values).any():
            raise NotNumbers(f"{network.checkpoint.name} gave scores that are not numbers.")
        return list(values) if name == "documents" else np.split(values, np.cumsum(sizes)[:-1])

    lengths = [[len(s.words) for s in documents[index].sentences] for index in indices]
    levels = (
        level("words", [sum(sizes) for sizes in lengths]),
        level("sentences", [len(sizes) for sizes in lengths]),
        level("documents", []),
        level("events", [len(sentence_pairs(len(sizes))[0]) for sizes in lengths]),
    )
    found = {index: Probabilities(*row) for index, *row in zip(indices, *levels, strict=True)}
    empty = Probabilities(None, None, np.zeros(()) if network.description.documents else None)
    return found | {index: empty for index, d in enumerate(documents) if not d.sentences}
