"""Keeping two commands from writing the same folder or file."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sparta.errors import InputError
from sparta.runtime.ranks import rank


class Taken(InputError):
    """Another command holds the claim."""


@contextmanager
def claim(target: Path, lock_path: Path, wait: bool = False) -> Iterator[None]:
    """The system ends a claim with its process. It leaves no lock file, and no empty folder."""
    new_folders = [folder for folder in lock_path.parents if not folder.exists()]
    if lock_path.parent.is_file():
        raise InputError(f"{lock_path.parent} is a file, and a folder is needed there.")
    lock = FileLock(lock_path)
    try:
        # `sparta runs` holds a dead claim for an instant, to see whether it is dead.
        lock.acquire(timeout=-1 if wait else 0.1, poll_interval=0.01)
    except Timeout:
        raise Taken(
            f"Another command is writing {target}. Wait for it to end, or choose another --out."
        ) from None
    try:
        yield
    finally:
        # Deleted while it is held, so that whoever has it open finds it gone and starts again.
        with suppress(OSError):
            lock_path.unlink()
        lock.release()
        with suppress(OSError):
            for folder in new_folders:
                folder.rmdir()


def claim_folder(folder: Path) -> AbstractContextManager[None]:
    """Each process of one launched command has a claim of its own."""
    return claim(folder, folder / f".lock-{rank()}")


def has_results(folder: Path) -> bool:
    """Whether it holds more than the hidden locks and drafts that a kill can leave."""
    return any(not path.name.startswith(".") for path in folder.glob("*"))


def clear_dead_claims(folder: Path) -> None:
    for lock_path in [*folder.glob(".lock*"), *folder.glob(".*.lock")]:
        with suppress(Taken), claim(folder, lock_path):
            pass
