"""Multilingual protest event extraction for the CASE shared task."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Imported on first use, so that reading, checking and scoring never load torch.
_EXPORTS = {
    "Document": "sparta.document",
    "Event": "sparta.events.event",
    "Extractor": "sparta.extraction.extractor",
    "InputError": "sparta.errors",
    "Predictor": "sparta.inference.predictor",
    "finetune": "sparta.training.finetuning",
    "predict": "sparta.inference.submissions",
    "prefinetune": "sparta.training.finetuning",
    "pretrain": "sparta.training.pretraining.run",
    "Sentence": "sparta.document",
    "Span": "sparta.document",
    "average": "sparta.training.averaging",
    "distil": "sparta.training.distilling.run",
    "doctor": "sparta.models.doctor",
    "experiment": "sparta.experiments.job",
    "check": "sparta.shared_task.checking",
    "compare": "sparta.shared_task.scoring",
    "read": "sparta.formats.reading",
    "score": "sparta.shared_task.scoring",
    "write_case": "sparta.formats.writing",
    "convert": "sparta.formats.converting",
    "read_articles": "sparta.formats.article_files",
    "extract": "sparta.extraction.job",
    "resolve_dates": "sparta.events.dates",
    "resolve_places": "sparta.events.places",
    "review": "sparta.coding.reviewing",
    "validate": "sparta.coding.validating",
    "evaluate": "sparta.experiments.evaluating",
    "runs": "sparta.experiments.listing",
    "report": "sparta.pages.run_page",
    "project": "sparta.translation.projection",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'sparta' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)
