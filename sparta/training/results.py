"""What the training commands return, and store in `run.json`. No torch here."""

from typing import NotRequired, TypedDict

from sparta.evaluation.calibration import Curve
from sparta.evaluation.counts import Scores
from sparta.models.description import ModelSummary


class DevSummary(TypedDict):
    dev_f1: float | None
    dev_documents: int
    dev_stamp: NotRequired[str]
    dev_f1_by_language: dict[str, float]
    dev_scores: dict[str, Scores]
    """By what is labelled: spans, documents, sentences or events."""


class Trained(DevSummary, ModelSummary):
    run: str
    seconds: float
    # A single run has these.
    dev_loss: NotRequired[float | None]
    calibration: NotRequired[dict[str, Curve]]
    best_epoch: NotRequired[int]
    steps: NotRequired[int]
    trained_on: NotRequired[dict[str, int]]
    left_out: NotRequired[dict[str, int]]
    # A run of several folds has these.
    runs: NotRequired[list[str]]
    dev_f1_by_fold: NotRequired[list[float | None]]


class Averaged(DevSummary, ModelSummary):
    run: str
    members: list[str]
    dev_f1_of_members: list[float]


class CorpusSummary(TypedDict):
    articles: int
    pieces: int
    cut_articles: int
    dev_articles: int
    left_out: dict[str, int]
    batch_size: int


class Pretrained(CorpusSummary):
    run: str
    dev_loss: float
    dev_loss_before: float
    best_epoch: int
    epochs: int
    steps: int
    seconds: float
    sample: bool
