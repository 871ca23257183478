"""Templates, style and scripts, put together as one file."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sparta.errors import InputError
from sparta.runtime.storage import atomic_path


def render(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(values).encode("utf-8", "backslashreplace")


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
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters.update(thousands="{:,}".format)
    return environment
