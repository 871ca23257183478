"""Accuracy and speed of label projection, on two parallel CASE files that both have gold spans.

python benchmarks/projection.py pud-en.txt pud-pr.txt --lang pr
python benchmarks/projection.py pud-en.txt pud-pr.txt --lang pr --speed 200
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch

from sparta.document import Document, Sentence, runs_of, tags_of
from sparta.evaluation.scores import span_scores
from sparta.formats.reading import read
from sparta.translation.alignment import MBERT, Aligner, Alignment, Pair, align_words
from sparta.translation.projection import project_sentence
from sparta.translation.rules import RULES, Projection


def bridge_gaps(
    source: Sentence, words: Sequence[str], alignment: Alignment, lang: str
) -> Projection:
    """The plain baseline: each span's largest group of linked words, over gaps of two words."""
    runs, taken = [], np.zeros(len(words), dtype=bool)
    for label, span in runs_of(source.tags or ()):
        linked = np.flatnonzero(alignment.links[span].any(axis=0))
        group = max(np.split(linked, np.flatnonzero(np.diff(linked) > 3) + 1), key=len)
        if len(group) and not taken[place := range(group[0], group[-1] + 1)].any():
            taken[place] = True
            runs.append((label, place))
    return Projection(tuple(tags_of(runs, len(words))))


def measure_accuracy(sources: list[Sentence], golds: list[Sentence], lang: str) -> None:
    aligner = Aligner()
    pairs = [(source.words, gold.words) for source, gold in zip(sources, golds, strict=True)]
    rows = list(zip(sources, golds, aligner.align(pairs), strict=True))
    # The default rule was chosen on the first 50 sentences of every hundred.
    chosen_on = np.arange(len(rows)) % 100 < 50
    print(f"{'Span F1':<24}{'all':>8}{'chosen on':>12}{'held out':>12}")
    for name, rule in {"paper": RULES["paper"], "bridging": bridge_gaps, **RULES}.items():
        projected = [
            project_sentence(s, g.words, alignment, rule, lang) for s, g, alignment in rows
        ]
        sound = np.array([one.fault is None for one in projected])
        filters = {name: np.ones_like(sound)} | (
            {"span, filtered": sound} if name == "span" else {}
        )
        for title, kept in filters.items():
            scores = [
                span_scores(
                    [Document((golds[i],)) for i in np.flatnonzero(part)],
                    [Document((projected[i].sentence,)) for i in np.flatnonzero(part)],
                )["f1"]
                for part in (kept, kept & chosen_on, kept & ~chosen_on)
            ]
            print(f"{title:<24}{scores[0]:8.1f}{scores[1]:12.1f}{scores[2]:12.1f}")
    faults = Counter(one.fault.value for one in projected if one.fault)
    print(f"The filter keeps {sound.mean():.1%} of sentences and leaves out {dict(faults)}.")

    shifted = [(source, gold.words) for source, gold in zip(sources, golds[1:], strict=False)]
    alignments = aligner.align((source.words, words) for source, words in shifted)
    caught = [
        project_sentence(source, words, alignment, RULES["span"], lang).fault is not None
        for (source, words), alignment in zip(shifted, alignments, strict=True)
    ]
    print(f"Paired with the next sentence's translation, {np.mean(caught):.1%} are left out.")


class PairAtATime:
    """As SimAlign works: the whole float32 model on each pair, reading layer 8."""

    def __init__(self) -> None:
        from transformers import AutoModel, AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained(MBERT)
        self.model = AutoModel.from_pretrained(MBERT, dtype=torch.float32).eval()

    @torch.inference_mode()
    def align(self, pairs: Iterable[Pair]) -> Iterator[Alignment]:
        for pair in pairs:
            inputs = self.tokenizer(
                list(map(list, pair)), is_split_into_words=True, padding=True, return_tensors="pt"
            )
            states = self.model(**inputs, output_hidden_states=True).hidden_states[8]
            vectors, starts = [], []
            for side in (0, 1):
                owners = [word for word in inputs.word_ids(side) if word is not None]
                vectors.append(torch.nn.functional.normalize(states[side, 1 : len(owners) + 1]))
                starts.append(np.flatnonzero(np.diff(owners, prepend=-1)))
            yield align_words(((vectors[0] @ vectors[1].T).numpy() + 1) / 2, *starts)


def measure_speed(pairs: list[Pair]) -> None:
    seconds, links = [], []
    for name, aligner in {"pair at a time, float32": PairAtATime(), "sparta": Aligner()}.items():
        list(aligner.align(pairs[:16]))
        start = time.perf_counter()
        alignments = list(aligner.align(pairs))
        seconds.append(time.perf_counter() - start)
        links.append({(n, *at) for n, a in enumerate(alignments) for at in np.argwhere(a.links)})
        print(f"{name:<24}{len(pairs) / seconds[-1]:8.1f} pairs a second")
    shared = len(links[0] & links[1]) / len(links[0] | links[1])
    print(f"{seconds[0] / seconds[1]:.1f} times as fast, with {shared:.1%} of links the same.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("gold")
    parser.add_argument("--lang", required=True, choices=["es", "pr", "hi"])
    parser.add_argument("--speed", type=int, metavar="PAIRS", help="time this many pairs instead")
    options = parser.parse_args()
    sources, golds = (
        [sentence for document in read(path) for sentence in document.sentences]
        for path in (options.source, options.gold)
    )
    if options.speed:
        pairs = [(source.words, gold.words) for source, gold in zip(sources, golds, strict=True)]
        measure_speed(list(pairs[: options.speed]))
    else:
        measure_accuracy(sources, golds, options.lang)


if __name__ == "__main__":
    main()
