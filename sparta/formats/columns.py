"""Which column of a table, or key of a JSON object, holds the text, the id and the like."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sparta.errors import InputError

# A name in an earlier group wins. Two names from one group are ambiguous.
_TEXT_NAMES = (
    {"text"},
    {"body", "content", "articletext", "articlebody", "fulltext", "maintext", "bodytext"}
    | {"texto", "cuerpo", "contenido", "corpo", "conteúdo", "conteudo"},
    {"article", "story", "sentence", "noticia", "notícia"},
)
_ID_NAMES = ({"id"}, {"articleid", "docid", "documentid", "storyid", "newsid", "uid"})
HEADLINE_NAMES = ({"headline"}, {"title", "titular", "título", "titulo", "manchete"})
LANGUAGE_NAMES = ({"lang"}, {"language", "idioma"})


@dataclass(frozen=True)
class Columns:
    """The names that the user gave, if any."""

    text: str | None = None
    id: str | None = None

    def text_candidates(self, names: Iterable[str]) -> list[str]:
        return columns_named(names, _TEXT_NAMES, self.text)

    def resolve(self, names: Iterable[str], where: str) -> tuple[str, str | None]:
        """The text column and the id column among `names`."""
        names = list(names)
        texts, ids = self.text_candidates(names), columns_named(names, _ID_NAMES, self.id)
        if len(texts) != 1:
            raise _unclear(where, "text", self.text, texts, names)
        if len(ids) > 1 or (self.id and not ids):
            raise _unclear(where, "id", self.id, ids, names)
        return texts[0], ids[0] if ids else None


def value_under(meta: Mapping[str, Any], usual: tuple[set[str], ...]) -> str | None:
    """The first text in a column that has one of these names."""
    values = (meta[name] for name in columns_named(tuple(meta), usual))
    return next((value for value in values if isinstance(value, str) and value.strip()), None)


def columns_named(
    names: Iterable[str], usual: tuple[set[str], ...], typed: str | None = None
) -> list[str]:
    names = list(names)
    if typed in names:
        return [name for name in names if name == typed]
    for group in ({_plain(typed)},) if typed else usual:
        if found := [name for name in names if _plain(name) in group]:
            return found
    return []


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return "".join(name.casefold().replace("_", " ").replace("-", " ").split())


def _unclear(
    where: str, role: str, typed: str | None, found: list[str], names: list[str]
) -> InputError:
    if found:
        cause = f"the {role} could be in {' or '.join(map(repr, found))}"
    else:
        wanted = f"column {typed!r}" if typed else f"{role} column"
        cause = f"there is no {wanted} among {', '.join(f'{name[:40]!r}' for name in names[:30])}"
    return InputError(f"{where}: {cause}. Name the right one with --{role}-column.")
