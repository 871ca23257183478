"""Word alignment from multilingual embeddings: SimAlign's itermax (Jalili Sabet et al. 2020)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

MBERT = "google-bert/bert-base-multilingual-cased"
_PAIRS_AT_ONCE = 128

Pair = tuple[Sequence[str], Sequence[str]]


@dataclass(frozen=True, slots=True)
class Alignment:
    """Matrices with a row for each source word and a column for each target word."""

    similarity: np.ndarray
    """That of the two words' closest pieces, from 0 to 1."""
    mutual: np.ndarray
    """The links of the first round: pieces that are each other's best match."""
    links: np.ndarray
    """The links of both rounds."""


class Aligner:
    def __init__(self, model: str | Path = MBERT) -> None:
        from sparta.models.checkpoint import open_checkpoint
        from sparta.models.devices import backend_for, best_device
        from sparta.models.network import load_encoder

        checkpoint = open_checkpoint(model)
        self._tokenizer = checkpoint.tokenizer
        self._window = checkpoint.max_length - 2
        # Languages are closest two thirds of the way up: layer 8 of 12. The rest never run.
        layers = max(1, round(checkpoint.config["num_hidden_layers"] * 2 / 3))
        self._encoder = load_encoder(checkpoint, layers=layers).for_inference(
            backend_for(best_device())
        )

    def align(self, pairs: Iterable[Pair]) -> Iterator[Alignment]:
        """Align each pair of sentences. Both must have words."""
        pairs = iter(pairs)
        while batch := list(islice(pairs, _PAIRS_AT_ONCE)):
            yield from self._align_batch(batch)

    def _align_batch(self, pairs: list[Pair]) -> list[Alignment]:
        import torch

        sentences = [self._tokenizer.pieces_of(words) for pair in pairs for words in pair]
        ids = [list(chain.from_iterable(pieces)) for pieces in sentences]
        windows = [window for sentence in ids for window in self._windows(sentence)]
        ends = np.cumsum([len(window) for window in windows])
        keep = np.delete(np.arange(ends[-1]), np.concatenate([[0], ends[:-1], ends - 1]))
        with torch.inference_mode():
            vectors = torch.nn.functional.normalize(self._encoder(windows, keep).float(), dim=1)
            sides = vectors.split([len(sentence) for sentence in ids])
            cosines = [(a @ b.T).cpu() for a, b in zip(sides[::2], sides[1::2], strict=True)]
        starts = [np.cumsum([0, *map(len, pieces[:-1])]) for pieces in sentences]
        return [
            align_words((cosine.numpy() + 1) / 2, source_starts, target_starts)
            for cosine, source_starts, target_starts in zip(
                cosines, starts[::2], starts[1::2], strict=True
            )
        ]

    def _windows(self, ids: list[int]) -> list[np.ndarray]:
        """A sentence too long for the encoder is read in equal parts."""
        start, end = [self._tokenizer.start], [self._tokenizer.end]
        parts = np.array_split(np.array(ids), -(-len(ids) // self._window))
        return [np.concatenate([start, part, end]) for part in parts]


def align_words(
    similarity: np.ndarray, source_starts: np.ndarray, target_starts: np.ndarray
) -> Alignment:
    """Link pieces by their similarity, then words (given by their first pieces) if any piece is."""

    def by_word(matrix: np.ndarray) -> np.ndarray:
        rows = np.maximum.reduceat(matrix, source_starts, axis=0)
        return np.maximum.reduceat(rows, target_starts, axis=1)

    links = mutual = _mutual_best(similarity)
    free_rows, free_columns = ~mutual.any(axis=1, keepdims=True), ~mutual.any(axis=0)
    # SimAlign skips the second round for very short sentences and when one side is used up.
    if min(similarity.shape) > 2 and free_rows.any() and free_columns.any():
        weights = np.array([0, 0.9, 1], np.float32)[free_rows.astype(np.uint8) + free_columns]
        links = mutual | (_mutual_best(similarity * weights) & (weights > 0))
    return Alignment(by_word(similarity), by_word(mutual), by_word(links))


def _mutual_best(similarity: np.ndarray) -> np.ndarray:
    rows, best_columns = np.arange(len(similarity)), similarity.argmax(axis=1)
    links = np.zeros(similarity.shape, dtype=bool)
    links[rows, best_columns] = similarity.argmax(axis=0)[best_columns] == rows
    return links
