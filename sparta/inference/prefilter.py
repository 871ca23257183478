"""A cheap first pass, in which the model reads only the text around likely triggers.

Which words those are is learnt from the model itself: it tags some of the bundled sample, and a
linear score on its word embeddings is fitted to the triggers that it marks.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from heapq import nlargest
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from sparta.document import Document, Sentence
from sparta.errors import InputError
from sparta.formats.reading import stream
from sparta.highlighting import TRIGGER
from sparta.inference.decoding import Probabilities
from sparta.runtime.jobs import batched
from sparta.shared_task.layout import find_data, sample_dir
from sparta.subtasks import DOCUMENTS, SPANS

if TYPE_CHECKING:
    from sparta.inference.predictor import Predictor

PREFILTERED = "prefiltered"
"""The column that says whether only excerpts of an article were read."""
MOST_EXCERPTS = 6
WORDS_EACH_SIDE = 15
# A word gets an excerpt if it scores above this share of the sample's vocabulary.
LEAST_RANK = 0.95
# Excerpts lack their context, so the bar is this share of the model's own, or of a lenient one's.
LEEWAY, LENIENT_THRESHOLD = 0.65, 0.2
# A shorter article is read whole at once, since its excerpts would cost nearly as much.
_FEWEST_WORDS = 60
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
        self._table = next(tables)
        thresholds = (description.document_threshold for description in predictor.descriptions)
        self._least_probability = LEEWAY * min(LENIENT_THRESHOLD, *thresholds)
        self._scores: dict[str, float] = {}
        self._weights, self._least_score = self._fit()
        self._read: dict[bytes, tuple[Document, bool]] = {}
        """The newest results, by the hash of what the model reads."""
        self._words_read = 0

    def predict(self, articles: Iterable[Document]) -> Iterator[Document]:
        """As the predictor does, but an article may be rejected by its excerpts."""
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
        long = [i for i, article in enumerate(articles) if len(article.words) >= _FEWEST_WORDS]
        estimates = self._estimates([articles[index] for index in long])
        # Decoding calibrates the probability that is shown.
        judged = self._predictor.decode([Document()] * len(long), estimates)
        rejected = {
            index: shown.probability
            for index, raw, shown in zip(long, estimates, judged, strict=True)
            if raw.document < self._least_probability
        }
        whole = self._predictor.predict(a for i, a in enumerate(articles) if i not in rejected)
        for index, article in enumerate(articles):
            if index in rejected:
                yield replace(article, label=0, probability=rejected[index]), True
            else:
                yield next(whole), False

    def _estimates(self, articles: list[Document]) -> list[Probabilities]:
        """The document head takes the mean of its sentences' odds. Unread ones count as 0."""
        excerpts = list(map(self.excerpts, articles))
        found = iter(self._predictor.probabilities([one for own in excerpts for one in own]))
        estimates = []
        for article, own in zip(articles, excerpts, strict=True):
            chances = np.array([one.document for one in islice(found, len(own))], np.float64)
            odds = (chances / (1 - chances + 1e-9)).sum() / len(article.sentences)
            estimates.append(Probabilities(None, None, odds / (1 + odds)))
        return estimates

    def _vectors(self, words: Sequence[str]) -> np.ndarray:
        """The direction of each word's longest piece, which is usually its stem."""
        spelled = self._tokenizer.backend.id_to_token
        pieces = self._tokenizer.pieces_of([word.lower() for word in words])
        stems = [max(own, key=lambda piece: len(spelled(piece) or "")) for own in pieces]
        vectors = self._table[stems].float().numpy()
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)

    def _fit(self) -> tuple[np.ndarray, float]:
        files = find_data(sample_dir()).train(SPANS).values()
        reports = [d for path in files for d in islice(stream(path), _REPORTS_PER_LANGUAGE)]
        chances = np.concatenate([found.words for found in self._predictor.probabilities(reports)])
        is_trigger = np.array([tag[2:] == TRIGGER for tag in self._predictor.decode.tags])
        words, index = np.unique([w.lower() for d in reports for w in d.words], return_inverse=True)
        targets = np.bincount(index, chances[:, is_trigger].sum(1)) / np.bincount(index)
        vectors = self._vectors(words.tolist())
        centred, ridge = vectors - vectors.mean(0), _RIDGE * np.eye(vectors.shape[1])
        weights = np.linalg.solve(centred.T @ centred + ridge, centred.T @ targets)
        return weights, float(np.quantile(vectors @ weights, LEAST_RANK))

    def excerpts(self, article: Document) -> list[Document]:
        """Its headline, and the words around its likeliest triggers, one to a sentence."""
        if len(self._scores) > _CACHED_WORDS:
            self._scores.clear()
        if new := list(set(article.words).difference(self._scores)):
            self._scores.update(
                zip(new, (self._vectors(new) @ self._weights).tolist(), strict=True)
            )
        score = self._scores.__getitem__
        best = [(max(s.words, key=score), s.words) for s in article.sentences]
        best = nlargest(MOST_EXCERPTS, best, key=lambda pair: score(pair[0]))
        found = [Document(article.headline.sentences)] if article.headline else []
        for rank, (word, words) in enumerate(best):
            if rank == 0 or score(word) >= self._least_score:
                at = words.index(word)
                near = words[max(0, at - WORDS_EACH_SIDE) : at + WORDS_EACH_SIDE + 1]
                found.append(Document((Sentence(near),)))
        return found


def _key(article: Document) -> bytes:
    read = [article.text, article.lang, article.headline and article.headline.text]
    return blake2b(repr(read).encode(errors="replace"), digest_size=16).digest()
