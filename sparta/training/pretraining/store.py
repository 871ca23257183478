"""A corpus tokenised once, on disk. Memory holds 34 bytes an article and no text."""

import hashlib
from collections.abc import Mapping
from itertools import chain
from pathlib import Path

import numpy as np

from sparta.document import Document
from sparta.inputs.pieces import PieceTokenizer
from sparta.models.runs import Run
from sparta.runtime.jobs import JobRecord, batched, open_job
from sparta.runtime.progress import progress_bar, say
from sparta.runtime.records import read_record
from sparta.runtime.stamps import stamp_all
from sparta.runtime.storage import atomic_path, remove
from sparta.training.pretraining.texts import articles_in, family_of
from sparta.training.processes import Processes

PART_ARTICLES = 1000
# No piece is this long, so the rest of a huge article need not be split into words.
_CHARACTERS_PER_PIECE = 64
_ENTRY = np.dtype(
    [
        ("part", "<u4"),
        ("start", "<u8"),
        ("length", "<u4"),
        ("family", "<u8"),
        ("content", "<u8"),
        ("is_cut", "?"),
        ("is_dev", "?"),
    ]
)


class PieceStore:
    """Each article's first window, with its start and end pieces. An empty article has none."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        parts = sorted(folder.glob("[0-9]*.index"))
        self.entries = np.concatenate([np.fromfile(path, _ENTRY) for path in parts])

    def __getitem__(self, index: int) -> np.ndarray:
        part, start, length, *_ = self.entries[index].item()
        # Mapped for this read alone, so that pages already read do not stay in the process.
        mapped = np.memmap(self.folder / f"{part:08}.pieces", "<u4", "r", 4 * start, (length,))
        return np.array(mapped, np.int64)


def tokenise(
    run: Run,
    files: Mapping[str, list[Path]],
    tokenizer: PieceTokenizer,
    max_length: int,
    processes: Processes,
) -> PieceStore:
    """Store a run's train and dev articles in its folder. Launched processes share the work."""
    folder, total = run.folder / "pieces", run.record.articles
    articles = (
        (article, role == "dev")
        for role, paths in files.items()
        for article in articles_in(paths, run.record.encoding)
    )
    processes.on_first(lambda: _remove_if_unsound(folder))
    inputs = [*chain(*files.values())]
    with open_job(folder / "pieces.json", "tokenise", {"max_length": max_length}, inputs) as job:
        done = sum(receipt["articles"] for receipt in job.receipts())
        with progress_bar("Tokenising", "articles", total, done) as bar:
            for number, part in job.pending(batched(articles, PART_ARTICLES)):
                # A fresh word cache keeps memory flat, even for scripts without spaces.
                _write_part(folder, number, part, PieceTokenizer(tokenizer.backend), max_length)
                job.complete(number, {"articles": len(part)}, folder.glob(f"{number:08}.*"))
                bar.update(min(len(part) * processes.count, total - bar.n))
        if job.wait_for_others():
            job.finish({"stamp": _stamp(folder)})
    return PieceStore(folder)


def _stamp(folder: Path) -> str:
    return stamp_all(sorted(folder.glob("[0-9]*")))


def _remove_if_unsound(folder: Path) -> None:
    """Pieces that were damaged, or that version 0.1 wrote without stamps, are made again."""
    record = read_record(folder / "pieces.json", JobRecord)
    is_sound = record and record.command == "tokenise"
    if record and record.result:
        is_sound = is_sound and record.result["stamp"] == _stamp(folder)
    if folder.exists() and not is_sound:
        say(f"{folder} cannot be trusted, so the corpus is tokenised again.")
        remove(folder)


def _write_part(
    folder: Path,
    number: int,
    part: list[tuple[Document, bool]],
    tokenizer: PieceTokenizer,
    max_length: int,
) -> None:
    entries, start, room = np.empty(len(part), _ENTRY), 0, max_length - 2
    with atomic_path(folder / f"{number:08}.pieces") as draft, draft.open("wb") as file:
        for row, (article, is_dev) in enumerate(part):
            text = (article.text or "").strip()
            opening = text[: room * _CHARACTERS_PER_PIECE]
            pieces = list(chain.from_iterable(tokenizer.pieces_of(opening.split()[: room + 1])))
            is_cut = len(pieces) > room or len(opening) < len(text)
            window = [tokenizer.start, *pieces[:room], tokenizer.end] if pieces else []
            file.write(stored := np.array(window, "<u4").tobytes())
            keys = _key(family_of(article).encode(errors="replace")), _key(stored)
            entries[row] = (number, start, len(window), *keys, is_cut, is_dev)
            start += len(window)
    with atomic_path(folder / f"{number:08}.index") as draft:
        entries.tofile(draft)


def _key(content: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest())
