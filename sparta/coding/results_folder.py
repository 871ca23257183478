"""The folder of `validate`. Coding takes days, so it may be written again, but over no edit."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct

from sparta.errors import InputError
from sparta.runtime.claims import claim_folder, has_results
from sparta.runtime.records import read_record, write_record
from sparta.runtime.stamps import stamp
from sparta.runtime.storage import remove, tidy, writing

RECORD = "validation.json"


class ValidationRecord(Struct):
    VERSION: ClassVar[int] = 1
    stamps: dict[str, list[str]]
    """Of the files that were written. While they are being replaced, of the old ones too."""
    result: dict[str, Any] | None = None


@contextmanager
def results_folder(out: Path, result: dict[str, Any]) -> Iterator[Path]:
    """An empty folder. Its files then replace those in `out`, and `result` gains their names."""
    with claim_folder(out), writing(out):
        earlier = read_record(out / RECORD, ValidationRecord)
        if not earlier and has_results(out):
            raise InputError(f"{out} holds other files. Give --out a new or empty folder.")
        old = earlier.stamps if earlier else {}
        draft = out / ".validation.partial"
        remove(draft)
        draft.mkdir()
        try:
            yield draft
            new = {path.name: [stamp(path)] for path in sorted(draft.iterdir())}
            present = [path for path in out.iterdir() if path.name in old | new]
            for path in present:
                if stamp(path) not in old.get(path.name, ()):
                    raise InputError(
                        f"{path} is not as `sparta validate` left it, and would be lost. "
                        "Choose another --out, or move that file."
                    )
            both = {name: old.get(name, []) + new.get(name, []) for name in old | new}
            write_record(out / RECORD, ValidationRecord(both))
            for path in present:
                path.unlink()
            for name in new:
                shutil.move(draft / name, out / name)
            result["files"] = [*new, RECORD]
            write_record(out / RECORD, ValidationRecord(new, result))
        finally:
            remove(draft)
        tidy(out)
