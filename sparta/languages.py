"""Language codes as the shared task spells them."""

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
