"""The share of articles, with and without a protest, in which a model finds any trigger.

python benchmarks/false_alarms.py ARTICLES.json RUN...
"""

import sys

from sparta import Predictor, read


def trigger_rates(articles, run):
    """In per cent, by the articles' gold label."""
    found = {0: [], 1: []}
    for gold, predicted in zip(articles, Predictor(run).predict(articles), strict=True):
        found[gold.label].append(any(span.label == "trigger" for span in predicted.spans))
    return {label: 100 * sum(hits) / len(hits) for label, hits in found.items()}


if __name__ == "__main__":
    labelled = read(sys.argv[1])
    for name in sys.argv[2:]:
        rates = trigger_rates(labelled, name)
        print(f"{name}: {rates[0]:.1f}% of other articles, {rates[1]:.1f}% of protest articles")
