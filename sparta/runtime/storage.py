"""Writes that leave the old file or the new one after a kill, never half of one."""

import errno
import filecmp
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.runtime.claims import claim, clear_dead_claims


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """A path to fill with a file or a folder, which becomes `target` if the block succeeds."""
    draft = target.with_name(f".{target.name}.partial")
    with writing(target), claim(target, target.with_name(f".{target.name}.lock")):
        remove(draft)
        try:
            yield draft
            if draft.is_file():
                with draft.open("rb+") as written:
                    os.fsync(written.fileno())
            draft.replace(target)
        finally:
            remove(draft)


@contextmanager
def writing(target: Path) -> Iterator[None]:
    """The system's message for a full disk names no file."""
    try:
        yield
    except OSError as problem:
        if problem.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise InputError(
            f"There is no room to write {target} ({problem.strerror}). Free some space and go on."
        ) from None


def refuse_to_change(target: Path, new: Path, what: str) -> None:
    """Writing the same bytes again loses nobody's work."""
    if target.exists() and not (new.exists() and filecmp.cmp(new, target, shallow=False)):
        raise InputError(
            f"{target} already holds {what}. Choose another --out, or add --overwrite."
        )


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def tidy(folder: Path) -> None:
    """Remove the drafts and locks that killed commands left in a folder that is now finished."""
    for draft in folder.glob(".*.partial"):
        remove(draft)
    clear_dead_claims(folder)


def write_text(target: Path, text: str) -> None:
    with atomic_path(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_json(target: Path, value: Any) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2) + "\n"
    # Half a surrogate pair cannot be UTF-8, and its backslash form is a JSON escape.
    write_text(target, text.encode(errors="backslashreplace").decode())
