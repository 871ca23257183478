"""Candidate techniques for the default recipe, patched into `finetune` for one trial.

from benchmarks.techniques import trial
trial({"crf": True}, train="train.txt", dev="dev.txt", model="...", out="runs/crf")
"""

from contextlib import ExitStack
from random import Random
from unittest.mock import patch

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

import sparta
from sparta.inference.decoding import Decoder
from sparta.models.hardware import to_device
from sparta.models.network import Network
from sparta.training import finetuning
from sparta.training.labelling import Labelling


def pooled_forward(network, passages):
    """A word is the mean of its pieces."""
    windows = [window for passage in passages for window in passage.windows]
    spans, offset = [], 0
    for passage in passages:
        ends = np.cumsum([len(window) for window in passage.windows]) - 1
        limits = ends[np.searchsorted(ends, passage.firsts)]
        stops = np.minimum(np.append(passage.firsts[1:], ends[-1]), limits)
        spans.append(np.stack([passage.firsts, stops]) + offset)
        offset += passage.size
    states = network.encoder(windows).float()
    starts, stops = to_device(np.concatenate(spans, axis=1), states.device)
    places = torch.arange(len(states), device=states.device)
    members = ((places >= starts[:, None]) & (places < stops[:, None])).float()
    return network.heads(members @ states / members.sum(1, keepdim=True), [], [])


class LearnedDecoder(Decoder):
    def best_paths(self, words_NT, lengths):
        parts = np.split(words_NT, np.cumsum(lengths)[:-1])
        return np.concatenate([self._viterbi(part) for part in parts])


class Trial(Labelling):
    options: dict = {}

    def __init__(self, network, train, dev, settings, processes):
        super().__init__(network, train, dev, settings, processes)
        network.encoder.train_rows(None)
        network.encoder.table._slots = None
        if self.options.get("crf"):
            size = len(network.description.tags)
            network.heads.transitions = nn.Parameter(torch.zeros(size, size))

    def steps(self, epoch):
        if "segmentations" not in self.options:
            return super().steps(epoch)
        random, tokenizer = Random(f"{self.settings.seed} {epoch}"), self.model.windower.tokenizer
        usual = tokenizer.pieces_of

        def sampled(words):
            pieces = usual(words)
            for index, word in enumerate(words):
                others = self.options["segmentations"].get(word)
                if others and random.random() < 0.15:
                    pieces[index] = random.choice(others)
            return pieces

        with patch.object(tokenizer, "pieces_of", sampled):
            return super().steps(epoch)

    def loss(self, examples, count):
        if not self.options.get("crf"):
            return super().loss(examples, count)
        logits = self.model([example.passage for example in examples]).words
        gold = to_device(np.concatenate([e.words for e in examples]), self.processes.device)
        return self.crf_loss(logits, gold, examples) / count["words"]

    def crf_loss(self, logits, gold, examples):
        """The forward algorithm as a tree of products, so that a GPU needs few launches."""
        transitions = self.model.heads.transitions * 10  # Lets them learn at the head's rate.
        lengths = [len(example.words) for example in examples]
        scores = pad_sequence(logits.split(lengths), batch_first=True)
        tags = pad_sequence(gold.split(lengths), batch_first=True)
        real = to_device(np.arange(max(lengths)) < np.array(lengths)[:, None], gold.device)
        moves = transitions[tags[:, :-1], tags[:, 1:]] * real[:, 1:]
        right = logits.gather(1, gold[:, None]).sum() + moves.sum()
        stay = (torch.eye(len(transitions), device=gold.device) - 1) * 1e4
        steps = torch.where(real[:, 1:, None, None], transitions + scores[:, 1:, None], stay)
        while steps.shape[1] != 1:
            if steps.shape[1] % 2 or not steps.shape[1]:
                steps = torch.cat([steps, stay.expand(len(steps), 1, -1, -1)], dim=1)
            else:
                steps = (steps[:, 0::2, :, :, None] + steps[:, 1::2, None]).logsumexp(3)
        return (scores[:, 0, :, None] + steps[:, 0]).logsumexp((1, 2)).sum() - right

    def predict_dev(self):
        if self.options.get("crf"):
            self._decode = LearnedDecoder(self.model.description.tags)
            self._decode._transitions += self.model.heads.transitions.detach().cpu().numpy() * 10
        return super().predict_dev()


def trial(options, **arguments):
    with ExitStack() as patches:
        if options:
            patches.enter_context(patch.object(finetuning, "Labelling", Trial))
            patches.enter_context(patch.object(Trial, "options", options))
        if options.get("pool"):
            patches.enter_context(patch.object(Network, "forward", pooled_forward))
        return sparta.finetune(**arguments)
