"""A run's expected calibration error on labelled files that played no part in its fit.

python benchmarks/calibration.py RUN FILE...
"""

import argparse

import numpy as np

from sparta import Predictor, read
from sparta.evaluation.calibration import calibration_error
from sparta.training.calibrating import document_cases, span_cases
from sparta.training.supervision import with_coarse_labels


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("files", nargs="+")
    options = parser.parse_args()
    gold = [d for path in options.files for d in read(path)]
    gold = [with_coarse_labels(d) if d.is_tagged else d for d in gold]
    pairs = list(zip(gold, Predictor(options.run).predict(gold), strict=True))
    for level, cases in (("spans", list(span_cases(pairs))), ("documents", document_cases(pairs))):
        if cases:
            chances, are_right, _ = map(np.array, zip(*cases, strict=True))
            print(f"{level}: {calibration_error(chances, are_right):.3f} over {len(cases)}")


if __name__ == "__main__":
    main()
