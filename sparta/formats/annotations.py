"""Labelled rows from annotation tools: doccano, Prodigy, spaCy, Label Studio and word lists."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec

from sparta.document import Document, Sentence
from sparta.formats import label_studio, word_lists
from sparta.formats.case import Block, TagSet, as_iob
from sparta.formats.char_spans import CharSpan, with_spans
from sparta.formats.json_lines import Object, whole_number, whole_text
from sparta.formats.label_studio import TOKENIZATION
from sparta.formats.lines import Note, Report, at, quoted
from sparta.formats.rows import CLASSES, rows_in
from sparta.formats.splitting import split
from sparta.languages import known_or_as_typed

SPAN_KEYS = ("spans", "entities", "ents", "label", "labels", "annotations")
UNFINISHED = "rows that were left out because they are ignored, rejected, skipped or not annotated"
RELATIONS = "rows with relations between spans, which were left out"
_NOT_META = ("id", "text", "lang", "origin", "answer", "tokens", "sents", "relations", TOKENIZATION)
_Tokenization = list[list[tuple[str, int, int]]]


def is_span(item: Any) -> bool:
    if isinstance(item, dict):
        has_label = "label" in item or "labels" in item
        return has_label and ("start" in item or "start_offset" in item)
    return isinstance(item, list) and [type(whole_number(x)) for x in item] == [int, int, str]


def span_keys(row: Object) -> list[str]:
    """Label Studio's short export files its spans under a name that the user chose."""
    lists = {key: value for key, value in row.items() if isinstance(value, list)}
    found = [
        key
        for key, items in lists.items()
        if items and is_span(items[0]) and (key in SPAN_KEYS or "labels" in items[0])
    ]
    return found or [key for key in SPAN_KEYS if lists.get(key) == []]


def read_blocks(path: Path, encoding: str, report: Report, note: Note) -> Iterator[Block]:
    reader, rows = RowReader(path), partial(rows_in, path, encoding)
    first = next(rows(lambda _: None), (0, {}))[1]
    if label_studio.is_task(first):
        reader.is_reviewed = any(label_studio.annotations_of(t) for _, t in rows(lambda _: None))
    for number, row in rows(report):
        try:
            document = reader.document(row, lambda oddity: note(oddity, number))  # noqa: B023
        except ValueError as cause:
            report(at(path, number, str(cause)))
        else:
            if document:
                yield Block.of(document, number)


class RowReader:
    """The rows of one file, or of a list in memory. A faulty row is a ValueError with the cause."""

    def __init__(self, path: Path | None = None) -> None:
        self.is_reviewed = False
        """Whether people annotated any task, so that the others are not to be learnt from."""
        self._tags = TagSet()
        self._names = cache(partial(word_lists.names_beside, path))

    def document(self, row: Object, note: Callable[[str], None]) -> Document | None:
        try:
            plain: Object | None = row
            if label_studio.is_task(row):
                plain = label_studio.row_of_task(row, self.is_reviewed, note)
            if plain is None or plain.get("answer") in ("ignore", "reject"):
                note(UNFINISHED)
                return None
            if plain.get("relations"):
                note(RELATIONS)
            if keys := word_lists.word_list_keys(plain):
                return self._from_words(plain, *keys)
            return self._from_spans(plain, note)
        except (AttributeError, TypeError, KeyError):
            raise ValueError("this row is not laid out as the tool's export is.") from None

    def _from_words(self, row: Object, words: str, tags: str | None) -> Document:
        stated = (word_lists.names_in(row.get(key), "") for key in word_lists.NAME_KEYS)
        names = next(filter(None, stated), None)

        def tag_of(word: str, tag: Any) -> str:
            if type(tag) is int:
                tag = word_lists.named_tag(tag, names or self._names(tags or ""))
            return self._tags.checked(word, as_iob(tag))

        sentences = word_lists.sentences_of(row[words], row[tags] if tags else None, tag_of)
        document = replace(_about(row, words, tags, *word_lists.NAME_KEYS), sentences=sentences)
        return _placed(document, row["text"]) if isinstance(row.get("text"), str) else document

    def _from_spans(self, row: Object, note: Callable[[str], None]) -> Document:
        text_key, keys = "text" if "text" in row else "data", span_keys(row)
        if not isinstance(text := row.get(text_key), str):
            raise ValueError('"text" is missing or is not a string. Add the text.')
        document = _about(row, text_key, *keys)
        text = whole_text(text)
        document = replace(document, text=text, sentences=_sentences(row, text, document.lang))
        # Prodigy and Label Studio leave the key out where a finished row has no span.
        if not keys and not ("answer" in row or "annotation_id" in row or document.label == 0):
            for key in (key for key in SPAN_KEYS if isinstance(row.get(key), list)):
                _char_spans(row[key][0], text)
            return document
        spans = [span for key in keys for item in row[key] for span in _char_spans(item, text)]
        for span in spans:
            self._tags.checked_label(span.label)
        return with_spans(document, spans, note)


def _about(row: Object, *used: str | None) -> Document:
    """All but its text and spans."""
    name = "document_label" if "label" in used else "label"
    label = None if isinstance(row.get(name), list | dict) else row.get(name)
    skipped = (*_NOT_META, *used, name if label in CLASSES else None)
    return Document(
        label=CLASSES.get(label),
        id=row.get("id"),
        lang=known_or_as_typed(str(row["lang"])) if row.get("lang") else None,
        origin=str(row["origin"]) if row.get("origin") else None,
        meta={key: value for key, value in row.items() if key not in skipped},
    )


def _sentences(row: Object, text: str, lang: str | None) -> tuple[Sentence, ...]:
    """The words that sparta stored with the row, or else those of its splitter."""
    if row.get(TOKENIZATION) is None:
        return split(text, lang)
    stored = msgspec.convert(row[TOKENIZATION], _Tokenization)
    edges = [edge for sentence in stored for _, *pair in sentence for edge in pair]
    if edges != sorted(edges) or not all(stored) or edges[-1:] > [len(text)]:
        raise ValueError(f'"{TOKENIZATION}" does not fit the text. Delete that key.')
    return tuple(
        Sentence(tuple(word for word, *_ in one), offsets=tuple((a, b) for _, a, b in one))
        for one in stored
    )


def _placed(document: Document, text: str) -> Document:
    """With its text and its words' offsets, or with that text as a column if they are not in it."""
    sentences, end = [], 0
    for sentence in document.sentences:
        offsets = []
        for word in sentence.words:
            if (start := text.find(word, end)) < 0:
                return replace(document, meta={**document.meta, "original_text": text})
            offsets.append((start, end := start + len(word)))
        sentences.append(replace(sentence, offsets=tuple(offsets)))
    return replace(document, text=text, sentences=tuple(sentences))


def _char_spans(item: Any, text: str) -> list[CharSpan]:
    if not is_span(item):
        raise ValueError(f"{quoted(item)} is not a span. Give its start, its end and its label.")
    if isinstance(item, list):
        item = dict(zip(("start", "end", "label"), item, strict=True))
    start, end = (
        whole_number(item.get(key, item.get(f"{key}_offset"))) for key in ("start", "end")
    )
    if type(start) is not int or type(end) is not int or not 0 <= start <= end:
        raise ValueError(f"the span {quoted(item)} needs a start and an end, as whole numbers.")
    if isinstance(wording := item.get("text"), str):
        start, end = _where_it_says(wording, start, end, text)
    if end > len(text):
        raise ValueError(f"a span ends at {end}, but the text has only {len(text)} characters.")
    score = item.get("score") if isinstance(item.get("score"), float) else None
    labels = item["labels"] if "labels" in item else [item["label"]]
    if not all(isinstance(label, str) for label in labels):
        raise ValueError(f"the label {quoted(labels[0])} is not a name. Export the labels' names.")
    return [CharSpan(start, end, " ".join(label.split()), score) for label in labels]


def _where_it_says(wording: str, start: int, end: int, text: str) -> tuple[int, int]:
    """A browser may count an emoji as two characters, or a CRLF as one."""

    def squeezed(some: str) -> str:
        return "".join(some.replace("\\n", "").split())

    if squeezed(text[start:end]) == squeezed(wording):
        return start, end
    in_utf16 = [at for at, c in enumerate(text) for _ in range(1 + (c > "\uffff"))]
    without_cr = [at for at in range(len(text)) if text[at - 1 : at + 1] != "\r\n"]
    for places in ([*in_utf16, len(text)], [*without_cr, len(text)]):
        if end < len(places) and squeezed(text[places[start] : places[end]]) == squeezed(wording):
            return places[start], places[end]
    raise ValueError(
        f"a span says that it is {quoted(wording)}, but the text has {quoted(text[start:end])} "
        f"from {start} to {end}. Was the text edited after it was labelled?"
    )
