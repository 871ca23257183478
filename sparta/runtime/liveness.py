"""Telling a command that is at work from one that was killed."""

import sys
from pathlib import Path

from filelock import FileLock, Timeout


def is_claimed(folder: Path) -> bool:
    """Whether a live process holds the folder. Nothing is written, so it may be read-only."""
    return any(map(_is_held, folder.glob(".lock*")))


def _is_held(lock_path: Path) -> bool:
    try:
        if sys.platform == "win32":
            with FileLock(lock_path, blocking=False):
                return False
        else:
            import fcntl

            # A shared lock, so that two who only look do not take each other for the owner.
            with lock_path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return False
    except (BlockingIOError, Timeout):
        return True
    except FileNotFoundError:
        return False
