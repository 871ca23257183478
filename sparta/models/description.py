"""`sparta.json`: what a model folder holds beyond transformers' own files. No torch here."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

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
