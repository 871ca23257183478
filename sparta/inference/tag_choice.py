"""Two ways from each word's tag probabilities to valid IOB2 tags.

Both take consecutive sentences, and give each word's tag and confidence. Shapes: N words, T tags.
"""

from collections.abc import Mapping, Sequence

import numpy as np

# Keeps some valid path possible, however sure the model is of an invalid one.
_LEAST_PROBABILITY = 1e-30


def _allowed(tags: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Which tags may open a sentence, and which tag may follow which."""
    opens_T = np.array([tag[0] != "I" for tag in tags])
    return opens_T, opens_T | np.array([[a[2:] == b[2:] for b in tags] for a in tags])


class BestPath:
    """Viterbi: the most probable valid tags of each sentence."""

    def __init__(self, tags: Sequence[str]) -> None:
        self._opens_T, self._follows_TT = _allowed(tags)
        self._transitions_TT = np.where(self._follows_TT, 0.0, -np.inf)

    def __call__(self, words_NT: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        path = words_NT.argmax(1)
        ends = np.cumsum(lengths)
        starts = ends - lengths
        valid = self._follows_TT[np.roll(path, 1), path]
        valid[starts] = self._opens_T[path[starts]]
        # Where each word's best tag already makes a valid path, no path is better.
        for sentence in np.unique(np.searchsorted(ends, np.flatnonzero(~valid), "right")):
            words = slice(starts[sentence], ends[sentence])
            path[words] = self._viterbi(words_NT[words])
        return path, words_NT[np.arange(len(path)), path]

    def _viterbi(self, words_NT: np.ndarray) -> list[int]:
        scores_NT = np.log(words_NT.astype(np.float64) + _LEAST_PROBABILITY)
        best_T = np.where(self._opens_T, scores_NT[0], -np.inf)
        pointers = []
        for scores_T in scores_NT[1:]:
            candidates_TT = best_T[:, None] + self._transitions_TT
            pointers.append(candidates_TT.argmax(0))
            best_T = candidates_TT.max(0) + scores_T
        path = [int(best_T.argmax())]
        for pointer in reversed(pointers):
            path.append(int(pointer[path[-1]]))
        return path[::-1]


class LikelySpans:
    """The spans that are more likely than not, summed over all valid paths. They cannot overlap.

    A tagger that wavers between "on Friday" and "Friday" gives B to both words, and the best path
    is then two wrong spans. So a path's weight is multiplied by the label's `split_odds` wherever
    one of its spans directly follows another.
    """

    def __init__(self, tags: Sequence[str], split_odds: Mapping[str, float]) -> None:
        self._outside = tags.index("O")
        self._opens_T, follows_TT = _allowed(tags)
        self._begins_T = np.array([tag[0] == "B" for tag in tags])
        self._weights_TT = follows_TT.astype(np.float64)
        self._continues_TT = follows_TT & ~self._opens_T
        for index, tag in enumerate(tags):
            if tag != "O":
                self._weights_TT[index, tags.index(f"B{tag[1:]}")] = split_odds[tag[2:]]

    def __call__(self, words_NT: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        marginals_NT, goes_on_NT = self._posteriors(words_NT, lengths)
        # Every tag of such a span is more likely than not, so these tags hold all the candidates.
        path = np.where(marginals_NT.max(1) > 0.5, marginals_NT.argmax(1), self._outside)
        words = np.arange(len(path))
        continues = self._continues_TT[np.roll(path, 1), path]
        starts = np.flatnonzero(~continues)
        goes_on = goes_on_NT[words, path]
        steps = np.where(np.roll(continues, -1), goes_on, 1 - goes_on)
        chances = marginals_NT[starts, path[starts]] * np.multiply.reduceat(steps, starts)
        sizes = np.diff(starts, append=len(path))
        kept = np.repeat(self._begins_T[path[starts]] & (chances > 0.5), sizes)
        return (
            np.where(kept, path, self._outside),
            np.where(kept, np.repeat(chances, sizes), marginals_NT[:, self._outside]),
        )

    def _posteriors(
        self, words_NT: np.ndarray, lengths: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Forward-backward: each tag's probability, and given it, that its span goes on."""
        starts = (np.cumsum(lengths) - lengths)[np.argsort(-lengths)]
        # All sentences take a step together: column k holds the k-th word of each that has one.
        longer = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
        later_columns = [starts[:count] + k for k, count in enumerate(longer)][1:]
        onward_NT = words_NT.astype(np.float64) + _LEAST_PROBABILITY
        after_NT, goes_on_NT = np.ones_like(onward_NT), np.zeros_like(onward_NT)
        onward_NT[starts] *= self._opens_T
        for words in reversed(later_columns):
            onward_NT[words] = onward = _normalised(onward_NT[words])
            after_NT[words - 1] = after = onward @ self._weights_TT.T
            goes_on_NT[words - 1] = onward @ self._continues_TT.T / after
            onward_NT[words - 1] *= after
        marginals_NT = onward_NT
        marginals_NT[starts] = _normalised(marginals_NT[starts])
        for words in later_columns:
            marginals_NT[words] *= marginals_NT[words - 1] / after_NT[words - 1] @ self._weights_TT
        return marginals_NT, goes_on_NT


def _normalised(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(1, keepdims=True)
