"""The task of learning whatever labels the documents carry: spans, classes and events."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from sparta.document import Document
from sparta.evaluation.coreference import count_clusters
from sparta.inference.clustering import cluster
from sparta.inference.decoding import Decoder, Probabilities
from sparta.inference.probabilities import probabilities_of
from sparta.inputs.pieces import MASKED
from sparta.models.hardware import to_device
from sparta.models.network import Network
from sparta.subtasks import EVENTS, SUBTASKS
from sparta.training.dev_scores import scores_by_language, scores_by_subtask
from sparta.training.examples import UNKNOWN, Epochs, Example, pair_targets, tag_ids
from sparta.training.losses import word_losses
from sparta.training.processes import Processes
from sparta.training.settings import FinetuneSettings

LEVELS = tuple(subtask.head for subtask in SUBTASKS)
# Of equally good ones, that nearest to a half wins.
_EVENT_THRESHOLDS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9)


class Labelling:
    def __init__(
        self,
        network: Network,
        train: list[Document],
        dev: list[Document],
        settings: FinetuneSettings,
        processes: Processes,
    ) -> None:
        self.model, self.dev, self.settings, self.processes = network, dev, settings, processes
        train, tokenizer = network.as_read(train), network.windower.tokenizer
        self._epochs = Epochs(train, network, settings)
        shown = train + self._epochs.recased + network.as_read(dev)
        words = [MASKED, *{word for document in shown for word in document.words}]
        pieces = {piece for word in tokenizer.pieces_of(words) for piece in word}
        network.encoder.train_rows(pieces | {tokenizer.start, tokenizer.end})
        if settings.freeze:
            network.encoder.freeze(settings.freeze)
        examples = self._epochs(0)
        self._class_weights = {level: self._balance(examples, level) for level in LEVELS[1:]}
        if settings.prior_bias:
            self._start_at_priors(examples)
        self.last_predictions: list[Document] = []

    def _start_at_priors(self, examples: list[Example]) -> None:
        """Start the tagger at the tags' frequencies. Otherwise its first steps teach the encoder
        that every word is O, and where spans are rare it takes many epochs to recover."""
        if isinstance(head := self.model.heads.words, torch.nn.Linear):
            tags = np.concatenate([example.words for example in examples])
            counts = np.bincount(tags[tags != UNKNOWN], minlength=head.out_features) + 1
            head.bias.data.copy_(torch.from_numpy(np.log(counts / counts.sum())))

    def _balance(self, examples: list[Example], level: str) -> np.ndarray:
        """Weights that give both classes the same total, so that 10% positives are learnt."""
        targets = np.concatenate([getattr(example, level) for example in examples])
        counts = np.bincount(targets[targets != UNKNOWN], minlength=2)
        if not self.settings.balance_classes or not counts.all() or level == EVENTS.head:
            return np.ones(2)
        return counts.sum() / (2 * counts)

    def steps(self, epoch: int) -> list[list[Example]]:
        examples, size = self._epochs(epoch), self.settings.batch_size
        return [examples[start : start + size] for start in range(0, len(examples), size)]

    def size(self, example: Example) -> int:
        return example.passage.size

    def count(self, step: Sequence[Example]) -> dict[str, int]:
        if self.settings.architecture == "multitask":
            return dict.fromkeys(LEVELS, len(step))
        return {
            level: sum(int((getattr(example, level) != UNKNOWN).sum()) for example in step)
            for level in LEVELS
        }

    def loss(self, examples: Sequence[Example], count: dict[str, int]) -> Tensor:
        logits, device = self.model([e.passage for e in examples]), self.processes.device
        total = torch.zeros((), device=device)
        for level in LEVELS:
            if (scores := getattr(logits, level)) is None:
                continue
            targets = [getattr(example, level) for example in examples]
            shares = [(target != UNKNOWN).astype(np.float64) for target in targets]
            if self.settings.architecture == "multitask":
                # That paper takes each document's own mean, then the mean over documents.
                shares = [share / max(1, share.sum()) for share in shares]
            weights = np.concatenate(shares) / max(1, count[level])
            known = np.concatenate(targets).clip(min=0)
            # Both losses take a teacher's probabilities as they take labels.
            soft = [example.soft[level] for example in examples if example.soft]
            gold = to_device(np.concatenate(soft, dtype=np.float32) if soft else known, device)
            if level == "words":
                losses = word_losses(scores, gold, self.settings)
            else:
                weights *= self.settings.coarse_weight * self._class_weights[level][known]
                losses = F.binary_cross_entropy_with_logits(scores, gold.float(), reduction="none")
            total = total + (losses * to_device(weights.astype(np.float32), device)).sum()
        return total

    def predict_dev(self) -> tuple[list[Document], list[Probabilities]]:
        # Every process must cut the same batches, even after one of them ran out of memory.
        encoder = self.model.encoder
        encoder.piece_budget = min(self.processes.gather(encoder.piece_budget))
        share = slice(self.processes.rank, None, self.processes.count)
        found: dict[int, Probabilities] = {}
        for part in self.processes.gather(probabilities_of(self.model, self.dev, share)):
            found |= part
        probabilities = [found[index] for index in range(len(self.dev))]
        if self.model.description.events and not self.settings.event_threshold:
            self._choose_event_threshold(probabilities)
        return list(Decoder([self.model.description])(self.dev, probabilities)), probabilities

    def _choose_event_threshold(self, probabilities: list[Probabilities]) -> None:
        pairs = [
            (d, p) for d, p in zip(self.dev, probabilities, strict=True) if EVENTS.is_labelled(d)
        ]
        gold = [[sentence.event for sentence in document.sentences] for document, _ in pairs]

        def f1(threshold: float) -> float:
            given = [cluster(p.events, [True] * len(d.sentences), threshold) for d, p in pairs]
            return count_clusters(gold, given).scores()["f1"]

        if pairs:
            best = max(_EVENT_THRESHOLDS, key=f1)
            self.model.description = replace(self.model.description, event_threshold=best)

    def evaluate(self) -> dict[str, float]:
        if not self.dev:
            return {}
        predicted, probabilities = self.predict_dev()
        self.last_predictions = predicted
        scores = scores_by_subtask(pairs := list(zip(self.dev, predicted, strict=True)))
        main = next(iter(scores))
        others = {f"dev_{task.head}_f1": scores[task]["f1"] for task in scores if task is not main}
        others |= {f"dev_f1_by_label/{k}": s["f1"] for k, s in scores[main]["labels"].items()}
        by_language = scores_by_language(main, pairs)
        others |= {f"dev_f1_by_language/{k}": s["f1"] for k, s in by_language.items() if k}
        return {
            "dev_f1": scores[main]["f1"],
            "dev_loss": self._dev_loss(main.head, probabilities),
        } | others

    def _dev_loss(self, level: str, probabilities: list[Probabilities]) -> float:
        pairs = [(d, p) for d, p in zip(self.dev, probabilities, strict=True) if d.sentences]
        chances: Any
        if level == "words":
            tags = self.model.description.tags
            gold = np.concatenate([tag_ids(document, tags) for document, _ in pairs])
            chances = np.concatenate([p.words for _, p in pairs])[gold != UNKNOWN]
            logits = torch.from_numpy(chances).clamp(min=1e-30).log()
            losses = word_losses(logits, torch.from_numpy(gold[gold != UNKNOWN]), self.settings)
            return float(losses.mean())
        if level == "documents":
            labels, chances = [d.label for d, _ in pairs], [p.document for _, p in pairs]
        elif level == EVENTS.head:
            labels = [None if y == UNKNOWN else y for d, _ in pairs for y in pair_targets(d)]
            chances = np.concatenate([p.events for _, p in pairs])
        else:
            labels = [sentence.label for d, _ in pairs for sentence in d.sentences]
            chances = np.concatenate([p.sentences for _, p in pairs])
        right = [c if y else 1 - c for y, c in zip(labels, chances, strict=True) if y is not None]
        return float(-np.log(np.clip(right or [1], 1e-7, None)).mean())
