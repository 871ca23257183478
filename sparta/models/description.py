"""`sparta.json`: what a model folder holds beyond transformers' own files. No torch here."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

from sparta.errors import InputError
from sparta.storage import write_json

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Description:
    tags: tuple[str, ...]
    """In the order of the tagger's outputs. Empty if the model does not tag."""
    sentences: bool = False
    documents: bool = False
    architecture: str = "windows"
    single_sentences: bool = False
    max_length: int | None = None
    gru_size: int = 512
    gru_layers: int = 2
    gated: bool = False
    """Whether a document that the model finds negative gets no spans."""
    document_threshold: float = 0.5
    sentence_threshold: float = 0.5
    split_odds: dict[str, float] | None = None
    """By label, the odds that a span is followed by another rather than going on. With these,
    decoding keeps the likely spans; without, the best path."""
    trained_on_sample: bool = False
    predicts_only_o: bool = False

    @property
    def subtasks(self) -> set[int]:
        heads = {1: self.documents, 2: self.sentences, 4: bool(self.tags)}
        return {subtask for subtask, present in heads.items() if present}

    @property
    def labels(self) -> list[str]:
        return sorted({tag[2:] for tag in self.tags if tag != "O"})

    def save(self, folder: Path) -> None:
        write_json(folder / "sparta.json", {"version": FORMAT_VERSION, **asdict(self)})


def mean_split_odds(descriptions: Sequence[Description]) -> dict[str, float] | None:
    """Over those of these models that have any. Their labels are the same."""
    odds = [description.split_odds for description in descriptions if description.split_odds]
    if not odds:
        return None
    return {label: geometric_mean(own[label] for own in odds) for label in odds[0]}


def read_description(folder: Path) -> Description | None:
    path = folder / "sparta.json"
    if not path.is_file():
        return None
    try:
        stored = json.loads(path.read_bytes())
        if (version := stored.pop("version")) <= FORMAT_VERSION:
            return Description(**stored | {"tags": tuple(stored["tags"])})
    except (ValueError, KeyError, TypeError, AttributeError) as problem:
        raise InputError(f"{path} is damaged: {problem}") from None
    raise InputError(f"{path} has format version {version}. Upgrade sparta to open it.")
