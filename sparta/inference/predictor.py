"""The predictor behind `predict`, `extract`, the corpus filter and the Python API."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple, replace
from itertools import islice

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.memory import Given, as_documents
from sparta.formats.reading import stream
from sparta.inference.decoding import Decoder, Probabilities
from sparta.inference.probabilities import NotNumbers, probabilities_of
from sparta.inputs.batches import within_budget
from sparta.models.activations import STORED_RANGES, input_ranges
from sparta.models.checkpoint import Checkpoint, open_checkpoint, read_tensors
from sparta.models.devices import backend_for, best_device
from sparta.models.flat import FlatEncoder
from sparta.models.memory import out_of_memory_explained
from sparta.models.network import Network, describe, load_network
from sparta.runtime.paths import Paths, as_list
from sparta.runtime.progress import progress_bar, say
from sparta.shared_task.layout import find_data, sample_dir
from sparta.subtasks import DOCUMENTS, EVENTS, SENTENCES, SPANS, Subtask

# An ensemble reloads each model for every block of this many words.
_ENSEMBLE_WORDS = 500_000
_ARTICLES_PER_LANGUAGE = 3


class Predictor:
    """Labels documents with one model, or with the mean probabilities of several."""

    def __init__(
        self,
        models: Paths,
        fast: bool = False,
        force: bool = False,
        precision: str = "auto",
    ) -> None:
        names = as_list(models)
        if not names:
            raise InputError("Give at least one model.")
        self._backend = backend_for(best_device(), precision)
        self.checkpoints = [open_checkpoint(name) for name in names]
        self.descriptions = [describe(checkpoint) for checkpoint in self.checkpoints]
        self.subtasks = set.intersection(*(d.subtasks for d in self.descriptions))
        first = self.descriptions[0]
        self.labels = first.labels if SPANS in self.subtasks else []
        for name, description in zip(names, self.descriptions, strict=True):
            if SPANS in self.subtasks and set(description.tags) != set(first.tags):
                raise InputError(
                    f"An ensemble needs the same labels in every model, but {names[0]} has "
                    f"{', '.join(first.labels)} and {name} has {', '.join(description.labels)}."
                )
        self.decode = Decoder(self.descriptions)
        self._fast, self._force, self._precision = fast, force, precision
        self._loaded: Network | None = None
        if self.subtasks == {SPANS}:
            self.require(SPANS)

    def require(self, subtask: Subtask) -> None:
        """Refuse, with the reason, unless every model can answer this subtask."""
        for checkpoint, description in zip(self.checkpoints, self.descriptions, strict=True):
            if subtask not in description.subtasks:
                has = " and ".join(sorted(map(str, description.subtasks)))
                raise InputError(
                    f"{checkpoint.name} has no {subtask.name} head, so it cannot answer {subtask}: "
                    f"it was trained for {has}. Train on {subtask} files, or with "
                    "`sparta finetune --recipe joint`."
                )
            if subtask is SPANS and description.predicts_only_o and not self._force:
                raise InputError(
                    f"{checkpoint.name} predicted only O on its dev set, so it would find nothing. "
                    "Train it for longer, or pass --force to use it anyway."
                )

    def predict(self, documents: Given | Iterable[Given]) -> Iterator[Document]:
        """The documents, in order, with predicted labels. Reads a block ahead and no more.

        A string is a raw text, and a dict is a row of a data file.
        """
        alone = len(self.checkpoints) == 1
        block_words = 16 * self._backend.piece_budget if alone else _ENSEMBLE_WORDS
        for given in within_budget(as_documents(documents, keeps_all=True), _words, block_words):
            block = list(map(_headline_first, given))
            yield from map(_headline_apart, self.decode(block, self.probabilities(block)))

    def probabilities(self, documents: list[Document]) -> list[Probabilities]:
        """For split documents, before they are decoded or calibrated."""
        each = (self._probabilities(member, documents) for member in range(len(self.checkpoints)))
        return next(each) if len(self.checkpoints) == 1 else self._averaged(each)

    def together_and_alone(self, documents: Iterable[Given]) -> list[list[Document]]:
        """The ensemble's predictions, then each model's own. Each reads the documents once."""
        block = list(map(_headline_first, as_documents(documents, keeps_all=True)))
        each = []
        with progress_bar("Predicting", "models", len(self.checkpoints)) as bar:
            for member in range(len(self.checkpoints)):
                each.append(self._probabilities(member, block))
                bar.update()
        decoders = [self.decode, *(Decoder([description]) for description in self.descriptions)]
        pairs = zip(decoders, [self._averaged(iter(each)), *each], strict=True)
        return [list(map(_headline_apart, decode(block, found))) for decode, found in pairs]

    def unload(self) -> None:
        """Free the model's memory until it is next needed."""
        self._loaded = None

    def _probabilities(self, member: int, block: list[Document]) -> list[Probabilities]:
        try:
            with out_of_memory_explained():
                found = probabilities_of(self._network(self.checkpoints[member]), block)
        except NotNumbers:
            if (self._precision, self._backend.precision) != ("auto", "fp16"):
                raise
            say("This model overflows fp16, so it runs in float32.")
            self._backend, self._loaded = backend_for(self._backend.device, "float32"), None
            return self._probabilities(member, block)
        return [found[index] for index in range(len(block))]

    def _averaged(self, each: Iterator[list[Probabilities]]) -> list[Probabilities]:
        """Each level's mean over the models that have a head for it."""
        sums = [list(astuple(probabilities)) for probabilities in next(each)]
        for description, own in zip(self.descriptions[1:], each, strict=True):
            for total, more in zip(sums, own, strict=True):
                words = None
                if more.words is not None and SPANS in self.subtasks:
                    words = more.words[:, [description.tags.index(t) for t in self.decode.tags]]
                for level, values in enumerate((words, more.sentences, more.document, more.events)):
                    if values is not None:
                        total[level] = values if total[level] is None else total[level] + values
        voters = [
            sum(task in d.subtasks for d in self.descriptions)
            for task in (SPANS, SENTENCES, DOCUMENTS, EVENTS)
        ]
        wanted = (SPANS in self.subtasks, SENTENCES in self.subtasks, True, True)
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
                self._quantise(network)
            self._loaded = network.for_inference(self._backend)
        return self._loaded

    def _quantise(self, network: Network) -> None:
        from sparta.models.kernels.int8 import quantise, weight_levels

        encoder, levels = network.encoder, weight_levels(self._backend)
        if not levels or not isinstance(encoder, FlatEncoder):
            say(
                "--fast is for BERT and RoBERTa encoders on x86 CPUs whose int8 kernels work "
                "(see `sparta doctor`), so the usual path is used."
            )
            return
        if (stored := network.checkpoint.folder / STORED_RANGES).is_file():
            ranges = read_tensors(stored)
        else:  # An older model, an average, or one that was trained elsewhere.
            files = find_data(sample_dir()).train(DOCUMENTS).values()
            articles = (d for f in files for d in islice(stream(f), _ARTICLES_PER_LANGUAGE))
            windows = [window.ids for d in articles for window in network.windower.windows(d)]
            encoder.eval().compute_on(self._backend)
            ranges = input_ranges(encoder, windows)
        quantise(encoder, levels, ranges, self._backend.dtype)


def _headline_first(article: Document) -> Document:
    if not article.headline:
        return article
    return replace(article, sentences=article.headline.sentences + article.sentences)


def _headline_apart(article: Document) -> Document:
    if not article.headline:
        return article
    count = len(article.headline.sentences)
    headline = replace(article.headline, sentences=article.sentences[:count])
    return replace(article, sentences=article.sentences[count:], headline=headline)


def _words(document: Document) -> int:
    return 1 + sum(len(sentence.words) for sentence in document.sentences)
