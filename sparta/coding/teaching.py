"""Settled answers as training data, and the command that learns from them."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sparta.coding.sample import SampleDesign
from sparta.coding.settling import Settled
from sparta.coding.workbook import REJECT
from sparta.document import Document
from sparta.events.event import Excerpt
from sparta.formats.char_spans import CharSpan, with_spans
from sparta.formats.json_lines import write_objects
from sparta.formats.kinds import FileKind
from sparta.formats.splitting import split_document
from sparta.formats.writing import write_documents

SPANS_FILE, ARTICLES_FILE = "training-spans.jsonl", "training-articles.jsonl"
# The spans are the model's own, so a dev score on them would choose the epoch that learnt least.
# At the usual rate, a few articles make the model forget what it knew.
_SETTINGS = "--no-dev --epochs 2 --batch-size 8 --learning-rate 1e-5 --set rate_by_width=true"


def write_training(
    draft: Path, out: Path, settled: Sequence[Settled], design: SampleDesign
) -> str | None:
    """Gives the command that learns from the files once they are in `out`, if one can."""
    documents = [_document(one, design) for one in settled if one.coding.is_protest is not None]
    # By this mark, training knows to keep the labels and heads that these few articles lack.
    mark = {"corrects": Path(design.models[0]).name}
    tagged = [replace(d, label=None, meta=mark) for d in documents if d.is_tagged]
    # The sentence head needs a sentence without a span, which short reports may not have.
    if all(set(s.tags or ()) != {"O"} for document in tagged for s in document.sentences):
        others = [document for document in documents if document.label == 0][:1]
        tagged += [
            with_spans(replace(d, label=None, meta=mark), [], lambda _: None) for d in others
        ]
    rows = [
        {"id": d.id, "lang": d.lang, "text": d.text, "label": d.label}
        for d in documents
        if not d.is_tagged
    ]
    if tagged:
        write_documents(draft / SPANS_FILE, tagged, FileKind.SPAN_ROWS)
    if rows:
        write_objects(draft / ARTICLES_FILE, rows)
    if not (any(d.spans for d in documents) and any(d.label == 0 for d in documents)):
        return None
    return _finetune_command(design, out)


def _document(settled: Settled, design: SampleDesign) -> Document:
    """An article with its class, and with spans where the answers say which are right.

    Coders mark no spans. But the model's own, less those of rejected events, keep it tagging.
    """
    article, coding = settled.article, settled.coding
    label = int(bool(coding.is_protest))
    document = split_document(Document((), label, article.id, article.lang, article.text))
    if not label:
        # So many words without a span make a tagger timid. A document head can spare it them.
        return document if design.has_document_head else with_spans(document, [], lambda _: None)
    rejected: set[Excerpt] = set()
    others: set[Excerpt] = set()
    for claim in article.claims:
        verdict = coding.verdicts.get(claim.key)
        side = rejected if verdict and verdict.decision == REJECT else others
        side.update(excerpt for excerpt in claim.sentences if not excerpt.in_headline)
    spans = [
        CharSpan(*span)
        for span in article.spans
        if not any(one.start <= span[0] < one.end for one in rejected - others)
    ]
    if coding.added or not others or not spans:
        return document  # The missed event's words are unmarked, and must not be taught as O.
    return with_spans(document, spans, lambda _: None)


def _finetune_command(design: SampleDesign, out: Path) -> str:
    """An ensemble's members go on one at a time, so this is for its first."""
    model = Path(design.models[0])
    if model.is_relative_to(Path.cwd()):
        model = model.relative_to(Path.cwd())
    words = ["sparta", "finetune", "--model", str(model), "--train", str(out / SPANS_FILE)]
    # A tagger gets no new document head, which would have too few steps to learn in.
    if design.has_document_head:
        words += ["--train", str(out / ARTICLES_FILE)]
    return shlex.join([*words, *_SETTINGS.split()])
