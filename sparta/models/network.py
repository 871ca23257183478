"""An encoder with its heads, and its folder on disk."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

import numpy as np
from torch import Tensor, nn

from sparta.document import Document
from sparta.errors import InputError
from sparta.inputs.casing import Caser
from sparta.inputs.windows import Passage, Windower
from sparta.models.checkpoint import Checkpoint, read_tensors, write_tensors
from sparta.models.description import Description, read_description
from sparta.models.encoder import Encoder
from sparta.models.flat import FlatEncoder, can_run_flat
from sparta.models.heads import Logits, WindowHeads
from sparta.models.kernels.backend import Backend
from sparta.models.multitask import MultitaskHeads


class Network(nn.Module):
    """The checkpoint's encoder under fresh heads. `load_network` gives a trained one."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        description: Description,
        dropout: float | None = None,
        layers: int | None = None,
    ) -> None:
        super().__init__()
        if layers and layers > (depth := checkpoint.config.get("num_hidden_layers", 0)):
            raise InputError(f"layers is {layers}, but {checkpoint.name} has only {depth}.")
        self._layers = layers
        self.checkpoint, self.description = checkpoint, description
        length = checkpoint.window_length(description.max_length)
        self.windower = Windower(checkpoint.tokenizer, length, description.single_sentences)
        self._caser = Caser(checkpoint.tokenizer)
        self.encoder = load_encoder(checkpoint, layers, dropout)
        if dropout is None:
            dropout = checkpoint.config.get("hidden_dropout_prob", 0.1)
        width, tags = self.encoder.width, len(description.tags)
        shape = (
            width,
            tags,
            description.sentences,
            description.documents,
            description.events,
            dropout,
        )
        self.heads: WindowHeads | MultitaskHeads
        if description.architecture == "multitask":
            self.heads = MultitaskHeads(*shape, description.gru_size, description.gru_layers)
        else:
            self.heads = WindowHeads(*shape)

    def as_read(self, documents: Iterable[Document]) -> list[Document]:
        """With their words in the case in which this model reads them."""
        return list(map(self._caser, documents) if self.description.restores_case else documents)

    def forward(self, passages: Sequence[Passage]) -> Logits:
        return self.in_batches([passages])[0]

    def in_batches(self, batches: Sequence[Sequence[Passage]]) -> list[Logits]:
        """The encoder takes them all at once. The heads, which may need much memory, do not."""
        passages = [passage for batch in batches for passage in batch]
        windows = [window for passage in passages for window in passage.windows]
        by_word = isinstance(self.heads, WindowHeads)
        states = self.encoder(windows, _firsts(passages) if by_word else None)
        sizes = [sum(len(p.firsts) if by_word else p.size for p in batch) for batch in batches]
        return list(map(self._logits, states.split(sizes), batches))

    def _logits(self, states: Tensor, passages: Sequence[Passage]) -> Logits:
        sentences = [length for passage in passages for length in passage.sentence_lengths]
        documents = [len(passage.sentence_lengths) for passage in passages]
        if isinstance(self.heads, WindowHeads):
            return self.heads(states, sentences, documents)
        # Each sentence has windows of its own, and its GRU reads all of them in a row.
        starts = (firsts := _firsts(passages))[list(accumulate(sentences[:-1], initial=0))] - 1
        return self.heads(states, firsts, np.diff(starts, append=len(states)).tolist(), documents)

    def compute_on(self, backend: Backend) -> None:
        self.encoder.compute_on(backend)
        if isinstance(self.heads, MultitaskHeads):
            self.heads.compute_on(backend)

    def for_inference(self, backend: Backend) -> Self:
        self.encoder.for_inference(backend)
        self.heads.to(backend.device)
        if isinstance(self.heads, MultitaskHeads):
            self.heads.compute_on(replace(backend, precision="float32", verdicts={}))
        return self.eval().requires_grad_(False)

    def save(self, folder: Path) -> None:
        weights, heads = self.encoder.stored_weights(), dict(self.heads.state_dict())
        config: dict[str, Any] = {"architectures": [f"{self.encoder.family}Model"]}
        if isinstance(self.heads, WindowHeads) and (tags := self.description.tags):
            weights |= {f"classifier.{k}": heads.pop(f"words.{k}") for k in ("weight", "bias")}
            config = {
                "architectures": [f"{self.encoder.family}ForTokenClassification"],
                "id2label": dict(enumerate(tags)),
                "label2id": {tag: index for index, tag in enumerate(tags)},
            }
        config |= {"num_hidden_layers": self._layers} if self._layers else {}
        self.checkpoint.save_as(folder, weights, config)
        if heads:
            write_tensors(folder / "heads.safetensors", heads)
        self.description.save(folder)


def _firsts(passages: Sequence[Passage]) -> np.ndarray:
    """Where each word begins in all their windows, laid end to end."""
    offsets = accumulate((passage.size for passage in passages), initial=0)
    return np.concatenate([p.firsts + at for p, at in zip(passages, offsets, strict=False)])


def load_encoder(
    checkpoint: Checkpoint, layers: int | None = None, dropout: float | None = None
) -> Encoder:
    """The checkpoint's encoder, or its first `layers`, without any head that it has."""
    if can_run_flat(checkpoint.config):
        return FlatEncoder(checkpoint, layers, dropout)
    # Imported here because it loads transformers, which takes seconds.
    from sparta.models.padded import PaddedEncoder

    return PaddedEncoder(checkpoint, layers, dropout)


def describe(checkpoint: Checkpoint) -> Description:
    """What a trained model predicts. A tagger from plain transformers works if it uses IOB2."""
    if description := read_description(checkpoint.folder):
        return description
    names = checkpoint.config.get("id2label", {})
    tags = tuple(names[index] for index in sorted(names, key=int))
    is_tagger = "ForTokenClassification" in str(checkpoint.config.get("architectures"))
    if not is_tagger:
        raise InputError(
            f"{checkpoint.name} has no trained head. Train one with "
            f"`sparta finetune --model {checkpoint.name}`."
        )
    opened = all(f"B{tag[1:]}" in tags for tag in tags if tag.startswith("I-"))
    if "O" not in tags or not opened or not all(re.fullmatch(r"O|[BI]-\S.*", t) for t in tags):
        raise InputError(f"The labels of {checkpoint.name} are not IOB2 tags: {', '.join(tags)}.")
    return Description(tags)


def stored_heads(checkpoint: Checkpoint) -> dict[str, Tensor]:
    """A trained model's heads, under the names that they have in `Network.heads`."""
    heads = {
        name.replace("classifier.", "words."): tensor
        for name, tensor in checkpoint.weights().items()
        if name.startswith("classifier.")
    }
    if (checkpoint.folder / "heads.safetensors").is_file():
        heads |= read_tensors(checkpoint.folder / "heads.safetensors")
    return heads


def load_network(checkpoint: Checkpoint) -> Network:
    network = Network(checkpoint, describe(checkpoint))
    try:
        network.heads.load_state_dict(stored_heads(checkpoint))
    except RuntimeError:
        raise InputError(
            f"The heads stored in {checkpoint.folder} are missing or do not fit its sparta.json. "
            "Copy the whole model folder."
        ) from None
    return network
