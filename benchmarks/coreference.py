"""Event coreference against a cross-encoder, which reads every pair of sentences anew.

python benchmarks/coreference.py TRAIN.json DEV.json RUN [--epochs 1]

RUN is a finished run on the same files. The peer starts from the same encoder, and its
probabilities are clustered in the same way. Times are those of the processor, summed over threads.
"""

import argparse
import json
import random
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from sparta import Document, Predictor, read, score
from sparta.inference.clustering import cluster
from sparta.inputs.pairs import sentence_pairs
from sparta.models.devices import backend_for, best_device

BATCH = 16


def pairs_of(document):
    for earlier, later in zip(*sentence_pairs(len(document.sentences)), strict=True):
        a, b = document.sentences[earlier], document.sentences[later]
        yield " ".join(a.words), " ".join(b.words), int(a.event == b.event)


class CrossEncoder:
    def __init__(self, name):
        self.backend = backend_for(best_device())
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForSequenceClassification.from_pretrained(name, num_labels=2)
        self.model.to(self.backend.device)

    def logits(self, pairs):
        first, second, _ = zip(*pairs, strict=True)
        batch = self.tokenizer(first, second, padding=True, truncation=True, return_tensors="pt")
        is_half = self.backend.precision == "bf16"
        with torch.autocast(self.backend.device.type, torch.bfloat16, enabled=is_half):
            return self.model(**batch.to(self.backend.device)).logits.float()

    def train(self, documents, epochs):
        pairs = [pair for document in documents for pair in pairs_of(document)]
        pairs.sort(key=lambda pair: len(pair[0] + pair[1]))
        batches = [pairs[at : at + BATCH] for at in range(0, len(pairs), BATCH)] * epochs
        random.Random(1).shuffle(batches)
        self.model.get_input_embeddings().requires_grad_(False)
        optimiser = torch.optim.AdamW(self.model.train().parameters(), 5e-5, fused=True)
        for step, batch in enumerate(batches):
            done = (step + 0.5) / len(batches)
            optimiser.param_groups[0]["lr"] = 5e-5 * min(done / 0.1, (1 - done) / 0.9)
            gold = torch.tensor([pair[2] for pair in batch], device=self.backend.device)
            torch.nn.functional.cross_entropy(self.logits(batch), gold).backward()
            optimiser.step()
            optimiser.zero_grad()

    @torch.inference_mode()
    def chances(self, documents):
        self.model.eval()
        pairs = [pair for document in documents for pair in pairs_of(document)]
        order = np.argsort([len(pair[0] + pair[1]) for pair in pairs])
        found = np.zeros(len(pairs))
        for at in range(0, len(pairs), BATCH):
            own = order[at : at + BATCH]
            found[own] = self.logits([pairs[i] for i in own]).softmax(1)[:, 1].cpu().numpy()
        sizes = [len(sentence_pairs(len(d.sentences))[0]) for d in documents]
        return np.split(found, np.cumsum(sizes)[:-1])


def clustered(document, chances, threshold):
    events = cluster(chances, [True] * len(document.sentences), threshold)
    pairs = zip(document.sentences, events, strict=True)
    return replace(document, sentences=tuple(replace(s, event=e) for s, e in pairs))


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "dev", "run"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--epochs", type=int, default=1)
    options = parser.parse_args()
    dev, predictor = read(options.dev), Predictor(options.run)

    def ours(documents):
        return list(predictor.predict(documents))

    ours(dev[:2])
    predicted, seconds = timed(ours, dev)
    print(f"sparta: {score(dev, predicted)['f1']:.1f} CoNLL F1, dev in {seconds:.1f} s", flush=True)
    torch.manual_seed(1)
    peer = CrossEncoder(json.loads((options.run / "run.json").read_bytes())["settings"]["model"])
    _, training = timed(peer.train, read(options.train), options.epochs)
    chances, seconds = timed(peer.chances, dev)
    best = max(
        score(dev, [clustered(*pair, threshold) for pair in zip(dev, chances, strict=True)])["f1"]
        for threshold in np.arange(1, 10) / 10
    )
    print(f"peer: {best:.1f} CoNLL F1, dev in {seconds:.1f} s, trained in {training:.0f} s")
    sentences = cycle(sentence for document in dev for sentence in document.sentences)
    for size, count in ((3, 100), (100, 1)):
        documents = [Document(tuple(islice(sentences, size))) for _ in range(count)]
        own, other = (timed(work, documents)[1] / count for work in (ours, peer.chances))
        print(f"{size} sentences: {1000 * own:.0f} ms, the peer {1000 * other:.0f} ms", flush=True)


if __name__ == "__main__":
    main()
