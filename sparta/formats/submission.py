"""Test files in, Codalab zips out."""

import codecs
import filecmp
import json
import stat
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeVar

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.case import START, Block, block_text, iob2
from sparta.formats.kinds import Kind, blocks_of, data_kind_of, kind_of
from sparta.formats.lines import (
    MEMBERS,
    SUBMITTED,
    Report,
    at,
    is_zip,
    numbered_lines,
    open_bytes,
    refuse,
)
from sparta.formats.pairing import paired_blocks, paired_rows
from sparta.formats.reading import stream
from sparta.formats.rows import Row, parse_object, read_rows
from sparta.storage import atomic_path

Item = TypeVar("Item", Block, Row)


def stream_test(
    path: str | Path, encoding: str = "utf-8", lang: str | None = None
) -> Iterator[Document]:
    """A test file's documents, one at a time."""
    return stream(path, encoding, lang)


def check_test(path: str | Path, encoding: str = "utf-8") -> int:
    """The number of documents in a test file. Raises at its first fault."""
    path = Path(path)
    kind, subtask = data_kind_of(path, encoding)
    if subtask == 4:
        return sum(1 for _ in blocks_of(path, kind, encoding))
    return sum(1 for _ in read_rows(path, subtask, encoding, joinable=True))


def write_submission(
    zip_path: str | Path,
    subtask: int,
    documents: Iterable[Document],
    test_path: str | Path,
    encoding: str = "utf-8",
    overwrite: bool = False,
) -> None:
    """Zip predictions that come in the test file's order. Equal predictions give equal bytes."""
    zip_path, test_path = Path(zip_path), Path(test_path)
    kind, test_subtask = data_kind_of(test_path, encoding)
    if subtask != test_subtask:
        raise InputError(
            f"{test_path} is a file of subtask {test_subtask}. Use --subtask {test_subtask}."
        )
    if subtask == 4:
        blocks = _matched(blocks_of(test_path, kind, encoding), documents, test_path)
        parts = (_tagged_block(block, document, test_path) for block, document in blocks)
    else:
        rows = _matched(read_rows(test_path, subtask, encoding), documents, test_path)
        parts = (_predicted_row(row, document, subtask, test_path) for row, document in rows)
    member = zipfile.ZipInfo(MEMBERS[subtask])  # Dated 1980, whatever the clock says.
    member.compress_type, member.create_system = zipfile.ZIP_DEFLATED, 3
    member.external_attr = (stat.S_IFREG | 0o644) << 16
    with atomic_path(zip_path) as draft:
        with zipfile.ZipFile(draft, "w") as archive, archive.open(member, "w") as file:
            for part in parts:
                file.write(part.encode())
        check_submission(draft, test_path, encoding)
        if zip_path.exists() and not overwrite and not filecmp.cmp(draft, zip_path, shallow=False):
            raise InputError(
                f"{zip_path} already holds different predictions. "
                "Choose another folder with --out, or delete that file."
            )


def _matched(
    items: Iterable[Item], documents: Iterable[Document], test: Path
) -> Iterator[tuple[Item, Document]]:
    for item, document in zip_longest(items, documents):
        if item is None:
            refuse(f"There are more predictions than documents in {test}.")
        if document is None:
            refuse(at(test, item.line, "the predictions end before this document."))
        yield item, document


def _tagged_block(block: Block, document: Document, test: Path) -> str:
    # The test file gives the lines, so that even a doubled [SEP] comes back.
    parts = list(block.sentence_slices())
    if [tuple(block.words[part]) for part in parts] != [tuple(s.words) for s in document.sentences]:
        refuse(at(test, block.line, "the prediction for this document has other words."))
    tags = ["O"] * len(block.words)
    for part, sentence in zip(parts, document.sentences, strict=True):
        if sentence.tags is None or len(sentence.tags) != len(sentence.words):
            refuse(at(test, block.line, "the prediction for this document lacks a tag a word."))
        tags[part] = iob2(sentence.tags)
    return block_text(block.words, tags)


def _predicted_row(row: Row, document: Document, subtask: int, test: Path) -> str:
    label = document.label
    if not document.sentences:
        label = label or 0
    elif subtask == 2:
        label = document.sentences[0].label
    if document.id != row.id or label is None:
        refuse(at(test, row.line, "the prediction for this row has another id, or no label."))
    return json.dumps({"id": row.id, "prediction": int(label)}) + "\n"


def check_submission(
    path: Path, test: Path | None, encoding: str = "utf-8", report: Report = refuse
) -> dict[str, Any]:
    """Hold a submission to what the official scorer needs, and count what it predicts."""
    kind, encodings = kind_of(path, SUBMITTED), (encoding, SUBMITTED)
    if kind is Kind.CONLL:
        refuse(f"{path} has no {START} lines, so the scorer cannot read it. Use `sparta predict`.")
    test_kind, subtask = data_kind_of(test, encoding) if test else (kind, kind.subtask)
    counts: Counter[str] = Counter()
    documents = 0
    if subtask == 4:
        blocks = (
            (given for _, given in paired_blocks(test, test_kind, path, encodings, report))
            if test
            else blocks_of(path, kind, SUBMITTED, report)
        )
        for block in blocks:
            documents += 1
            counts.update(tag[2:] for tag in iob2(block.tags or ()) if tag[0] == "B")
    else:
        rows = (
            (given for _, given in paired_rows(test, subtask, path, encodings, report))
            if test and subtask
            else read_rows(path, None, SUBMITTED, report, joinable=True)
        )
        counts.update(str(row.label) for row in rows)
        documents = counts.total()
    _check_spelling(path, kind, report)
    return {"subtask": subtask, "documents": documents, "labels": dict(sorted(counts.items()))}


def _check_spelling(path: Path, kind: Kind, report: Report) -> None:
    """What our readers forgive and the official scorer does not."""
    with open_bytes(path) as file:
        wanted = MEMBERS[kind.subtask or 1]
        if is_zip(path) and file.name != wanted:
            report(f"{path} holds {file.name}. For this subtask, name that file {wanted}.")
        if file.read(3) == codecs.BOM_UTF8:
            report(at(path, 1, "the scorer cannot read a byte-order mark. Save as plain UTF-8."))
    for number, raw in numbered_lines(path, SUBMITTED):
        line = raw.rstrip("\n")
        if kind is Kind.CASE:
            word, _, tag = line.partition("\t")
            if line and (not tag or " " in tag or "\t" in tag or word != word.strip(" ")):
                cause = "the scorer needs the word, one tab and the tag, with no spaces around."
                report(at(path, number, cause))
        elif not _has_integer_prediction(line):
            cause = 'the scorer needs {"id": ..., "prediction": 0 or 1} on every line, unquoted.'
            report(at(path, number, cause))


def _has_integer_prediction(line: str) -> bool:
    try:
        return type(parse_object(line).get("prediction")) is int
    except ValueError:
        return False
