"""The settings of the training commands. docs/recipes.md explains each one. No torch here."""

import difflib
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Self, TypeVar, Union, get_args, get_origin

from sparta.errors import InputError
from sparta.languages import language_code


@dataclass(frozen=True)
class Settings:
    """What every training command takes. The defaults are the SPARTA paper's."""

    model: str = "FacebookAI/xlm-roberta-large"
    max_length: int | None = None
    dropout: float | None = None

    # Optimiser
    epochs: int = 20
    max_steps: int | None = None
    batch_size: int = 20
    learning_rate: float = 2e-5
    rate_by_width: bool = False
    layer_decay: float = 1.0
    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8
    weight_decay: float = 0.001
    warmup: float = 0.1
    schedule: Literal["linear", "constant"] = "linear"
    clip: float = 1.0
    average: float = 0.0
    seed: int = 1

    # Data
    dev_share: float = 0.1
    split_seed: int = 1

    # Machine
    precision: Literal["auto", "bf16", "fp16", "float32"] = "auto"
    piece_budget: int | None = None
    tracker: Literal["tensorboard", "wandb"] | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if not _fits(value, field.type):
                raise InputError(f"{field.name} is {value!r}, but must be {_words(field.type)}.")
        for names, wanted, holds in _RANGES:
            for name in names.split():
                value = getattr(self, name, None)
                if value is not None and not holds(value):
                    raise InputError(f"{name} is {value}, but must be {wanted}.")

    def at_width(self, width: int) -> Self:
        """With the rate that an encoder of this width trains at."""
        if not self.rate_by_width:
            return self
        # Narrow encoders need larger steps: the rate as written is for a width of 1,024.
        rate = self.learning_rate * (1024 / max(width, 256)) ** 2
        return replace(self, learning_rate=rate, rate_by_width=False)

    def head_rate(self, parameter: str) -> float | None:
        """The rate of a parameter outside the encoder, if it has one of its own."""
        return None


@dataclass(frozen=True)
class PretrainSettings(Settings):
    mask_share: float = 0.15


@dataclass(frozen=True)
class FinetuneSettings(Settings):
    # Model
    architecture: Literal["windows", "multitask"] = "windows"
    context: Literal["document", "sentence"] = "document"
    native_length: bool = False
    decoding: Literal["path", "spans"] = "path"
    gru_size: int = 512
    gru_layers: int = 2
    keep_heads: bool = True
    head_learning_rate: float | None = None

    # Losses
    loss: Literal["cross-entropy", "dice"] = "cross-entropy"
    dice_smooth: float = 0.5
    dice_alpha: float = 0.0
    sentence_loss: bool | None = None
    document_loss: bool | None = None
    coarse_weight: float = 1.0
    prior_bias: bool = False
    balance_classes: bool = True
    document_threshold: float = 0.5
    sentence_threshold: float = 0.5

    # Data
    subtasks: tuple[int, ...] = (4,)
    languages: tuple[str, ...] = ()
    extra_train: tuple[str, ...] = ()
    folds: int | None = None
    fold: int | None = None
    reorder: int = 3
    fresh_order: bool = False
    mask_words: float = 0.0
    span_share: float = 1.0
    span_count: int | None = None
    rest: Literal["drop", "coarse"] = "drop"
    coarse_share: float = 1.0
    negatives: float | None = None
    negative_sentences: float | None = None
    auxiliary_positives: bool = True
    negatives_train: Literal["document", "sentences", "words"] = "document"

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "languages", tuple(map(language_code, self.languages)))
        if not self.subtasks or not set(self.subtasks) <= {1, 2, 4}:
            raise InputError(f"subtasks is {list(self.subtasks)}, but must be some of 1, 2 and 4.")
        if self.fold is not None and not 1 <= self.fold <= (self.folds or 0):
            raise InputError(f"fold is {self.fold}, but must be from 1 to folds ({self.folds}).")
        if self.span_count is not None and self.span_share != 1:
            raise InputError("Give span_share or span_count, not both.")

    def head_rate(self, parameter: str) -> float | None:
        # A linear head on a mean of states sees mostly their common direction, and a high rate
        # only makes it swing.
        is_fast = self.architecture == "multitask" or parameter.startswith("heads.words.")
        return self.head_learning_rate if is_fast else None


Kind = TypeVar("Kind", bound=Settings)

_RANGES: tuple[tuple[str, str, Any], ...] = (
    (
        "epochs max_steps batch_size gru_size gru_layers span_count piece_budget learning_rate "
        "head_learning_rate epsilon dice_smooth coarse_weight clip",
        "above 0",
        lambda value: value > 0,
    ),
    (
        "reorder seed split_seed weight_decay dice_alpha negatives negative_sentences",
        "0 or more",
        lambda value: value >= 0,
    ),
    (
        "dropout beta1 beta2 warmup average mask_words",
        "from 0 to below 1",
        lambda value: 0 <= value < 1,
    ),
    (
        "dev_share mask_share document_threshold sentence_threshold",
        "between 0 and 1",
        lambda value: 0 < value < 1,
    ),
    ("span_share coarse_share layer_decay", "above 0, at most 1", lambda value: 0 < value <= 1),
    ("max_length", "at least 8", lambda value: value >= 8),
    ("folds", "at least 2", lambda value: value >= 2),
)


def _fits(value: Any, kind: Any) -> bool:
    origin, options = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return any(_fits(value, option) for option in options)
    if origin is Literal:
        return value in options
    if origin is tuple:
        return type(value) is tuple and all(_fits(item, options[0]) for item in value)
    if kind is float:
        return type(value) in (int, float) and math.isfinite(value)
    return type(value) is kind


def _words(kind: Any) -> str:
    origin, options = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return _words(options[0])
    if origin is Literal:
        return " or ".join(options)
    if origin is tuple:
        return f"a list, each item {_words(options[0])}"
    return {int: "a whole number", float: "a number", bool: "true or false", str: "text"}[kind]


def settings_type(command: str) -> type[Settings]:
    return PretrainSettings if command == "pretrain" else FinetuneSettings


def names_of(kind: type[Settings]) -> list[str]:
    return [field.name for field in fields(kind)]


def settings_from(kind: type[Kind], values: Mapping[str, Any]) -> Kind:
    require_known(kind, values)
    plain: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in values.items()}
    if isinstance(plain.get("model"), Path):
        plain["model"] = str(plain["model"])
    return kind(**plain)


def require_known(kind: type[Settings], values: Mapping[str, Any]) -> None:
    known = names_of(kind)
    for name in (name for name in values if name not in known):
        for other, command in ((FinetuneSettings, "finetune"), (PretrainSettings, "pretrain")):
            if name in names_of(other):
                raise InputError(
                    f"{name} is a setting of `sparta {command}` and would have no effect here. "
                    "Leave it out, or choose a recipe without it."
                )
        close = difflib.get_close_matches(name, known, 1)
        hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."
        raise InputError(f"There is no setting {name!r}. {hint}")
