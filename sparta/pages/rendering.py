"""Templates, style and scripts, put together as one file."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sparta.errors import InputError
from sparta.runtime.storage import atomic_path


def render(template: str, **values: Any) -> bytes:
    # Piece by piece, since one emoji makes a whole string take four bytes a character.
    pieces = _environment().get_template(template).generate(values)
    return b"".join(piece.encode("utf-8", "backslashreplace") for piece in pieces)


def script_json(value: Any) -> Markup:
    """JSON that cannot end its script element. Dates become ISO days."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    return Markup(text.replace("<", "\\u003c"))


def write_page(path: Path, html: bytes, kind: str, called: str) -> Path:
    """An existing file is replaced only if it is a page of the same kind."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'errors.html'}.")
    with atomic_path(path) as draft:
        if path.exists():
            with path.open("rb") as file:
                if f'content="sparta {kind} report"'.encode() not in file.read(1_000):
                    raise InputError(f"{path} exists and is not {called}. Choose another name.")
        draft.write_bytes(html)
    return path


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("sparta.pages", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(thousands="{:,}".format, script_json=script_json)
    return environment
