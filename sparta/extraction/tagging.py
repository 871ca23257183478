"""A job's articles, tagged in parts that outlive a kill."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.extraction.article_facts import day_of
from sparta.extraction.extractor import Extractor
from sparta.extraction.parts import from_stored, stored_form
from sparta.extraction.survey import Survey
from sparta.formats.article_files import ArticleFiles
from sparta.formats.json_lines import read_objects, write_objects
from sparta.runtime.jobs import Job
from sparta.runtime.progress import progress_bar
from sparta.runtime.ranks import process_count

# A part is what a kill can lose and what a process takes at a time.
PART_ARTICLES = 256
PART_CHARACTERS = 250_000
# An ensemble reloads its models for every part, so its parts are this many times larger.
_ENSEMBLE_SCALE = 10


def dated_articles(sources: ArticleFiles, found: Survey, column: str | None) -> Iterator[Document]:
    for index, day_first in enumerate(found.day_first):
        for article in sources.articles_of(index):
            yield replace(article, published=day_of(article, column, day_first))


def _parts(articles: Iterable[Document], extractor: Extractor) -> Iterator[list[Document]]:
    scale = _ENSEMBLE_SCALE if len(extractor.predictor.checkpoints) > 1 else 1
    part: list[Document] = []
    characters = 0
    for article in articles:
        part.append(article)
        characters += len(article.text or "")
        if len(part) == scale * PART_ARTICLES or characters >= scale * PART_CHARACTERS:
            yield part
            part, characters = [], 0
    if part:
        yield part


def tag_parts(job: Job, articles: Iterable[Document], extractor: Extractor, total: int) -> None:
    done = sum(receipt["articles"] for receipt in job.receipts())
    with progress_bar("Extracting", "articles", total, done) as bar:
        # Each part is batched by itself, so neither a resume nor more processes changes a result.
        for index, part in job.pending(_parts(articles, extractor)):
            rows, path = [], _part_path(job, index)
            for article in extractor.stream(part):
                rows.append(stored_form(article))
                bar.update(min(process_count(), total - bar.n))
            write_objects(path, rows)
            job.complete(index, {"articles": len(rows), "part": index, "version": 2}, [path])


def _part_path(job: Job, index: int) -> Path:
    return job.work / f"{index:08}.jsonl"


def upgrade_parts(job: Job, articles: Iterable[Document], extractor: Extractor) -> None:
    """Version 0.1 stamped no parts, and stored no events and no verdicts of a multi-task model."""
    receipts = job.receipts()
    old = {receipt["part"]: receipt for receipt in receipts if "version" not in receipt}
    for index, part in enumerate(_parts(articles, extractor) if old else ()):
        if index not in old:
            continue
        path = _part_path(job, index)
        stored = [from_stored(row) for _, row in read_objects(path)]
        if len(stored) != old[index]["articles"]:
            raise InputError(f"{path} is cut short. Delete its .receipt file, and run this again.")
        if len(stored) != len(part) or (
            extractor.filters and any(a.is_protest is None and not a.problem for a in stored)
        ):
            upgraded = extractor.stream(part)
        else:
            upgraded = (
                extractor.with_events(replace(tagged, published=raw.published))
                for tagged, raw in zip(stored, part, strict=True)
            )
        write_objects(path, map(stored_form, upgraded))
        job.complete(index, {"articles": len(part), "part": index, "version": 2}, [path])


def tagged_articles(job: Job, total: int) -> Iterator[Document]:
    receipts = job.receipts()
    if (found := sum(receipt["articles"] for receipt in receipts)) != total:
        raise InputError(f"The input changed: it held {total:,} articles, and then {found:,}.")
    for receipt in receipts:
        yield from (from_stored(row) for _, row in read_objects(_part_path(job, receipt["part"])))
