"""Language codes as the shared task spells them."""

import re
from pathlib import Path

from sparta.errors import InputError

NAMES = {"en": "english", "es": "spanish", "pr": "portuguese", "hi": "hindi"}
TEST_ONLY = {"turkish": "tr", "urdu": "ur", "mandarin": "zh", "chinese": "zh"}
"""The task has no training files in these."""
_OWN_NAMES = {
    "en": "eng inglés inglês",
    "es": "spa español espanhol",
    "pr": "por português portugués",
}
_ALIASES = {"pt": "pr"} | {name: code for code, name in NAMES.items()}
_SPELLINGS = {name: code for code, names in _OWN_NAMES.items() for name in names.split()}


def known_code(name: str) -> str | None:
    """The task's code for a language: `pt` and `Portuguese` are `pr`."""
    code = _ALIASES.get(name.strip().lower(), name.strip().lower())
    return code if code in NAMES else None


def language_code(typed: str) -> str:
    if not (code := known_code(typed)):
        raise InputError(f"Unknown language {typed!r}. Use en, es, pr (or pt) or hi.")
    return code


def any_code(name: str) -> str:
    """A test file may be in any language, and one that has no code here keeps its name."""
    return known_code(name) or TEST_ONLY.get(name.strip().lower(), name.strip().lower())


def iso_code(code: str) -> str:
    """The ISO 639-1 code that other libraries expect."""
    return "pt" if code == "pr" else code


def known_or_as_typed(name: str) -> str:
    """The code for a data file's `pt-BR` or `Spanish`. Other languages keep their names."""
    first = re.split("[-_;]", name)[0].strip().lower()
    return known_code(first) or _SPELLINGS.get(first) or name


def language_of(path: str | Path) -> str | None:
    """The one language in the file's name, or else the name of one of the two folders above."""
    path = Path(path).absolute()
    if named := {known_code(part) for part in re.split(r"[-_. ]", path.name)} - {None}:
        return named.pop() if len(named) == 1 else None
    return known_code(path.parent.name) or known_code(path.parent.parent.name)
