"""Language codes as the shared task spells them."""

import re
from contextlib import suppress

from sparta.errors import InputError

NAMES = {"en": "english", "es": "spanish", "pr": "portuguese", "hi": "hindi"}
_ALIASES = {"pt": "pr"} | {name: code for code, name in NAMES.items()}


def language_code(typed: str) -> str:
    """The task's code for a language that a user typed: `pt` and `Portuguese` are `pr`."""
    code = typed.strip().lower()
    code = _ALIASES.get(code, code)
    if code not in NAMES:
        raise InputError(f"Unknown language {typed!r}. Use en, es, pr (or pt) or hi.")
    return code


def iso_code(code: str) -> str:
    """The ISO 639-1 code that other libraries expect."""
    return "pt" if code == "pr" else code


def known_or_as_typed(name: str) -> str:
    """The code for a data file's `pt-BR` or `Spanish`. Other languages keep their names."""
    with suppress(InputError):
        return language_code(re.split("[-_]", name)[0])
    return name
