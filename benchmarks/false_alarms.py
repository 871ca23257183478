"""The share of articles, with and without a protest, for which a model gives rows.

python benchmarks/false_alarms.py ARTICLES.json RUN...

ARTICLES.json is a labelled subtask 1 file. An article with a trigger has rows in mentions.csv. It
has one in events.csv only if its protest has happened.
"""

import sys

from sparta import Document, Extractor, read


def rates(articles, run):
    """In per cent, by what was found and by the articles' gold label."""
    found = {kind: {0: [], 1: []} for kind in ("a trigger", "an event")}
    texts = (Document(text=article.text, lang=article.lang) for article in articles)
    for gold, article in zip(articles, Extractor(run).stream(texts), strict=True):
        found["a trigger"][gold.label].append(any(s.label == "trigger" for s in article.spans))
        found["an event"][gold.label].append(bool(article.events))
    return {
        kind: {label: 100 * sum(hits) / len(hits) for label, hits in by_label.items()}
        for kind, by_label in found.items()
    }


if __name__ == "__main__":
    labelled = read(sys.argv[1])
    protests = sum(article.label for article in labelled)
    for name in sys.argv[2:]:
        for kind, rate in rates(labelled, name).items():
            print(
                f"{name}: {kind} in {rate[0]:.1f}% of {len(labelled) - protests} other articles "
                f"and {rate[1]:.1f}% of {protests} protest articles"
            )
