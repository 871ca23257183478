"""Fitting a model's probabilities to its dev set. No torch here."""

from collections.abc import Iterator, Sequence

import numpy as np

from sparta.evaluation.calibration import FEWEST_CASES, Curve, Scaling, fit_scaling, held_out_curve
from sparta.training.dev_scores import Pair

Case = tuple[float, bool, int]
"""A probability, whether what it speaks of is so, and the index of its document."""


def calibrate(
    pairs: Sequence[Pair], with_documents: bool
) -> tuple[dict[str, Scaling], dict[str, Curve]]:
    """For spans and for documents, wherever the dev set has enough of them."""
    scalings, curves = {}, {}
    articles = document_cases(pairs) if with_documents else []
    for level, cases in (("spans", list(span_cases(pairs))), ("documents", articles)):
        if len(cases) >= FEWEST_CASES:
            chances, are_right, documents = map(np.array, zip(*cases, strict=True))
            if level == "spans" or 0 < are_right.sum() < len(cases):
                scalings[level] = fit_scaling(chances, are_right)
                curves[level] = held_out_curve(chances, are_right, documents)
    return scalings, curves


def span_cases(pairs: Sequence[Pair]) -> Iterator[Case]:
    for index, (gold, predicted) in enumerate(pairs):
        wanted = {(span.label, span.sentence, span.words) for span in gold.spans}
        for span in predicted.spans if gold.is_tagged else ():
            yield span.confidence or 0.0, (span.label, span.sentence, span.words) in wanted, index


def document_cases(pairs: Sequence[Pair]) -> list[Case]:
    """Span files hold mostly protests, so they count only where no other documents do."""
    cases = [
        (gold.is_tagged, (predicted.probability, gold.label == 1, index))
        for index, (gold, predicted) in enumerate(pairs)
        if gold.label is not None and predicted.probability is not None
    ]
    own = [case for is_tagged, case in cases if not is_tagged]
    return own if len(own) >= FEWEST_CASES else [case for _, case in cases]
