"""sparta beside transformers' Trainer and pipeline: whole commands, on the same documents.

python benchmarks/speed.py LABELLED.txt [--model NAME] [--stock] [--tagger RUN --gold FILE]
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

from commands import Measured, measure, sparta

from sparta import Predictor, read, write_case
from sparta.evaluation.scores import span_scores
from sparta.models.checkpoint import open_checkpoint

PEERS = Path(__file__).with_name("peers.py")


def show(name: str, measured: Measured, amount: int, unit: str, peer: Measured) -> None:
    print(
        f"  {name:28}{measured.seconds:7.1f} s{amount / measured.seconds:9,.0f} {unit}/s"
        f"{peer.seconds / measured.seconds:7.2f}x speed{measured.gigabytes:7.2f} GB"
        f"{measured.gigabytes / peer.gigabytes:6.2f}x memory",
        flush=True,
    )


def training(given: argparse.Namespace, folder: Path) -> Path:
    documents = read(given.labelled)
    train = [document for index, document in enumerate(documents) if index % 10]
    write_case(folder / "train.txt", train * given.train_copies)
    write_case(folder / "dev.txt", documents[::10])
    checkpoint = open_checkpoint(given.model)
    pieces = sum(len(word) for d in train for word in checkpoint.tokenizer.pieces_of(d.words))
    pieces *= given.train_copies * given.epochs
    job = ["--model", checkpoint.folder, "--epochs", given.epochs]
    job += ["--train", folder / "train.txt", "--dev", folder / "dev.txt"]
    print(f"Training on {pieces:,} pieces")
    tuned = measure(PEERS, "train", *job, "--tuned", "--out", folder / "tuned")
    show("Trainer, tuned", tuned, pieces, "pieces", tuned)
    if given.stock:
        stock = measure(PEERS, "train", *job, "--out", folder / "stock")
        show("Trainer, float32", stock, pieces, "pieces", tuned)
    ours = sparta("finetune", *job, "--recipe", "paper", "--reorder", 0, "--out", folder / "run")
    show("sparta finetune", ours, pieces, "pieces", tuned)
    loops = (tuned.result["seconds"], ours.result["seconds"])
    print("  Without start-up: {:.1f} s against {:.1f} s".format(*loops))
    return folder / "run"


def prediction(given: argparse.Namespace, run: Path, folder: Path) -> None:
    documents = [
        replace(d, sentences=tuple(replace(s, tags=None) for s in d.sentences))
        for d in read(given.labelled)
    ] * given.test_copies
    write_case(folder / "test.txt", documents)
    write_case(folder / "one.txt", [min(documents, key=lambda document: len(document.words))])
    words = sum(len(document.words) for document in documents)
    print(f"Predicting {words:,} words")
    job = ["--model", run / "model", "--test", folder / "test.txt"]
    tuned = measure(PEERS, "predict", *job, "--tuned", "--out", folder / "tuned.json")
    show("pipeline, tuned", tuned, words, "words", tuned)
    if given.stock:
        stock = measure(PEERS, "predict", *job, "--out", folder / "stock.json")
        show("pipeline, float32", stock, words, "words", tuned)
    for options in ([], ["--fast"])[: 1 if given.no_fast else 2]:
        out = folder / f"zips{len(options)}"
        ours = sparta("predict", *job, *options, "--force", "--out", out)
        show(" ".join(["sparta predict", *options]), ours, words, "words", tuned)
    job[-1] = folder / "one.txt"
    cold = measure(PEERS, "predict", *job, "--tuned", "--out", folder / "one.json")
    ours = sparta("predict", *job, "--force", "--out", folder / "one")
    print(f"One short document: {ours.seconds:.1f} s against the pipeline's {cold.seconds:.1f} s")


def agreement(run: Path, gold_file: Path) -> None:
    gold = read(gold_file)
    modes = {"float32": {"precision": "float32"}, "default": {}, "--fast": {"fast": True}}
    tags = {}
    for name, options in modes.items():
        predicted = list(Predictor(run, **options).predict(gold))
        tags[name] = [tag for d in predicted for sentence in d.sentences for tag in sentence.tags]
        same = sum(map(str.__eq__, tags[name], tags["float32"])) / len(tags[name])
        f1 = span_scores(gold, predicted)["f1"]
        print(f"  {name:10} span F1 {f1:.2f}, same tag as float32 {same:.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path, help="a subtask 4 training file")
    parser.add_argument("--model", default="FacebookAI/xlm-roberta-base")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--train-copies", type=int, default=1)
    parser.add_argument("--test-copies", type=int, default=5, help="0 skips prediction")
    parser.add_argument("--stock", action="store_true", help="also time the float32 peers")
    parser.add_argument("--no-fast", action="store_true", help="skip --fast, as on a GPU")
    parser.add_argument("--tagger", type=Path, help="a trained run: skips training")
    parser.add_argument("--gold", type=Path, help="compare the precisions' tags on this file")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run = given.tagger or training(given, Path(folder))
        if given.test_copies:
            prediction(given, run, Path(folder))
        if given.gold:
            agreement(run, given.gold)


if __name__ == "__main__":
    main()
