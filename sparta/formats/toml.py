"""Recipe and experiment files."""

import tomllib
from pathlib import Path
from typing import Any

from sparta.errors import InputError


def read_toml(path: Path, advice_if_empty: str) -> dict[str, Any]:
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as problem:
        raise InputError(f"{path} is not TOML in UTF-8: {problem}") from None
    if not written:
        raise InputError(f"{path} sets nothing. {advice_if_empty}")
    return written
