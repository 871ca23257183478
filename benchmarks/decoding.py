"""A tagger's span F1 with each decoding, and in plain transformers with each word's best tag.

python benchmarks/decoding.py GOLD.txt RUN...
"""

import sys
from dataclasses import replace
from itertools import islice

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from sparta import read
from sparta.evaluation.scores import span_scores
from sparta.inference.decoding import Decoder
from sparta.inference.probabilities import probabilities_of
from sparta.models.checkpoint import open_checkpoint
from sparta.models.devices import backend_for, best_device
from sparta.models.network import load_network


def by_sparta(documents, checkpoint):
    network = load_network(checkpoint).for_inference(backend_for(best_device()))
    found = probabilities_of(network, documents)
    probabilities = [found[index] for index in range(len(documents))]
    for name, odds in (("spans", network.description.split_odds), ("path", None)):
        decode = Decoder([replace(network.description, split_odds=odds)])
        yield name, list(decode(documents, probabilities))


@torch.inference_mode()
def by_transformers(documents, folder):
    """Each document is read whole, so it must fit the encoder."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForTokenClassification.from_pretrained(folder)
    for document in documents:
        inputs = tokenizer(list(document.words), is_split_into_words=True, return_tensors="pt")
        best = model(**inputs).logits[0].argmax(1).tolist()
        firsts = (inputs.word_to_tokens(word).start for word in range(len(document.words)))
        tags = (model.config.id2label[best[first]] for first in firsts)
        sentences = (replace(s, tags=tuple(islice(tags, len(s.words)))) for s in document.sentences)
        yield replace(document, sentences=tuple(sentences))


if __name__ == "__main__":
    gold = read(sys.argv[1])
    for run in sys.argv[2:]:
        checkpoint = open_checkpoint(run)
        rows = dict(by_sparta(gold, checkpoint))
        rows["transformers"] = list(by_transformers(gold, checkpoint.folder))
        scores = (f"{name} {span_scores(gold, row)['f1']:.2f}" for name, row in rows.items())
        print(f"{run}: {', '.join(scores)}")
