"""The two ways to carry a sentence's spans over to its translation. Both write valid IOB2."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sparta.document import Sentence, runs_of, tags_of
from sparta.translation.alignment import Alignment
from sparta.translation.function_words import (
    ARTICLES,
    PREPOSITIONS,
    is_content_word,
    is_function_word,
    is_punctuation,
)

_MAX_GAP = 2
_CLAUSE_MARKS = frozenset(",;:.!?()—।")
_OPENER_OF = {")": "(", "]": "[", "''": "``", "”": "“", "»": "«", '"': '"'}
_NOBODY = -1


@dataclass(frozen=True, slots=True)
class Projection:
    tags: tuple[str, ...]
    lost: int = 0
    """How many of the source's spans have no counterpart."""
    torn: int = 0
    """How many were placed with a word left behind elsewhere in the sentence."""


Rule = Callable[[Sentence, Sequence[str], Alignment, str], Projection]


def copy_words(
    source: Sentence, words: Sequence[str], alignment: Alignment, lang: str
) -> Projection:
    """The paper's rule: a word takes the label of the last source word that it is linked to."""
    tags = source.tags or ()
    copied = {int(j): int(i) for i, j in zip(*alignment.links.nonzero(), strict=True)}
    labels = [tags[copied[j]][2:] if j in copied else "" for j in range(len(words))]
    # B and I are set afresh, since the translation may have put the words in another order.
    runs = runs_of([f"I-{label}" if label else "O" for label in labels])
    lost = sum(set(copied.values()).isdisjoint(span) for _, span in runs_of(tags))
    return Projection(tuple(tags_of(runs, len(words))), lost)


def carry_spans(
    source: Sentence, words: Sequence[str], alignment: Alignment, lang: str
) -> Projection:
    """The default rule: each span becomes one unbroken span, or is lost."""
    spans = list(runs_of(source.tags or ()))
    if not spans:
        return Projection(("O",) * len(words))
    placement = _Placement(source.words, [span for _, span in spans], words, alignment, lang)
    places = placement.places()
    torn = sum(placement.is_torn(k, place) for k, place in enumerate(places) if place)
    runs = [(label, place) for (label, _), place in zip(spans, places, strict=True) if place]
    return Projection(tuple(tags_of(runs, len(words))), len(spans) - len(runs), torn)


RULES: dict[str, Rule] = {"span": carry_spans, "paper": copy_words}


class _Placement:
    """Finds room for the spans of one sentence. A target word has one owner, so none overlap."""

    def __init__(
        self,
        source: Sequence[str],
        spans: list[range],
        words: Sequence[str],
        alignment: Alignment,
        lang: str,
    ) -> None:
        self.source, self.spans, self.words, self.lang = source, spans, words, lang
        self.similarity, self.links = alignment.similarity, alignment.links
        self.best_source = self.similarity.argmax(axis=0)
        self.is_mark = np.array([is_punctuation(word) for word in words])
        self.is_content = ~self.is_mark & [not self._is_grammar(j) for j in range(len(words))]
        self.owner = np.full(len(words), _NOBODY)

    def places(self) -> list[range]:
        """Each span's words in the translation: an empty range if it is lost."""
        self._share_out_linked_words()
        places = [self._best_cluster(k) for k in range(len(self.spans))]
        self.owner[:] = _NOBODY
        for k, place in enumerate(places):
            self.owner[place] = k
        for step in (self._rescue, self._grow, self._add_grammar, self._close_brackets):
            for k, place in enumerate(places):
                if place or step == self._rescue:
                    places[k] = step(k, place)
                    self.owner[places[k]] = k
        return places

    def is_torn(self, k: int, place: range) -> bool:
        """Whether one of the span's content words has a counterpart, but not in `place`."""
        return any(
            (self.links[i] & self.is_content).any() and not self.links[i, place].any()
            for i in self.spans[k]
            if is_content_word(self.source[i], "en")
        )

    def _is_grammar(self, j: int) -> bool:
        """A function word, unless it is part of a name: La Habana, or `de` in Ana de Palacio."""
        word = self.words[j]
        if not is_function_word(word, self.lang):
            return False
        opens_sentence = self.is_mark[:j].all() or self.words[j - 1] in ("``", '"', "“", "«", ":")
        if word.istitle() and not opens_sentence:
            return False
        return word != self.source[self.best_source[j]] or is_function_word(word, "en")

    def _share_out_linked_words(self) -> None:
        """A content word goes to the closest of the spans that it is linked to."""
        strength = np.where(self.links & self.is_content, self.similarity, 0)
        claims = np.array([strength[span].max(axis=0) for span in self.spans])
        self.owner = np.where(claims.any(axis=0), claims.argmax(axis=0), _NOBODY)

    def _best_cluster(self, k: int) -> range:
        """Bridge small gaps between the span's words, and keep the stretch that covers it best."""
        span = self.spans[k]
        clusters: list[list[int]] = []
        for j in np.flatnonzero(self.owner == k).tolist():
            if clusters and self._can_bridge(span, range(clusters[-1][-1] + 1, j)):
                clusters[-1].append(j)
            else:
                clusters.append([j])
        if not clusters:
            return range(0)
        strength = self.similarity[span] * self.links[span]
        best = max(clusters, key=lambda cluster: strength[:, cluster].max(axis=1).sum())
        return range(best[0], best[-1] + 1)

    def _can_bridge(self, span: range, gap: range) -> bool:
        strangers = [j for j in gap if not self.links[span, j].any()]
        if len(strangers) > _MAX_GAP or (self.owner[gap] != _NOBODY).any():
            return False
        has_marks = any(is_punctuation(self.source[i]) for i in span)
        return has_marks or _CLAUSE_MARKS.isdisjoint(self.words[j] for j in strangers)

    def _is_stray_of(self, k: int, j: int) -> bool:
        """Whether word `j` is left over, and more like span `k` than like any other source word."""
        return (
            self._is_free(j)
            and self.is_content[j]
            and self.best_source[j] in self.spans[k]
            and not np.delete(self.links[:, j], self.spans[k]).any()
        )

    def _is_free(self, j: int) -> bool:
        return 0 <= j < len(self.words) and self.owner[j] == _NOBODY

    def _rescue(self, k: int, place: range) -> range:
        """A span with no linked content word takes a stray one, or else a linked function word."""
        if place:
            return place
        span, everywhere = self.spans[k], range(len(self.words))
        options = [j for j in everywhere if self._is_stray_of(k, j)]
        if not options and all(is_function_word(self.source[i], "en") for i in span):
            linked = self.links[span].any(axis=0) & ~self.is_mark
            options = [j for j in everywhere if linked[j] and self._is_free(j)]
        if not options:
            return place
        best = max(options, key=lambda j: self.similarity[span, j].max())
        return range(best, best + 1)

    def _grow(self, k: int, place: range) -> range:
        """Take in stray neighbours: one word often becomes two, as America does Estados Unidos."""
        start, stop = place.start, place.stop
        while self._is_stray_of(k, start - 1):
            start -= 1
        while self._is_stray_of(k, stop):
            stop += 1
        return range(start, stop)

    def _add_grammar(self, k: int, place: range) -> range:
        """A span opens with an article or a preposition only if its source does: `on Monday`."""
        first = self.spans[k][0]
        opener = self.source[first].lower()
        if opener in PREPOSITIONS["en"]:
            wanted = [ARTICLES[self.lang], PREPOSITIONS[self.lang]]
        elif opener in ARTICLES["en"]:
            wanted = [ARTICLES[self.lang]]
        else:
            return place
        edge, step = (place[-1], 1) if self.lang == "hi" else (place[0], -1)
        if self.best_source[edge] == first:  # It became a content word: outside, frente a.
            return place
        for kind in wanted:
            if self._is_free(edge + step) and self.words[edge + step].lower() in kind:
                edge += step
        return range(min(edge, place.start), max(edge + 1, place.stop))

    def _close_brackets(self, k: int, place: range) -> range:
        """The one mark allowed on an edge is the other half of a pair that is inside the span."""
        inside = list(self.words[place.start : place.stop])
        start, stop = place.start, place.stop
        for closer, opener in _OPENER_OF.items():
            if sum(word in (opener, closer) for word in inside) % 2:
                if self._is_free(stop) and self.words[stop] == closer:
                    stop += 1
                elif self._is_free(start - 1) and self.words[start - 1] == opener:
                    start -= 1
        return range(start, stop)
