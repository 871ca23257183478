"""What target-language data is worth: F1 on one half of a parallel corpus's target side, after
training on the other half's English and one more file.

python benchmarks/downstream.py ENGLISH.txt TARGET.txt --lang pr [--seeds 1 2 3] [--rows ...]
"""

import argparse
import tempfile
from pathlib import Path
from random import Random

import sparta
from sparta.evaluation.scores import span_scores

ROWS = {
    "paper": "the paper's projection",
    "span": "sparta's projection",
    "self": "the English model's own labels",
    "few": "15 labelled documents",
    "upsampled": "15 labelled documents, three times over",
}


def write_row(row, out, lang, source, translation, english_run):
    if row in ("paper", "span"):
        options = {"translation": translation, "rule": row, "keep_all": row == "paper"}
        sparta.project(source, lang=lang, out=out, **options)
    elif row == "self":
        sparta.write_case(out, sparta.Predictor(english_run).predict(sparta.read(translation)))
    else:
        sparta.write_case(out, sparta.read(translation)[:15] * (3 if row == "upsampled" else 1))


def train_and_score(name, train, seed, run, gold):
    sparta.finetune(train=train, recipe="demo", epochs=6, seed=seed, out=run)
    f1 = span_scores(gold, list(sparta.Predictor(run).predict(gold)))["f1"]
    print(f"{name}, seed {seed}: F1 {f1:.2f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("english", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--lang", required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    given = parser.parse_args()
    pairs = list(zip(sparta.read(given.english), sparta.read(given.target), strict=True))
    Random(0).shuffle(pairs)
    half = len(pairs) // 2
    gold = [target for _, target in pairs[half:]]
    for seed in given.seeds:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            source, translation = folder / "en-train.txt", folder / "translation.txt"
            sparta.write_case(source, [english for english, _ in pairs[:half]])
            sparta.write_case(translation, [target for _, target in pairs[:half]])
            train_and_score("English alone", [source], seed, folder / "alone", gold)
            for row in given.rows:
                more = folder / f"{given.lang}-{row}.txt"
                write_row(row, more, given.lang, source, translation, folder / "alone")
                train_and_score(f"With {ROWS[row]}", [source, more], seed, folder / row, gold)
