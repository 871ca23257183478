"""`sparta extract`: from files of articles to tables and a page."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sparta.document import Document
from sparta.errors import InputError
from sparta.extraction.article_facts import day_of
from sparta.extraction.extractor import Extractor, newest_tagger
from sparta.extraction.joining import Joined
from sparta.extraction.outputs import write_outputs
from sparta.extraction.parts import from_stored, stored_form
from sparta.extraction.provenance import provenance
from sparta.extraction.rows import TRIGGER, Mentions
from sparta.extraction.survey import Survey, survey
from sparta.formats.article_files import EXTRACTION_RECORD, ArticleFiles, open_articles
from sparta.formats.columns import Columns
from sparta.formats.json_lines import read_objects, write_objects
from sparta.formats.table_writers import WRITERS
from sparta.languages import language_code
from sparta.models.checkpoint import Checkpoint
from sparta.runtime.jobs import Job, open_job
from sparta.runtime.paths import Paths, as_list
from sparta.runtime.progress import progress_bar, say
from sparta.runtime.ranks import process_count
from sparta.shared_task.layout import is_sample_file

# A part is what a kill can lose and what a process takes at a time.
PART_ARTICLES = 256
PART_CHARACTERS = 250_000
# An ensemble reloads its models for every part, so its parts are this many times larger.
_ENSEMBLE_SCALE = 10


def extract(
    articles: Paths,
    *,
    out: str | Path,
    model: Paths = None,
    format: str | Sequence[str] = "csv",
    evidence: bool = True,
    text_column: str | None = None,
    id_column: str | None = None,
    input_format: str | None = None,
    encoding: str = "utf-8",
    lang: str | None = None,
    date_column: str | None = None,
    day_first: bool | None = None,
    country: str | None = None,
    gazetteer: str | Path | None = None,
    fast: bool = False,
    force: bool = False,
) -> dict[str, Any]:
    """Tag the articles in files and folders, write the results to `out`, and return their counts.

    Called again with the same arguments, it resumes an interrupted job.
    """
    out, formats = Path(out), _checked_formats(format)
    lang = lang and language_code(lang)
    inputs = as_list(articles)
    with open_articles(inputs, input_format, Columns(text_column, id_column), encoding) as sources:
        if (text_column or id_column) and all(s.format == "text" for s in sources.sources):
            option = "--text-column" if text_column else "--id-column"
            raise InputError(
                f"{option} would have no effect: the input is plain text, which has no columns. "
                "If it is a table, add --input-format csv."
            )
        found = survey(sources, "xlsx" in formats, date_column, day_first)
        model = model or newest_tagger(all(is_sample_file(s.path) for s in sources.sources))
        extractor = Extractor(
            model,
            lang=lang,
            date_column=date_column,
            day_first=day_first,
            country=country,
            gazetteer=gazetteer,
            fast=fast,
            force=force,
        )
        models = extractor.predictor.checkpoints
        settings = {
            "--model": [f"{model.run_name} ({model.stamp[:12]})" for model in models],
            "--fast": fast,
            "--lang": extractor.lang,
            "--text-column": text_column,
            "--id-column": id_column,
            "--input-format": input_format,
            "--encoding": sources.encoding,
            "file names": _names_stamp(sources),
            "part size": (PART_ARTICLES, PART_CHARACTERS),
        }
        # How the tables look is no part of the plan, so that it can change when a job resumes.
        layout = {"formats": formats, "evidence": evidence}
        files = [source.path for source in sources.sources if os.access(source.path, os.R_OK)]
        former = settings | {"--model": list(map(_former_stamp, models))}
        settings |= {
            "--date-column": date_column,
            "--day-first": day_first,
            "--country": extractor.country,
            "--gazetteer": extractor.gazetteer_name,
        }
        record = out / EXTRACTION_RECORD
        with open_job(record, "sparta extract", settings, files, former_settings=former) as job:
            _tag(job, _dated(sources, found, date_column), extractor, found.articles)
            if job.wait_for_others():
                mentions = Mentions(
                    extractor.predictor.labels,
                    found.meta,
                    evidence=evidence,
                    filters=extractor.filters,
                )
                about = layout | {
                    "models": [model.run_name for model in models],
                    "model_folders": list(map(_run_folder, models)),
                    "trained_on_sample": extractor.trained_on_sample,
                    "provenance": provenance(inputs, sources, extractor),
                    "repeated_ids": found.repeated_ids,
                    "warnings": sources.warnings,
                }
                total = found.articles
                _upgrade_parts(job, _dated(sources, found, date_column), extractor)
                joined = Joined(_tagged(job, total), total)
                tagged = joined.applied_to(_tagged(job, total))
                job.finish(
                    write_outputs(tagged, total, joined.events, out, mentions, formats, about)
                )
    assert job.result is not None
    _check_finished(out, job.result, layout)
    _warn(job.result)
    return {"out": str(out), **job.result}


def _checked_formats(format: str | Sequence[str]) -> list[str]:
    typed = [format] if isinstance(format, str) else format
    formats = sorted({name.lower().lstrip(".") for name in typed})
    if "geojson" in formats:  # It is always written, beside the tables.
        formats = [name for name in formats if name != "geojson"] or ["csv"]
    if not formats or not set(formats) <= set(WRITERS):
        raise InputError(f"Unknown format {', '.join(typed)!r}. Use {', '.join(WRITERS)}.")
    return formats


def _run_folder(checkpoint: Checkpoint) -> str:
    folder = checkpoint.folder.resolve()
    return str(folder.parent if folder.name == "model" else folder)


def _former_stamp(checkpoint: Checkpoint) -> str:
    """How version 0.1 named a model in a folder that may now be continued."""
    saved = max(int(path.stat().st_mtime) for path in checkpoint.folder.rglob("*.safetensors"))
    return f"{checkpoint.run_name} saved at {saved}"


def _names_stamp(sources: ArticleFiles) -> str:
    names = json.dumps([source.name for source in sources.sources])
    return f"{len(sources.sources)} files ({hashlib.sha256(names.encode()).hexdigest()[:8]})"


def _dated(sources: ArticleFiles, found: Survey, column: str | None) -> Iterator[Document]:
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


def _tag(job: Job, articles: Iterable[Document], extractor: Extractor, total: int) -> None:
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


def _upgrade_parts(job: Job, articles: Iterable[Document], extractor: Extractor) -> None:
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


def _tagged(job: Job, total: int) -> Iterator[Document]:
    receipts = job.receipts()
    if (found := sum(receipt["articles"] for receipt in receipts)) != total:
        raise InputError(f"The input changed: it held {total:,} articles, and then {found:,}.")
    for receipt in receipts:
        yield from (from_stored(row) for _, row in read_objects(_part_path(job, receipt["part"])))


def _check_finished(out: Path, result: dict[str, Any], layout: dict[str, Any]) -> None:
    """A finished folder is never written again, as its tables may have been edited since."""
    advice = "Choose another --out, or delete that folder."
    if any(result[name] != value for name, value in layout.items()):
        raise InputError(f"{out} was made with another --format or --evidence. {advice}")
    for name in result["files"]:
        if not (out / name).exists():
            raise InputError(f"{out} was finished earlier, but its {name} is gone. {advice}")


def _warn(result: dict[str, Any]) -> None:
    for article in result["first_skipped"][:10]:
        say(f"Skipped {article['id']}: {article['reason']}")
    if result["skipped"] > 10:
        say(f"Skipped {result['skipped'] - 10:,} more. See skipped.{result['formats'][0]}.")
    if result["repeated_ids"]:
        say(
            f"Warning: {result['repeated_ids']:,} of the articles repeat an earlier id, so their "
            "rows cannot be told apart. Name a unique column with --id-column."
        )
    if "events" not in result:
        say("This folder is from sparta 0.1, which found no events. For those, use a new --out.")
    if result.get("undated"):
        say(
            f"Warning: {result['undated']:,} of the articles have no readable day of publication, "
            "so only full dates in their text date an event. Name the column with --date-column."
        )
    if result.get("other_languages"):
        say(
            f"Warning: {result['other_languages']:,} of the articles are not in English, Spanish, "
            "Portuguese or Hindi, so their events are unreliable. If they are, give --lang."
        )
    if TRIGGER not in result["labels"]:
        say(
            f"Warning: the model has no {TRIGGER!r} label, so it finds no mentions and no events."
        )
