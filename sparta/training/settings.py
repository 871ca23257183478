"""The settings of the training commands. No torch here.

Each one's description is its `--help` and its row in docs/settings.md. The defaults are the SPARTA
paper's, and recipes are written over them.
"""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args, get_origin

import msgspec
from msgspec import Meta

from sparta.errors import InputError
from sparta.languages import language_code

Count = Annotated[int, Meta(gt=0, title="a whole number above 0")]
Natural = Annotated[int, Meta(ge=0, title="a whole number, 0 or more")]
Positive = Annotated[float, Meta(gt=0, lt=1e30, title="a number above 0")]
NotNegative = Annotated[float, Meta(ge=0, lt=1e30, title="a number, 0 or more")]
BelowOne = Annotated[float, Meta(ge=0, lt=1, title="a number from 0 to below 1")]
Between = Annotated[float, Meta(gt=0, lt=1, title="a number between 0 and 1")]
Share = Annotated[float, Meta(gt=0, le=1, title="a number above 0, at most 1")]
Length = Annotated[int, Meta(ge=8, title="a whole number, at least 8")]
Several = Annotated[int, Meta(ge=2, title="a whole number, at least 2")]
_FAST_HEADS = ("heads.words.", "heads.events.")


def setting(default: Any, description: str) -> Any:
    return field(default=default, metadata={"description": description})


@dataclass(frozen=True)
class Settings:
    """What every training command takes."""

    model: str = setting(
        "FacebookAI/xlm-roberta-large",
        "The model to start from: a hub name, a folder, a run, `latest` or `latest-pretrain`.",
    )
    max_length: Length | None = setting(None, "Word pieces in a window. Default: up to 512.")
    dropout: BelowOne | None = setting(None, "The dropout rate. Default: the encoder's own.")
    epochs: Count = setting(20, "Passes over the training data.")
    max_steps: Count | None = setting(None, "Stop after this many steps. The schedule spans them.")
    batch_size: Count = setting(
        20, "Examples in an optimiser step, on any number of devices: windows, or whole documents."
    )
    learning_rate: Positive = setting(2e-5, "AdamW's peak rate for the encoder's top layer.")
    rate_by_width: bool = setting(
        False, "Multiply the rate by (1024 / the encoder's width)², at most 16."
    )
    layer_decay: Share = setting(
        1.0,
        "Each layer learns at this share of the rate of the layer above. In an encoder with more "
        "than 12 layers the steps are smaller, so that the lowest rate is the same as with 12.",
    )
    beta1: BelowOne = setting(0.9, "AdamW's decay of the first moment.")
    beta2: BelowOne = setting(0.999, "AdamW's decay of the second moment.")
    epsilon: Positive = setting(1e-8, "AdamW's epsilon.")
    weight_decay: NotNegative = setting(0.001, "AdamW's decay. Biases and layer norms have none.")
    warmup: BelowOne = setting(0.1, "The share of the steps in which the rate rises from 0.")
    schedule: Literal["linear", "constant"] = setting("linear", "The rate after the warm-up.")
    clip: Positive = setting(1.0, "The largest norm of the whole gradient.")
    average: BelowOne = setting(
        0.0, "Score and keep a running average of the weights over this share of the steps so far."
    )
    seed: Natural = setting(1, "Decides the orders, the dropout and the new weights.")
    dev_share: Between = setting(0.1, "The share of the data that is held out if no dev is given.")
    split_seed: Natural = setting(1, "Decides which data is held out, and the folds.")
    precision: Literal["auto", "bf16", "fp16", "float32"] = setting(
        "auto", "What the model computes in. auto is the fastest that the device has."
    )
    piece_budget: Count | None = setting(None, "Word pieces in one pass. Default: by the device.")
    tracker: Literal["tensorboard", "wandb"] | None = setting(None, "Send the metrics there too.")

    def __post_init__(self) -> None:
        for one in fields(self):
            value = getattr(self, one.name)
            try:
                plain = str(value) if isinstance(value, Path) else value
                object.__setattr__(self, one.name, msgspec.convert(plain, one.type))
            except msgspec.ValidationError:
                wanted = allowed_values(one.type)
                raise InputError(f"{one.name} is {value!r}, but must be {wanted}.") from None

    def at_width(self, width: int) -> Self:
        """With the rate that an encoder of this width trains at."""
        if not self.rate_by_width:
            return self
        # Narrow encoders need larger steps: the rate as written is for a width of 1,024.
        rate = self.learning_rate * (1024 / max(width, 256)) ** 2
        return replace(self, learning_rate=rate, rate_by_width=False)

    @property
    def epochs_without_gain(self) -> int:
        """After this many, training stops."""
        return self.epochs + 1

    def head_rate(self, parameter: str) -> float | None:
        """The rate of a parameter outside the encoder, if it has one of its own."""
        return None


@dataclass(frozen=True)
class PretrainSettings(Settings):
    mask_share: Between = setting(0.15, "The share of an article's pieces that are predicted.")


@dataclass(frozen=True)
class FinetuneSettings(Settings):
    dev_share: BelowOne = setting(
        0.1, "The share that is held out if no dev is given. With 0, the last epoch is kept."
    )
    patience: Count | None = setting(None, "Stop after this many epochs with no better dev score.")
    architecture: Literal["windows", "multitask"] = setting(
        "windows", "Linear heads on windows, or the GRU model of the negative-documents paper."
    )
    context: Literal["document", "sentence"] = setting("document", "What a window holds.")
    native_length: bool = setting(False, "Give a sentence encoder the length it was trained on.")
    native_context: bool = setting(
        False, "Give a plain tagger on a sentence encoder single sentences, twice as many a step."
    )
    restore_case: bool = setting(
        True, "Give text that is all in capitals, or all in lower case, its usual case."
    )
    decoding: Literal["path", "spans"] = setting(
        "path", "Keep the best valid tags, or each span that is more likely than not."
    )
    gru_size: Count = setting(512, "The hidden units of the multi-task model's GRUs.")
    gru_layers: Count = setting(2, "The layers of the multi-task model's GRUs.")
    freeze: BelowOne = setting(
        0.0, "This share of the layers, from the bottom, does not learn. Nor do the embeddings."
    )
    keep_heads: bool = setting(True, "Keep the starting model's heads that have the same labels.")
    head_learning_rate: Positive | None = setting(
        None, "The rate of the span and event heads, or of the multi-task model above its encoder."
    )
    loss: Literal["cross-entropy", "dice"] = setting("cross-entropy", "The loss on words.")
    dice_smooth: Positive = setting(0.5, "The smoothing term of the dice loss.")
    dice_alpha: NotNegative = setting(0.0, "How far the dice loss discounts easy words.")
    sentence_loss: bool | None = setting(None, "Train a sentence head. Default: given its files.")
    document_loss: bool | None = setting(None, "Train a document head. Default: given its files.")
    coarse_weight: Positive = setting(1.0, "The weight of every loss but that on words.")
    prior_bias: bool = setting(False, "Start the tagger's bias at the tags' log frequencies.")
    balance_classes: bool = setting(
        True, "Weigh both classes alike. A classifier also repeats its rare class."
    )
    document_threshold: Between = setting(0.5, "The probability from which a document is positive.")
    sentence_threshold: Between = setting(0.5, "The probability from which a sentence is positive.")
    event_threshold: Between | None = setting(
        None, "The probability from which a sentence joins an event. Default: the best on dev."
    )
    subtasks: tuple[int, ...] = setting((), "Whose official files to train on. Default: spans.")
    languages: tuple[str, ...] = setting((), "Which official files to train on. Default: all.")
    extra_train: tuple[str, ...] = setting((), "More training files, beside the official ones.")
    folds: Several | None = setting(None, "Train this many runs, each with its own dev fold.")
    fold: Count | None = setting(None, "Train only this one of the folds.")
    reorder: Natural = setting(3, "Fixed copies of each document in new sentence orders.")
    fresh_order: bool = setting(False, "Put each document's sentences in a new order every epoch.")
    mask_words: BelowOne = setting(0.0, "The share of words that are hidden while their tags stay.")
    recase: BelowOne = setting(
        0.0, "The share of documents that are read each epoch as if they had come in one case."
    )
    span_share: Share = setting(1.0, "The share of the documents that keep their span labels.")
    span_count: Count | None = setting(None, "The number of documents that keep their span labels.")
    rest: Literal["drop", "coarse"] = setting(
        "drop", "Drop the other documents, or keep their sentence and document labels."
    )
    coarse_share: Share = setting(1.0, "The largest share of the documents that are kept so.")
    negatives: NotNegative | None = setting(None, "Negative documents for each positive one.")
    negative_sentences: NotNegative | None = setting(None, "The same for sentences.")
    negative_share: Share = setting(1.0, "The share of the negatives that an epoch reads, in turn.")
    auxiliary_positives: bool = setting(True, "Train on positive rows too, beside the spans.")
    negatives_train: Literal["document", "sentences", "words"] = setting(
        "document", "A negative row teaches its own label, its sentences' too, or its words' too."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "languages", tuple(map(language_code, self.languages)))
        if self.fold is not None and self.fold > (self.folds or 0):
            raise InputError(f"fold is {self.fold}, but must be from 1 to folds ({self.folds}).")
        if self.folds and not self.dev_share:
            raise InputError("folds make dev sets, and dev_share = 0 (--no-dev) asks for none.")
        if self.span_count is not None and self.span_share != 1:
            raise InputError("Give span_share or span_count, not both.")

    @property
    def epochs_without_gain(self) -> int:
        return self.patience or super().epochs_without_gain

    def head_rate(self, parameter: str) -> float | None:
        # A linear head on a mean of states sees mostly their common direction, and a high rate
        # only makes it swing.
        is_fast = self.architecture == "multitask" or parameter.startswith(_FAST_HEADS)
        return self.head_learning_rate if is_fast else None


@dataclass(frozen=True)
class DistilSettings(Settings):
    layers: Count | None = setting(None, "Keep only this many of the student's lowest layers.")
    context: Literal["document", "sentence"] = setting("document", "What a window holds.")
    head_learning_rate: Positive | None = setting(None, "The rate of the span and event heads.")
    mask_words: BelowOne = setting(0.0, "The share of words that are hidden from the student.")

    def for_labelling(self) -> FinetuneSettings:
        """The teacher's probabilities follow the sentences' order, and need no class weights."""
        own = {name: value for name, value in vars(self).items() if name != "layers"}
        return FinetuneSettings(**own, reorder=0, balance_classes=False, prior_bias=True)


COMMANDS = {"finetune": FinetuneSettings, "pretrain": PretrainSettings, "distil": DistilSettings}
Kind = TypeVar("Kind", bound=Settings)


def allowed_values(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return " or ".join(parts)
    if origin is Annotated:
        return parts[1].title
    if parts:  # A tuple, or something that may be None.
        return "a list, each item " * (origin is tuple) + allowed_values(parts[0])
    return {int: "a whole number", bool: "true or false", str: "text"}[kind]


def names_of(kind: type[Settings]) -> list[str]:
    return [one.name for one in fields(kind)]


def settings_from(kind: type[Kind], values: Mapping[str, Any]) -> Kind:
    require_known(kind, values)
    return kind(**values)


def require_known(kind: type[Settings], names: Iterable[str]) -> None:
    known = names_of(kind)
    for name in (name for name in names if name not in known):
        for command, other in COMMANDS.items():
            if name in names_of(other):
                raise InputError(
                    f"{name} is a setting of `sparta {command}` and would have no effect here. "
                    "Leave it out, or choose a recipe without it."
                )
        close = difflib.get_close_matches(name, known, 1)
        hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."
        raise InputError(f"There is no setting {name!r}. {hint}")
