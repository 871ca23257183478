"""A cheap first pass, in which the model reads only the few sentences that may name a protest.

Which words those are is learnt from the model itself: it tags some of the bundled sample, and a
linear score on its word embeddings is fitted to the triggers that it marks.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.reading import stream
from sparta.highlighting import TRIGGER
from sparta.runtime.jobs import batched
from sparta.shared_task.layout import find_data, sample_dir
from sparta.subtasks import DOCUMENTS, SPANS

if TYPE_CHECKING:
    from sparta.inference.predictor import Predictor

PREFILTERED = "prefiltered"
"""The column that says whether only an article's excerpt was read."""
EXCERPT_SENTENCES = 2
# Far below any model's own threshold, since an excerpt lacks its context.
LEAST_PROBABILITY = 0.02
_REPORTS_PER_LANGUAGE = 40
_ANSWERS = ("sentences", "headline", "label", "probability")
_RIDGE = 1.0
_CACHED_WORDS = 300_000
_BLOCK_ARTICLES = 256


class Prefilter:
    def __init__(self, predictor: "Predictor") -> None:
        if DOCUMENTS not in predictor.subtasks or TRIGGER not in predictor.labels:
            raise InputError(
                "--prefilter needs a model that both tags triggers and rejects other news. "
                "Train one with `sparta finetune --recipe joint`."
            )
        self._predictor, checkpoint = predictor, predictor.checkpoints[0]
        self._tokenizer = checkpoint.tokenizer
        tables = (t for name, t in checkpoint.weights().items() if "word_embeddings" in name)
        self._table = next(tables).float().numpy()
        self._scores: dict[str, float] = {}
        self._weights = self._fit()
        self._read: dict[bytes, tuple[Document, bool]] = {}
        """The newest results, by the hash of what the model reads."""
        self._words_read = 0

    def predict(self, articles: Iterable[Document]) -> Iterator[Document]:
        """As the predictor does, but a rejected excerpt stands for its article."""
        for block in batched(articles, _BLOCK_ARTICLES):
            keys = list(map(_key, block))
            new = {key: a for key, a in zip(keys, block, strict=True) if key not in self._read}
            self._read.update(zip(new, self._judged(list(new.values())), strict=True))
            for key, article in zip(keys, block, strict=True):
                found, is_skipped = self._read[key]
                answers = {name: getattr(found, name) for name in _ANSWERS}
                yield replace(article, meta={**article.meta, PREFILTERED: is_skipped}, **answers)
            self._words_read += sum(len(self._read[key][0].words) for key in new)
            while self._words_read > _CACHED_WORDS:
                self._words_read -= len(self._read.pop(next(iter(self._read)))[0].words)

    def _judged(self, articles: list[Document]) -> Iterator[tuple[Document, bool]]:
        # A short article is read whole at once, since its excerpt would cost nearly as much.
        long = [i for i, a in enumerate(articles) if len(a.sentences) > 2 * EXCERPT_SENTENCES]
        excerpts = [self.excerpt(articles[index]) for index in long]
        found = self._predictor.probabilities(excerpts)
        rejected = {
            index: judged.probability
            for index, chances, judged in zip(
                long, found, self._predictor.decode(excerpts, found), strict=True
            )
            if chances.document < LEAST_PROBABILITY and not judged.label
        }
        whole = self._predictor.predict(a for i, a in enumerate(articles) if i not in rejected)
        for index, article in enumerate(articles):
            if index in rejected:
                yield replace(article, label=0, probability=rejected[index]), True
            else:
                yield next(whole), False

    def _vectors(self, words: Sequence[str]) -> np.ndarray:
        """The direction of each word's longest piece, which is usually its stem."""
        spelled = self._tokenizer.backend.id_to_token
        pieces = self._tokenizer.pieces_of([word.lower() for word in words])
        vectors = self._table[
            [max(own, key=lambda piece: len(spelled(piece) or "")) for own in pieces]
        ]
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)

    def _fit(self) -> np.ndarray:
        files = find_data(sample_dir()).train(SPANS).values()
        reports = [d for path in files for d in islice(stream(path), _REPORTS_PER_LANGUAGE)]
        chances = np.concatenate([found.words for found in self._predictor.probabilities(reports)])
        is_trigger = np.array([tag[2:] == TRIGGER for tag in self._predictor.decode.tags])
        words, index = np.unique([w.lower() for d in reports for w in d.words], return_inverse=True)
        targets = np.bincount(index, chances[:, is_trigger].sum(1)) / np.bincount(index)
        vectors = self._vectors(words.tolist())
        vectors -= vectors.mean(0)
        ridge = _RIDGE * np.eye(vectors.shape[1])
        return np.linalg.solve(vectors.T @ vectors + ridge, vectors.T @ targets)

    def excerpt(self, article: Document) -> Document:
        """Its sentences with the likeliest triggers, in their order, after its headline."""
        if len(self._scores) > _CACHED_WORDS:
            self._scores.clear()
        if new := list(set(article.words).difference(self._scores)):
            self._scores.update(
                zip(new, (self._vectors(new) @ self._weights).tolist(), strict=True)
            )
        best = [max(map(self._scores.__getitem__, s.words)) for s in article.sentences]
        chosen = sorted(np.argsort(best, kind="stable")[-EXCERPT_SENTENCES:].tolist())
        opening = article.headline.sentences if article.headline else ()
        return Document((*opening, *(article.sentences[index] for index in chosen)))


def _key(article: Document) -> bytes:
    read = [article.text, article.lang, article.headline and article.headline.text]
    return blake2b(repr(read).encode(errors="replace"), digest_size=16).digest()
