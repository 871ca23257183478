"""The JSON Lines files of event coreference: sentences, their numbers and their clusters."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeGuard

from sparta.document import Document, Sentence
from sparta.formats.json_lines import Object, whole_text
from sparta.formats.lines import Report, at, quoted, refuse
from sparta.formats.rows import rows_in
from sparta.formats.splitting import split_words
from sparta.languages import known_or_as_typed

NUMBERS, GOLD, PREDICTED = "sentence_no", "event_clusters", "pred_clusters"
_NO_WORDS = ("-",)


def has_numbered_sentences(row: Object) -> bool:
    return NUMBERS in row and "sentences" in row


def read_clustered(
    path: Path, encoding: str = "utf-8", report: Report = refuse
) -> Iterator[tuple[int, Document]]:
    for line, row in rows_in(path, encoding, report):
        try:
            document = clustered_document(row)
        except ValueError as cause:
            report(at(path, line, str(cause)))
        else:
            yield line, document


def clustered_document(row: Object) -> Document:
    """Raises a ValueError with the cause. A sentence that no cluster names is one by itself."""
    texts, numbers = row.get("sentences"), row.get(NUMBERS)
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError('"sentences" must be a list of strings.')
    if not _are_numbers(numbers) or len(numbers) != len(texts) or len({*numbers}) < len(numbers):
        raise ValueError(f'"{NUMBERS}" must give each sentence a whole number of its own.')
    if type(row.get("id")) not in (int, str, type(None)):
        raise ValueError(f"the id {quoted(row['id'])} must be a whole number or a string.")
    # A sentence keeps its place even if it is blank, since the submission must name it.
    sentences = tuple(Sentence(split_words(whole_text(text)).words or _NO_WORDS) for text in texts)
    lang = known_or_as_typed(str(row["lang"])) if row.get("lang") else None
    document = Document(sentences, id=row.get("id"), lang=lang, meta={NUMBERS: numbers})
    return document if row.get(GOLD) is None else with_clusters(document, row[GOLD], GOLD)


def with_clusters(document: Document, clusters: Any, key: str) -> Document:
    """Predicted clusters must name every sentence."""
    events, numbers = event_of_each(clusters, key), numbers_of(document)
    for number in sorted(events.keys() - set(numbers)):
        raise ValueError(f'"{key}" has {number}, which is not a value of "{NUMBERS}".')
    for number in numbers:
        if number not in events and key == PREDICTED:
            raise ValueError(f'"{key}" leaves out sentence {number}. Give it a cluster of its own.')
        events.setdefault(number, len(clusters) + len(events))
    pairs = zip(document.sentences, numbers, strict=True)
    return replace(document, sentences=tuple(replace(s, event=events[n]) for s, n in pairs))


def event_of_each(clusters: Any, key: str) -> dict[int, int]:
    if not isinstance(clusters, list) or not all(_are_numbers(c) and c for c in clusters):
        raise ValueError(f'"{key}" must be a list of clusters, each a list of sentence numbers.')
    events: dict[int, int] = {}
    for event, cluster in enumerate(clusters):
        for number in cluster:
            if number in events:
                raise ValueError(f'"{key}" names sentence {number} twice. Put it in one cluster.')
            events[number] = event
    return events


def _are_numbers(values: Any) -> TypeGuard[list[int]]:
    return isinstance(values, list) and all(type(value) is int for value in values)


def numbers_of(document: Document) -> list[int]:
    return document.meta.get(NUMBERS) or list(range(1, len(document.sentences) + 1))


def clusters_of(document: Document) -> list[list[int]]:
    """As lists of sentence numbers, in order of appearance."""
    clusters = defaultdict(list)
    for sentence, number in zip(document.sentences, numbers_of(document), strict=True):
        clusters[("alone", number) if sentence.event is None else sentence.event].append(number)
    return list(clusters.values())


def clustered_row(document: Document) -> Object:
    texts = [" ".join(sentence.words) for sentence in document.sentences]
    row = {"id": document.id, "lang": document.lang, NUMBERS: numbers_of(document)}
    is_clustered = any(sentence.event is not None for sentence in document.sentences)
    return row | {"sentences": texts} | ({GOLD: clusters_of(document)} if is_clustered else {})
