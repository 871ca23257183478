"""Model folders in transformers' format, from the hub or the disk.

They are read without importing transformers, which takes longer than tagging a short document.
"""

import errno
import json
import os
import re
import shutil
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, pre_tokenizers
from torch import Tensor

from sparta.errors import InputError
from sparta.inputs.pieces import PieceTokenizer
from sparta.models.hub import download, weight_files
from sparta.runtime.stamps import stamp_all
from sparta.runtime.storage import write_json, write_text

_TOKENIZER_FILES = (
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
    "sentencepiece.bpe.model",
    "spm.model",
    "spiece.model",
)
_SENTENCE_CONFIG = "sentence_bert_config.json"
_MODEL_FILES = ("config.json", "sparta.json", "heads.safetensors", _SENTENCE_CONFIG)
# These number their positions from one past the padding id.
_OFFSET_POSITIONS = frozenset(
    [
        "camembert",
        "data2vec-text",
        "esm",
        "ibert",
        "longformer",
        "luke",
        "mpnet",
        "roberta",
        "roberta-prelayernorm",
        "xlm-roberta",
        "xlm-roberta-xl",
        "xmod",
    ]
)


class Checkpoint:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        if not (folder / "config.json").is_file():
            raise InputError(
                f"{name} holds no model (no config.json). Give a finished run, a model folder "
                "or a hub name."
            )
        self.weight_files = weight_files(name, folder)
        self.config: dict[str, Any] = self.read_json("config.json")

    def read_json(self, name: str) -> dict[str, Any]:
        try:
            return json.loads((self.folder / name).read_bytes())
        except ValueError as problem:
            raise InputError(f"{self.folder / name} is damaged: {problem}") from None

    @property
    def first_position(self) -> int:
        offset = self.config.get("model_type") in _OFFSET_POSITIONS
        return self.config.get("pad_token_id", 1) + 1 if offset else 0

    @property
    def run_name(self) -> str:
        folder = self.folder.resolve()
        return folder.parent.name if folder.name == "model" else folder.name

    @property
    def width(self) -> int:
        if width := self.config.get("hidden_size"):
            return width
        from transformers import AutoConfig  # It knows each architecture's own word for it.

        return AutoConfig.from_pretrained(self.folder, trust_remote_code=False).hidden_size

    @property
    def max_length(self) -> int:
        return self.config.get("max_position_embeddings", 512) - self.first_position

    @property
    def native_length(self) -> int | None:
        """The pieces that a sentence-transformers encoder was trained on."""
        is_there = (self.folder / _SENTENCE_CONFIG).is_file()
        return self.read_json(_SENTENCE_CONFIG).get("max_seq_length") if is_there else None

    def window_length(self, wanted: int | None, native: bool = False) -> int:
        """With `native`, the default is no longer than a sentence encoder was trained on."""
        if wanted is not None and wanted > self.max_length:
            raise InputError(
                f"max_length is {wanted}, but {self.name} reads at most {self.max_length} pieces."
            )
        return wanted or min(512, (native and self.native_length) or 512, self.max_length)

    @cached_property
    def tokenizer(self) -> PieceTokenizer:
        backend: Tokenizer | None = None
        if (path := self.folder / "tokenizer.json").is_file():
            try:
                backend = Tokenizer.from_file(str(path))
            except Exception as problem:  # tokenizers has no exception type of its own.
                raise InputError(f"{path} is damaged ({problem}). Copy it again.") from None
        elif any((self.folder / name).is_file() for name in _TOKENIZER_FILES[4:]):
            from transformers import AutoTokenizer

            converted = AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)
            backend = getattr(converted, "backend_tokenizer", None)
        if backend is None:
            raise InputError(f"{self.name} has no fast tokenizer. Save one into that folder.")
        backend.no_padding()
        if len(backend.encode("").ids) != 2:
            raise InputError(
                f"The tokenizer of {self.name} does not put a start and an end piece around a "
                "text, as an encoder's does. Use a BERT-style model."
            )
        return PieceTokenizer(backend)

    @cached_property
    def stamp(self) -> str:
        """Of all the files that decide what it computes."""
        others = (self.folder / name for name in (*_MODEL_FILES, *_TOKENIZER_FILES))
        return stamp_all([*self.weight_files, *filter(Path.exists, others)], sampled=True)

    def weights(self) -> dict[str, Tensor]:
        """Memory-mapped: a tensor costs memory only once it is read."""
        return {
            name: tensor
            for path in self.weight_files
            for name, tensor in read_tensors(path).items()
        }

    def save_as(
        self, folder: Path, weights: Mapping[str, Tensor], config: Mapping[str, Any]
    ) -> None:
        """Write a model with this one's tokenizer, and its config changed as given."""
        folder.mkdir(parents=True, exist_ok=True)
        outdated = {"id2label", "label2id", "num_labels", "_num_labels", "torch_dtype"}
        outdated |= {"_name_or_path", "auto_map", "finetuning_task"}
        kept = {key: value for key, value in self.config.items() if key not in outdated}
        write_json(folder / "config.json", kept | {"dtype": "float32"} | dict(config))
        write_tensors(folder / "model.safetensors", weights)
        for name in (*_TOKENIZER_FILES[1:], _SENTENCE_CONFIG):
            if (self.folder / name).is_file():
                shutil.copyfile(self.folder / name, folder / name)
        backend = self.tokenizer.backend
        if isinstance(backend.pre_tokenizer, pre_tokenizers.ByteLevel):
            # Without it, transformers would run split words together.
            backend.pre_tokenizer.add_prefix_space = True
            settings = folder / "tokenizer_config.json"
            stored = self.read_json(settings.name) if settings.is_file() else {}
            write_json(settings, stored | {"add_prefix_space": True})
        write_text(folder / "tokenizer.json", backend.to_str())


def read_tensors(path: Path) -> dict[str, Tensor]:
    try:
        return load_file(path)
    except SafetensorError as problem:
        raise InputError(f"{path} is damaged ({problem}). Copy or download it again.") from None


def write_tensors(path: Path, tensors: Mapping[str, Tensor], **notes: str) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    # safetensors replaces the file with one that only its owner may read.
    path.touch()
    mode = path.stat().st_mode
    try:
        save_file(plain, path, metadata={"format": "pt", **notes})
    except SafetensorError as problem:
        # It gives the system's error only as text.
        found = re.search(r"os error (\d+)", str(problem))
        code = int(found[1]) if found else errno.EIO
        raise OSError(code, os.strerror(code), str(path)) from None
    path.chmod(mode)


def open_checkpoint(name: str | Path) -> Checkpoint:
    """Open a run, a model folder or a hub model."""
    path = Path(name).expanduser()
    if (path / "run.json").is_file() and not (path / "model").is_dir():
        raise InputError(
            f"The run {name} holds no model. If it was stopped, continue it with --resume. "
            "If it has folds, name one of them."
        )
    if path.exists():
        return Checkpoint(str(name), path / "model" if (path / "model").is_dir() else path)
    if isinstance(name, Path) or name.count("/") > 1 or name.startswith(("runs/", ".", "/")):
        raise InputError(f"There is no model or run at {name}.")
    return Checkpoint(name, download(name, (*_MODEL_FILES, *_TOKENIZER_FILES)))
