"""Settled answers as training data, and the command that learns from them."""

import shlex
from pathlib import Path

from sparta.coding.sample import SampleDesign
from sparta.coding.settling import Settled
from sparta.coding.workbook import REJECT
from sparta.document import Document
from sparta.events.event import Excerpt
from sparta.formats.char_spans import CharSpan, with_spans
from sparta.formats.splitting import split_document

# The spans are the model's own, so a dev score on them would choose the epoch that learnt least.
_SETTINGS = ("--epochs", "2", "--set", "dev_share=0")


def training_document(settled: Settled) -> Document:
    """An article with its class, and with spans where the answers say which are right.

    Coders mark no spans. But the model's own, less those of rejected events, keep it tagging.
    """
    article, coding = settled.article, settled.coding
    label = int(bool(coding.is_protest))
    document = split_document(Document((), label, article.id, article.lang, article.text))
    rejected: set[Excerpt] = set()
    others: set[Excerpt] = set()
    for claim in article.claims:
        verdict = coding.verdicts.get(claim.key)
        side = rejected if verdict and verdict.decision == REJECT else others
        side.update(excerpt for excerpt in claim.sentences if not excerpt.in_headline)
    spans = [
        CharSpan(*span)
        for span in article.spans
        if label and not any(one.start <= span[0] < one.end for one in rejected - others)
    ]
    if label and (coding.added or not others or not spans):
        return document  # The missed event's words are unmarked, and must not be taught as O.
    return with_spans(document, spans, lambda _: None)


def finetune_command(design: SampleDesign, training: Path) -> str:
    """An ensemble's members go on one at a time, so this is for its first."""
    model = Path(design.models[0])
    if model.is_relative_to(Path.cwd()):
        model = model.relative_to(Path.cwd())
    # The sample already favours protests. And a new head would have too few steps to learn in.
    classes = "balance_classes=false" if design.has_document_head else "document_loss=false"
    files = ["--model", str(model), "--train", str(training)]
    return shlex.join(["sparta", "finetune", *files, *_SETTINGS, "--set", classes])
