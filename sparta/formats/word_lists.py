"""Rows that hold a list of words and a list of tags, as the `datasets` library has them."""

import json
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from sparta.document import Sentence
from sparta.formats.case import SEPARATOR, iob2
from sparta.formats.json_lines import Object, whole_text
from sparta.formats.lines import numbered_lines, quoted
from sparta.formats.parquet import dataset_info, is_parquet

WORD_KEYS, TAG_KEYS = ("tokens", "words"), ("ner_tags", "tags", "labels", "ner", "label")
NAME_KEYS = ("tag_names", "label_names", "ner_tag_names", "ner_tags_names", "names", "id2label")
NAME_FILES = ("labels.txt", "labels.json", "label.json", "dataset_info.json", "dataset_infos.json")


def key_of(row: Object, keys: Sequence[str], kinds: tuple[type, ...]) -> str | None:
    """The first key whose list holds these kinds of thing, by itself or sentence by sentence."""
    for key in keys:
        if isinstance(items := row.get(key), list):
            inner = items[0] if items and isinstance(items[0], list) else items
            if not inner or (type(inner[0]) in kinds and type(inner[-1]) is type(inner[0])):
                return key
    return None


def word_list_keys(row: Object) -> tuple[str, str | None] | None:
    """The keys of the words and of the tags, if it is such a row."""
    words, tags = key_of(row, WORD_KEYS, (str,)), key_of(row, TAG_KEYS, (str, int))
    if not words:
        return None
    has_text = "text" in row or "sentence" in row
    is_tagged = bool(tags and row[tags])
    return (words, tags) if not has_text or (is_tagged and row[words]) else None


def sentences_of(
    words: list[Any], tags: list[Any] | None, tag_of: Callable[[str, Any], str]
) -> tuple[Sentence, ...]:
    """Sentences are inner lists, or have [SEP] between them."""
    if words and isinstance(words[0], list):
        words = [word for sentence in words for word in [*sentence, SEPARATOR]]
        tags = tags and [tag for sentence in tags for tag in [*sentence, "O"]]
    if tags is not None and len(tags) != len(words):
        raise ValueError("this row does not have one tag for each word.")
    if not all(isinstance(word, str) for word in words):
        raise ValueError("this row has a word that is not a string.")
    pairs = zip(words, tags or ["O"] * len(words), strict=True)
    sentences = []
    for is_separator, group in groupby(pairs, lambda pair: pair[0] == SEPARATOR):
        # Some tokenizers keep runs of blanks as words.
        kept = [(whole_text(word.strip(" ")), tag) for word, tag in group if word.strip()]
        if kept and not is_separator:
            own = None if tags is None else iob2([tag_of(*pair) for pair in kept])
            sentences.append(Sentence(tuple(word for word, _ in kept), own))
    return tuple(sentences)


def names_in(value: Any, key: str) -> dict[int, str] | None:
    """Tag names by number, from a list, from a mapping in either direction, or from features."""
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        return dict(enumerate(value)) or None
    if not isinstance(value, dict) or not value:
        return None
    if all(type(number) is int for number in value.values()):
        return {number: name for name, number in value.items()}
    if all(number.isdecimal() and isinstance(name, str) for number, name in value.items()):
        return {int(number): name for number, name in value.items()}
    inner = [value[name] for name in (key, "names", "feature", "features") if name in value]
    others = [] if "features" in value or key in value else value.values()
    nested = [*inner, *(one for one in others if isinstance(one, dict) and "features" in one)]
    return next(filter(None, (names_in(one, key) for one in nested)), None)


def names_beside(path: Path | None, key: str) -> dict[int, str] | None:
    """From a Parquet file's own notes, or from a file of names in the same folder."""
    if path is None:
        return None
    if is_parquet(path) and (names := names_in(dataset_info(path), key)):
        return names
    for file in filter(Path.is_file, map(path.with_name, NAME_FILES)):
        lines = [line.strip() for _, line in numbered_lines(file) if line.strip()]
        try:
            names = names_in(lines if file.suffix == ".txt" else json.loads(" ".join(lines)), key)
        except (ValueError, RecursionError):
            raise ValueError(f"{file}, which should name its tags, is not valid JSON.") from None
        if names:
            return names
    return None


def named_tag(number: int, names: dict[int, str] | None) -> str:
    if names is None:
        raise ValueError(
            "the tags are numbers, and nothing gives their names. Put a labels.txt beside the "
            'file, with the name of tag 0 on its first line, or give each row "tag_names".'
        )
    if number not in names:
        raise ValueError(f"the tag {number} is not among {quoted(list(names.values()))}.")
    return names[number]
