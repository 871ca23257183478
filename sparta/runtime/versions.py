"""The versions that a result depends on."""

import platform
from importlib.metadata import PackageNotFoundError, version

from sparta import __version__

_LIBRARIES = ("torch", "transformers", "tokenizers", "accelerate", "numpy")


def versions(*more: str) -> dict[str, str | None]:
    """Of sparta, Python and the libraries. One that is not installed has None."""
    own = {"sparta": __version__, "python": platform.python_version()}
    return own | {name: _version(name) for name in (*_LIBRARIES, *more)}


def _version(name: str) -> str | None:
    try:
        return version(name)
    except PackageNotFoundError:
        return None
