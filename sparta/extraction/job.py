"""`sparta extract`: from files of articles to tables and a page."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from sparta.errors import InputError
from sparta.extraction.extractor import Extractor, newest_tagger
from sparta.extraction.joining import Joined
from sparta.extraction.outputs import write_outputs
from sparta.extraction.provenance import provenance
from sparta.extraction.rows import Mentions
from sparta.extraction.summary import About, Extracted, TableLayout
from sparta.extraction.survey import survey
from sparta.extraction.tagging import (
    PART_ARTICLES,
    PART_CHARACTERS,
    dated_articles,
    tag_parts,
    tagged_articles,
    upgrade_parts,
)
from sparta.formats.article_files import EXTRACTION_RECORD, ArticleFiles, open_articles
from sparta.formats.columns import Columns
from sparta.formats.table_writers import WRITERS
from sparta.highlighting import TRIGGER
from sparta.inference.prefilter import PREFILTERED
from sparta.languages import language_code
from sparta.models.checkpoint import Checkpoint
from sparta.runtime.jobs import open_job
from sparta.runtime.paths import Paths, as_list
from sparta.runtime.progress import say
from sparta.shared_task.layout import is_sample_file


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
    prefilter: bool = False,
    force: bool = False,
) -> Extracted:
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
        if prefilter and PREFILTERED in found.meta:
            raise InputError(f"--prefilter adds a column {PREFILTERED!r}. Rename yours.")
        model = model or newest_tagger(all(is_sample_file(s.path) for s in sources.sources))
        extractor = Extractor(
            model,
            lang=lang,
            date_column=date_column,
            day_first=day_first,
            country=country,
            gazetteer=gazetteer,
            fast=fast,
            prefilter=prefilter,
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
        layout = TableLayout(formats=formats, evidence=evidence)
        files = [source.path for source in sources.sources if os.access(source.path, os.R_OK)]
        former = settings | {"--model": list(map(_former_stamp, models))}
        former["--prefilter"] = prefilter or None
        settings |= {
            "--prefilter": prefilter or None,
            "--date-column": date_column,
            "--day-first": day_first,
            "--country": extractor.country,
            "--gazetteer": extractor.gazetteer_name,
        }
        record = out / EXTRACTION_RECORD
        with open_job(record, "sparta extract", settings, files, former_settings=former) as job:
            tag_parts(job, dated_articles(sources, found, date_column), extractor, found.articles)
            if job.wait_for_others():
                mentions = Mentions(
                    extractor.predictor.labels,
                    [*found.meta, *[PREFILTERED] * prefilter],
                    evidence=evidence,
                    filters=extractor.filters,
                )
                about: About = {
                    **layout,
                    "models": [model.run_name for model in models],
                    "model_folders": list(map(_run_folder, models)),
                    "gazetteer_file": str(Path(gazetteer).expanduser().resolve())
                    if gazetteer
                    else None,
                    "trained_on_sample": extractor.trained_on_sample,
                    "provenance": provenance(inputs, sources, extractor),
                    "repeated_ids": found.repeated_ids,
                    "warnings": sources.warnings,
                }
                total = found.articles
                upgrade_parts(job, dated_articles(sources, found, date_column), extractor)
                joined = Joined(tagged_articles(job, total), total)
                tagged = joined.applied_to(tagged_articles(job, total))
                job.finish(
                    write_outputs(tagged, total, joined.events, out, mentions, formats, about)
                )
    result = cast(Extracted, {"out": str(out), **(job.result or {})})
    _check_finished(out, result, layout)
    _warn(result)
    return result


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


def _check_finished(out: Path, result: Extracted, layout: TableLayout) -> None:
    """A finished folder is never written again, as its tables may have been edited since."""
    advice = "Choose another --out, or delete that folder."
    if any(result.get(name) != value for name, value in layout.items()):
        raise InputError(f"{out} was made with another --format or --evidence. {advice}")
    for name in result["files"]:
        if not (out / name).exists():
            raise InputError(f"{out} was finished earlier, but its {name} is gone. {advice}")


def _warn(result: Extracted) -> None:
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
        say(f"Warning: the model has no {TRIGGER!r} label, so it finds no mentions and no events.")
