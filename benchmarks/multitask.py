"""The multi-task model beside a plain one that pads to 128 and takes one document a pass.

python benchmarks/multitask.py LABELLED.txt [--model NAME] [--steps N]

Both take the same optimiser steps of 16 documents with all three losses, in the same precision.
Loading is not timed.
"""

import argparse
import tempfile
import time
from pathlib import Path

import torch
import torch.nn.functional as F
import transformers
from torch import nn

from sparta import read
from sparta.models.checkpoint import open_checkpoint
from sparta.models.description import Description
from sparta.models.devices import backend_for, best_device
from sparta.models.multitask import Classifier
from sparta.models.network import Network
from sparta.training.labelling import Labelling
from sparta.training.loop import Trainer
from sparta.training.processes import Processes
from sparta.training.recipes import resolve
from sparta.training.settings import FinetuneSettings
from sparta.training.supervision import with_coarse_labels


class Plain(nn.Module):
    def __init__(self, folder, tags):
        super().__init__()
        self.tags, self.tokenizer = tags, transformers.AutoTokenizer.from_pretrained(folder)
        self.encoder = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
        shape = {"hidden_size": 512, "num_layers": 2, "bidirectional": True, "batch_first": True}
        self.within = nn.GRU(self.encoder.config.hidden_size, **shape)
        self.across = nn.GRU(1024, **shape)
        self.heads = nn.ModuleList(Classifier(1024, n, 0.1) for n in (len(tags), 1, 1))

    def forward(self, document):
        batch = self.tokenizer(
            [list(sentence.words) for sentence in document.sentences],
            is_split_into_words=True,
            padding="max_length",
            truncation=True,
            max_length=128,
            return_tensors="pt",
        )
        gold = torch.full_like(batch.input_ids, -100)
        for row, sentence in enumerate(document.sentences):
            for column, word in enumerate(words := batch.word_ids(row)):
                if word is not None and words[column - 1] != word:
                    gold[row, column] = self.tags.index(sentence.tags[word])
        device = self.encoder.device
        pieces, last = self.within(self.encoder(**batch.to(device)).last_hidden_state)
        sentences, last = self.across(torch.cat([*last[-2:]], dim=1)[None])
        coarse = [sentence.label for sentence in document.sentences], [document.label]
        logits = self.heads[1](sentences[0]), self.heads[2](torch.cat([*last[-2:]], dim=1))
        loss = F.cross_entropy(self.heads[0](pieces).flatten(0, 1), gold.flatten().to(device))
        for scores, labels in zip(logits, coarse, strict=True):
            targets = torch.tensor(labels, device=device).float()
            loss = loss + F.binary_cross_entropy_with_logits(scores[:, 0].float(), targets)
        return loss


def plain_seconds(folder, documents, tags):
    device = best_device()
    model = Plain(folder, tags).to(device).train()
    optimiser = torch.optim.AdamW(model.parameters(), 2e-5, fused=True)
    bf16 = backend_for(device).precision == "bf16"
    start = time.perf_counter()
    for first in range(0, len(documents), 16):
        for document in documents[first : first + 16]:
            with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
                loss = model(document) / 16
            loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    loss.item()
    return time.perf_counter() - start


def our_seconds(checkpoint, documents, tags, folder):
    settings, processes = resolve(FinetuneSettings, "multitask", {}), Processes()
    network = Network(checkpoint, Description(tags, True, True, "multitask", True, 128))
    task = Labelling(network, documents, [], settings, processes)
    trainer = Trainer(task, settings, processes, folder)
    start = time.perf_counter()
    for step in task.steps(0):
        trainer.take_step(step, 1.0)
    trainer.optimiser.gradient[0].item()
    return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--model", default=resolve(FinetuneSettings, "multitask", {}).model)
    parser.add_argument("--steps", type=int, default=2)
    given = parser.parse_args()
    documents = list(map(with_coarse_labels, read(given.labelled)[: 16 * given.steps]))
    tags = tuple(sorted({tag for d in documents for s in d.sentences for tag in s.tags}))
    checkpoint = open_checkpoint(given.model)
    with tempfile.TemporaryDirectory() as folder:
        ours = our_seconds(checkpoint, documents, tags, Path(folder))
    plain = plain_seconds(checkpoint.folder, documents, tags)
    print(f"{len(documents)} documents: {ours:.1f} s against {plain:.1f} s, {plain / ours:.1f}x")
