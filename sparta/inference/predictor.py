"""The predictor behind `predict`, `extract`, the corpus filter and the Python API."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.inference.decoding import Decoder, Probabilities
from sparta.inference.probabilities import probabilities_of
from sparta.inputs.batches import within_budget
from sparta.models.checkpoint import Checkpoint, open_checkpoint
from sparta.models.hardware import best_device, default_piece_budget
from sparta.models.network import Network, describe, load_network

_HEADS = {1: "document", 2: "sentence", 4: "span"}
# An ensemble reloads each model for every block of this many words.
_ENSEMBLE_WORDS = 500_000


class Predictor:
    """Labels documents with one model, or with the mean probabilities of several."""

    def __init__(
        self,
        models: str | Path | Sequence[str | Path],
        fast: bool = False,
        force: bool = False,
        precision: str = "auto",
    ) -> None:
        names = [models] if isinstance(models, str | Path) else list(models)
        if not names:
            raise InputError("Give at least one model.")
        if precision not in ("auto", "bf16", "float32"):
            raise InputError(f"precision is {precision!r}, but must be auto, bf16 or float32.")
        self._checkpoints = [open_checkpoint(name) for name in names]
        self.descriptions = [describe(checkpoint) for checkpoint in self._checkpoints]
        self.folders = [checkpoint.folder for checkpoint in self._checkpoints]
        self.subtasks = set.intersection(*(d.subtasks for d in self.descriptions))
        first = self.descriptions[0]
        self.labels = first.labels if 4 in self.subtasks else []
        for name, description in zip(names, self.descriptions, strict=True):
            if 4 in self.subtasks and set(description.tags) != set(first.tags):
                raise InputError(
                    f"An ensemble needs the same labels in every model, but {names[0]} has "
                    f"{', '.join(first.labels)} and {name} has {', '.join(description.labels)}."
                )
        self._decode = Decoder(self.descriptions)
        self._fast, self._force, self._precision = fast, force, precision
        self._device = best_device()
        self._loaded: Network | None = None
        if self.subtasks == {4}:
            self.require(4)

    def require(self, subtask: int) -> None:
        """Refuse, with the reason, unless every model can answer this subtask."""
        for checkpoint, description in zip(self._checkpoints, self.descriptions, strict=True):
            if subtask not in description.subtasks:
                has = " and ".join(map(str, sorted(description.subtasks)))
                raise InputError(
                    f"{checkpoint.name} has no {_HEADS[subtask]} head, so it cannot answer subtask "
                    f"{subtask}: it was trained for subtask {has}. Train on subtask {subtask} "
                    "files, or with `sparta finetune --recipe joint`."
                )
            if subtask == 4 and description.predicts_only_o and not self._force:
                raise InputError(
                    f"{checkpoint.name} predicted only O on its dev set, so it would find nothing. "
                    "Train it for longer, or pass --force to use it anyway."
                )

    def predict(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The documents, in order, with predicted labels. Reads a block ahead and no more."""
        alone = len(self._checkpoints) == 1
        block_words = 8 * default_piece_budget(self._device) if alone else _ENSEMBLE_WORDS
        for block in within_budget(documents, _words, block_words):
            probabilities = self._probabilities(0, block)
            if not alone:
                probabilities = self._averaged(probabilities, block)
            yield from self._decode(block, probabilities)

    def _probabilities(self, member: int, block: list[Document]) -> list[Probabilities]:
        found = probabilities_of(self._network(self._checkpoints[member]), block)
        return [found[index] for index in range(len(block))]

    def _averaged(self, first: list[Probabilities], block: list[Document]) -> list[Probabilities]:
        """Each level's mean over the models that have a head for it."""
        sums = [list(astuple(probabilities)) for probabilities in first]
        for member, description in enumerate(self.descriptions[1:], start=1):
            for total, more in zip(sums, self._probabilities(member, block), strict=True):
                words = None
                if more.words is not None and 4 in self.subtasks:
                    words = more.words[:, [description.tags.index(t) for t in self._decode.tags]]
                for level, values in enumerate((words, more.sentences, more.document)):
                    if values is not None:
                        total[level] = values if total[level] is None else total[level] + values
        voters = [sum(task in d.subtasks for d in self.descriptions) for task in (4, 2, 1)]
        wanted = (4 in self.subtasks, 2 in self.subtasks, 1 in self.subtasks or self._decode.gated)
        return [
            Probabilities(
                *(
                    values / count if use and values is not None else None
                    for values, count, use in zip(total, voters, wanted, strict=True)
                )
            )
            for total in sums
        ]

    def _network(self, checkpoint: Checkpoint) -> Network:
        if self._loaded is None or self._loaded.checkpoint is not checkpoint:
            self._loaded = None  # Frees one model before the next is read.
            network = load_network(checkpoint)
            if self._fast:
                from sparta.models.quantised import quantise

                self._loaded = quantise(network, self._device, self._precision)
            else:
                self._loaded = network.for_inference(self._device, self._precision)
        return self._loaded


def _words(document: Document) -> int:
    return 1 + sum(len(sentence.words) for sentence in document.sentences)
