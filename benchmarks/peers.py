"""The same jobs done with plain transformers, each as a whole command for speed.py to time."""

import argparse
import json
from itertools import chain
from pathlib import Path

import numpy as np
import torch
import transformers

from sparta import read
from sparta.document import runs_of
from sparta.models.devices import backend_for, best_device


def in_bf16(arguments: argparse.Namespace) -> bool:
    return arguments.tuned and backend_for(best_device()).precision == "bf16"


def train(arguments: argparse.Namespace) -> None:
    """The Trainer. It saves nothing, and scores dev only once, with --score."""
    documents = {"train": read(arguments.train), "dev": read(arguments.dev)}
    every = chain(*documents.values())
    tags = sorted({tag for d in every for sentence in d.sentences for tag in sentence.tags})
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)

    def features(part: str) -> list[dict]:
        encoded = tokenizer(
            [document.words for document in documents[part]],
            is_split_into_words=True,
            truncation=True,
            max_length=512,
            stride=64,
            return_overflowing_tokens=True,
        )
        rows = []
        for row, source in enumerate(encoded["overflow_to_sample_mapping"]):
            gold = [tag for s in documents[part][source].sentences for tag in s.tags]
            words = encoded.word_ids(row)
            labels = [
                -100 if word is None or word == before else tags.index(gold[word])
                for before, word in zip([None, *words], words, strict=False)
            ]
            rows.append({"input_ids": encoded["input_ids"][row], "labels": labels})
        return rows

    def score(result: transformers.EvalPrediction) -> dict:
        known = result.label_ids != -100
        gold, found = (
            set(runs_of([tags[i] for i in ids[known]]))
            for ids in (result.label_ids, np.argmax(result.predictions, -1))
        )
        return {"f1": 200 * len(gold & found) / (len(gold) + len(found))}

    # A GPU takes the whole step at once. A CPU is faster with small, less padded batches.
    batch = arguments.batch_size if torch.cuda.is_available() else 4
    trainer = transformers.Trainer(
        transformers.AutoModelForTokenClassification.from_pretrained(
            arguments.model, id2label=dict(enumerate(tags))
        ),
        transformers.TrainingArguments(
            arguments.out,
            num_train_epochs=arguments.epochs,
            per_device_train_batch_size=batch,
            per_device_eval_batch_size=batch,
            gradient_accumulation_steps=arguments.batch_size // batch,
            learning_rate=arguments.rate,
            weight_decay=0.001,
            warmup_steps=0.1,
            optim="adamw_torch_fused",
            bf16=in_bf16(arguments),
            train_sampling_strategy="group_by_length" if arguments.tuned else "random",
            use_cpu=not torch.cuda.is_available(),
            save_strategy="no",
            report_to=[],
        ),
        transformers.DataCollatorForTokenClassification(tokenizer),
        features("train"),
        features("dev"),
        compute_metrics=score,
    )
    result = trainer.train()
    f1 = trainer.evaluate()["eval_f1"] if arguments.score else None
    print(json.dumps({"seconds": result.metrics["train_runtime"], "f1": f1}))


def predict(arguments: argparse.Namespace) -> None:
    texts = [" ".join(document.words) for document in read(arguments.test)]
    batched = arguments.tuned and torch.cuda.is_available()
    tagger = transformers.pipeline(
        "token-classification",
        arguments.model,
        dtype=torch.bfloat16 if in_bf16(arguments) else torch.float32,
        aggregation_strategy="first",
        stride=64,
        # On a CPU one document at a time is fastest, since it needs no padding.
        batch_size=64 if batched else 1,
    )
    spans = tagger(sorted(texts, key=len) if batched else texts)
    Path(arguments.out).write_text(json.dumps(spans, default=float))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["train", "predict"])
    for name in ("model", "train", "dev", "test", "out"):
        parser.add_argument(f"--{name}")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--batch-size", type=int, default=20)
    parser.add_argument("--rate", type=float, default=2e-5)
    parser.add_argument("--score", action="store_true")
    parser.add_argument("--tuned", action="store_true")
    given = parser.parse_args()
    {"train": train, "predict": predict}[given.job](given)
