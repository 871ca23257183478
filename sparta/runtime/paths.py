"""The files and folders that users name."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from sparta.errors import InputError

Paths = str | Path | Sequence[str | Path] | None
_SYSTEM_FILES = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def as_list(given: Paths) -> list[str | Path]:
    return [given] if isinstance(given, str | Path) else list(given or ())


def existing(given: Paths) -> list[Path]:
    """One path or several, each once."""
    paths = {path.resolve(): path for path in map(Path, as_list(given))}
    for path in paths.values():
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path.")
    return list(paths.values())


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("SPARTA_CACHE") or user_cache_path("sparta")).expanduser()


def files_under(root: Path, sealed_by: Sequence[str] = ()) -> Iterator[Path]:
    """Every visible file, with 2.txt before 10.txt. A link to a folder is followed once.

    A folder that holds a file named in `sealed_by` is given whole, instead of its files.
    """
    visited = set()

    def walk(folder: Path) -> Iterator[Path]:
        visited.add(folder.resolve())
        if any((folder / name).exists() for name in sealed_by):
            yield folder
            return
        for path in sorted(folder.iterdir(), key=_natural_order):
            if path.name.startswith((".", "~$")) or path.name in _SYSTEM_FILES:
                continue
            if path.is_dir():
                yield from walk(path) if path.resolve() not in visited else ()
            elif path.is_file() or not path.exists():  # A broken link is reported; a pipe hangs.
                yield path

    return walk(root) if root.is_dir() else iter(())


def files_by_folder(root: Path) -> list[Path]:
    """The same files in the order that stored stamps and seeded runs depend on."""
    return sorted(files_under(root), key=lambda path: (path.parent.parts, path.name))


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name) + path.name
