"""Documents to a file in any of the forms that have words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sparta.document import Document, Sentence
from sparta.errors import InputError
from sparta.formats import conll
from sparta.formats.case import iob2, writable_block, write_blocks
from sparta.formats.json_lines import Object, json_line, write_objects
from sparta.formats.kinds import COLUMN_KINDS, WORD_KINDS, FileKind
from sparta.formats.label_studio import TOKENIZATION, task_of_row
from sparta.formats.memory import Given, as_documents
from sparta.formats.origins import write_details
from sparta.formats.splitting import split
from sparta.runtime.storage import atomic_path

FORMS = {kind.value: kind for kind in WORD_KINDS}
SUFFIXES = dict.fromkeys(WORD_KINDS, ".jsonl") | {
    FileKind.CASE: ".txt",
    FileKind.CONLL: ".conll",
    FileKind.LABEL_STUDIO: ".json",
}


def form_named(name: str, *others: str) -> FileKind:
    if (plain := name.strip().lower().replace("_", "-")) not in FORMS:
        raise InputError(f"--to takes {', '.join([*others, *FORMS])}, not {name!r}.")
    return FORMS[plain]


def write_case(path: str | Path, documents: Iterable[Given]) -> None:
    """Write a subtask 4 file, with tags if the documents have them. Replaces `path`."""
    write_blocks(path, as_documents(documents))


def write_documents(
    path: Path, documents: Sequence[Document], form: FileKind, is_predicted: bool = False
) -> None:
    """What a file of columns cannot hold, such as ids, goes into `FILE.sources.json`."""
    if form is FileKind.CASE:
        write_blocks(path, documents)
    elif form is FileKind.CONLL:
        _write_conll(path, documents)
    elif form is FileKind.LABEL_STUDIO:
        tasks = (task_of_row(span_row(document), is_predicted) for document in documents)
        with atomic_path(path) as draft:
            draft.write_bytes(b"[\n" + b",".join(map(json_line, tasks)) + b"]\n")
    else:
        row_of = {FileKind.DOCCANO: _doccano_row, FileKind.WORD_LISTS: _word_list}.get(form)
        write_objects(path, map(row_of or span_row, documents))
    if form in COLUMN_KINDS:
        write_details(path, documents)


def _write_conll(path: Path, documents: Iterable[Document]) -> None:
    with atomic_path(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        for number, document in enumerate(documents, 1):
            context = f"Cannot write document {number} to {path}"
            if not document.is_tagged or conll.DOCSTART in document.words:
                raise InputError(f"{context}: CoNLL needs words with tags. Use --to jsonl.")
            file.write(conll.block_text(writable_block(document, True, context)))


def span_row(document: Document) -> Object:
    """A row with `text` and, if the document is tagged, `spans`."""
    document = with_text(document)
    row = _about(document) | {"text": document.text}
    if not document.is_tagged and document.sentences:
        return row
    row["spans"] = [
        {"start": span.start, "end": span.end, "label": span.label, "text": span.text}
        | ({} if span.confidence is None else {"score": round(span.confidence, 4)})
        for span in document.spans
    ]
    # Other words than the splitter's are stored, so that they come back as they are.
    own = list(_tokenization(document.sentences))
    if own != list(_tokenization(split(document.text or "", document.lang))):
        row[TOKENIZATION] = own
    return row


def _tokenization(sentences: Iterable[Sentence]) -> Iterator[list[tuple[str, int, int]]]:
    for s in sentences:
        yield [(word, *pair) for word, pair in zip(s.words, s.offsets or (), strict=True)]


def _doccano_row(document: Document) -> Object:
    row = span_row(document)
    spans = [[span["start"], span["end"], span["label"]] for span in row.pop("spans", ())]
    # doccano keeps its spans under the name that a class has elsewhere.
    return row | ({"document_label": row["label"]} if "label" in row else {}) | {"label": spans}


def _word_list(document: Document) -> Object:
    columns = {"tokens": [list(sentence.words) for sentence in document.sentences]}
    if document.is_tagged or not document.sentences:
        columns["ner_tags"] = [list(iob2(sentence.tags or ())) for sentence in document.sentences]
    text = {} if document.text is None or not document.is_tagged else {"text": document.text}
    flat = {key: lists[0] if len(lists) == 1 else lists for key, lists in columns.items()}
    return _about(document) | text | flat


def _about(document: Document) -> Object:
    labels = [sentence.label for sentence in document.sentences if sentence.tags is None]
    label = labels[0] if len(labels) == 1 and document.label is None else document.label
    known = {"id": document.id, "lang": document.lang, "origin": document.origin, "label": label}
    if document.probability is not None:
        known["protest_probability"] = round(document.probability, 4)
    filled = {name: value for name, value in known.items() if value is not None}
    return filled | dict(document.meta) | filled


def with_text(document: Document) -> Document:
    """A document that has only words gets a text: a space between words, a line for a sentence."""
    if document.text is not None and all(sentence.offsets for sentence in document.sentences):
        return document
    sentences, end = [], -1
    for sentence in document.sentences:
        offsets = tuple((end + 1, end := end + 1 + len(word)) for word in sentence.words)
        sentences.append(replace(sentence, offsets=offsets))
    text = "\n".join(" ".join(sentence.words) for sentence in sentences)
    return replace(document, sentences=tuple(sentences), text=text)
