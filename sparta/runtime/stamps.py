"""Telling whether an input is still what it was."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from sparta.runtime.paths import files_by_folder

_BLOCKS, _BLOCK_BYTES = 256, 65_536


def stamp(path: Path, sampled: bool = False) -> str:
    """The SHA-256 of a file, or of a folder's files.

    `sampled` is for models. It reads 16 MB spread over each file, which any training changes.
    """
    if path.is_dir():
        return stamp_all(files_by_folder(path), sampled)
    with path.open("rb") as file:
        stride = path.stat().st_size // _BLOCKS
        if not sampled or stride <= _BLOCK_BYTES:
            return hashlib.file_digest(file, "sha256").hexdigest()
        digest = hashlib.sha256(str(path.stat().st_size).encode())
        for block in range(_BLOCKS):
            file.seek(block * stride)
            digest.update(file.read(_BLOCK_BYTES))
        return digest.hexdigest()


def stamp_all(paths: Iterable[Path], sampled: bool = False) -> str:
    return hashlib.sha256("".join(stamp(path, sampled) for path in paths).encode()).hexdigest()
