"""What projected training data is worth: target-language F1 on one part of a parallel corpus,
after training on the other part's English, alone and with each projection.

python benchmarks/downstream.py ENGLISH.txt TARGET.txt --lang pr [--seeds 1 2 3]
"""

import argparse
import tempfile
from pathlib import Path
from random import Random

import sparta
from sparta.evaluation.scoring import span_scores

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("english", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--lang", required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    given = parser.parse_args()
    pairs = list(zip(sparta.read(given.english), sparta.read(given.target), strict=True))
    Random(0).shuffle(pairs)
    half = len(pairs) // 2
    gold = [target for _, target in pairs[half:]]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        source, translation = folder / "en-train.txt", folder / "translation.txt"
        sparta.write_case(source, [english for english, _ in pairs[:half]])
        sparta.write_case(translation, [target for _, target in pairs[:half]])
        rows = {"English alone": [source]}
        for rule in ("paper", "span"):
            out = folder / f"{given.lang}-{rule}.txt"
            options = {"translation": translation, "rule": rule, "keep_all": rule == "paper"}
            sparta.project(source, lang=given.lang, out=out, **options)
            rows[f"with the {rule} rule"] = [source, out]
        for seed in given.seeds:
            for name, train in rows.items():
                run = folder / f"{name} {seed}"
                sparta.finetune(train=train, recipe="demo", epochs=6, seed=seed, out=run)
                f1 = span_scores(gold, list(sparta.Predictor(run).predict(gold)))["f1"]
                print(f"{name}, seed {seed}: F1 {f1:.2f}", flush=True)
