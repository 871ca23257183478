"""`sparta review`: a sample of an extraction, for people to code."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import TypedDict

import msgspec

from sparta.coding.drawing import Candidate, Draw, draw_at_random, draw_by_doubt, shared_out
from sparta.coding.sample import Claim, CoderCopy, SampledArticle, SampleDesign
from sparta.coding.workbook import write_workbook
from sparta.document import Document
from sparta.errors import InputError
from sparta.events.event import Event
from sparta.extraction.folder import STORE, Extraction
from sparta.formats.char_spans import CharSpan, with_spans
from sparta.formats.kinds import FileKind
from sparta.formats.splitting import split_document
from sparta.formats.writing import write_documents
from sparta.runtime.claims import claim
from sparta.runtime.progress import say
from sparta.runtime.stamps import stamp
from sparta.runtime.storage import atomic_path

_PICKS = {"random": draw_at_random, "doubt": draw_by_doubt}
_SUFFIXES = {"xlsx": ".xlsx", "label-studio": ".json", "doccano": ".jsonl"}
_OVERLAP = 0.3


class StratumCount(TypedDict):
    stratum: str
    articles: int
    drawn: int


class ReviewResult(TypedDict):
    files: list[str]
    to: str
    articles: int
    events: int
    strata: list[StratumCount]
    measures_accuracy: bool
    models: list[str]


def review(
    extraction: str | Path,
    *,
    out: str | Path,
    sample: int = 200,
    seed: int = 0,
    pick: str = "random",
    to: str | None = None,
    blind: bool = False,
    coders: int = 1,
    overlap: float | None = None,
) -> ReviewResult:
    """Draw `sample` articles, and write a workbook or a file of tasks for each coder."""
    out = Path(out)
    to = _checked_form(to, out)
    _check_options(sample, pick, coders, overlap)
    paths = [out.with_stem(f"{out.stem}-{n + 1}") for n in range(coders)] if coders > 1 else [out]
    source = Extraction(extraction)
    with claim(out, out.with_name(f".{out.name}.review.lock")), ExitStack() as stack:
        for path in filter(Path.exists, paths):
            raise InputError(f"{path} exists, and may hold answers. Choose another --out.")
        design, draw = _drawn(source, sample, pick, seed)
        found = {p: article for p, article in enumerate(source.articles()) if p in draw.chosen}
        articles = _numbered(draw, found)
        parts = shared_out(articles, coders, _OVERLAP if overlap is None else overlap)
        if not all(parts):
            raise InputError(f"{len(articles)} articles are too few for --coders {coders}.")
        for path, part in zip(paths, parts, strict=True):
            draft = stack.enter_context(atomic_path(path))
            if to == "xlsx":
                write_workbook(draft, CoderCopy(design, blind, _ways_to(source, path), part))
            else:
                model = Path(design.models[0]).name
                tasks = [_task(found[article.position], blind, model) for article in part]
                write_documents(draft, tasks, FileKind(to), is_predicted=True)
    return ReviewResult(
        files=list(map(str, paths)),
        to=to,
        articles=len(articles),
        events=sum(len(article.claims) for article in articles),
        strata=[StratumCount(stratum=s.name, articles=s.size, drawn=s.drawn) for s in draw.strata],
        measures_accuracy=pick == "random" and to == "xlsx",
        models=design.models,
    )


def _checked_form(to: str | None, out: Path) -> str:
    by_suffix = {suffix: form for form, suffix in _SUFFIXES.items()}.get(out.suffix.lower())
    if to and to not in _SUFFIXES:
        raise InputError(f"--to takes {', '.join(_SUFFIXES)}, not {to!r}.")
    if not by_suffix or (to and to != by_suffix):
        form = to or "xlsx"
        raise InputError(f"For --to {form}, --out must end in {_SUFFIXES[form]}: {out} does not.")
    return by_suffix


def _check_options(sample: int, pick: str, coders: int, overlap: float | None) -> None:
    if pick not in _PICKS:
        raise InputError(f"--pick takes {' or '.join(_PICKS)}, not {pick!r}.")
    for name, value in (("--sample", sample), ("--coders", coders)):
        if value < 1:
            raise InputError(f"{name} must be at least 1, not {value}.")
    if overlap is not None and coders == 1:
        raise InputError("--overlap would have no effect with one coder. Add --coders 2.")
    if overlap is not None and not 0 <= overlap <= 1:
        raise InputError(f"--overlap is a share from 0 to 1, such as 0.3, not {overlap}.")


def _drawn(source: Extraction, size: int, pick: str, seed: int) -> tuple[SampleDesign, Draw]:
    candidates, unreadable = [], 0
    for position, article in enumerate(source.articles()):
        if article.problem:
            unreadable += 1
        elif pick == "random" or article.duplicate_of is None:  # A copy teaches nothing new.
            candidates.append(Candidate.of(position, article))
    if not candidates:
        raise InputError(f"{source.folder} has no article that could be read, so none to review.")
    if size > len(candidates):
        say(f"There are only {len(candidates):,} articles to draw from, so all are in the sample.")
    draw = _PICKS[pick](candidates, size, seed)
    return SampleDesign(
        extraction=stamp(source.folder / STORE),
        pick=pick,
        seed=seed,
        strata=draw.strata,
        models=source.summary["model_folders"],
        events=len(source.events),
        unreadable=unreadable,
        has_document_head=source.summary["has_filter"],
        made_with=source.summary["provenance"]["versions"]["sparta"] or "unknown",
        gazetteer=source.summary["gazetteer_file"],
    ), draw


def _numbered(draw: Draw, found: dict[int, Document]) -> list[SampledArticle]:
    keys, articles = (f"E{number}" for number in count(1)), []
    for number, (position, stratum) in enumerate(draw.chosen.items(), 1):
        article = found[position]
        claims = [_claim(next(keys), event, position) for event in article.events]
        articles.append(
            SampledArticle(
                number,
                position,
                article.id,
                stratum,
                article.text or "",
                article.headline.text if article.headline else None,
                article.published,
                article.lang,
                [span[:3] for span in _char_spans(article)],
                claims,
            )
        )
    return articles


def _claim(key: str, event: Event, position: int) -> Claim:
    own, reports = next(a for a in event.accounts if a.position == position), len(event.accounts)
    has_borrowed_size = reports > 1 and event.size is not None and not own.words.get("size")
    bare = msgspec.structs.replace(event, articles=(), accounts=())
    return Claim(key, bare, reports, own.sentences, has_borrowed_size)


def _char_spans(article: Document) -> Sequence[CharSpan]:
    return [CharSpan(s.start or 0, s.end or 0, s.label, s.confidence) for s in article.spans]


def _task(article: Document, is_blind: bool, model: str) -> Document:
    """It has no class, as the model's own would come back as if a person had given it.

    By `corrects`, training knows to keep the model's other labels and heads.
    """
    task = Document(id=article.id, lang=article.lang, text=article.text, meta={"corrects": model})
    spans = [] if is_blind else _char_spans(article)
    return with_spans(split_document(task), spans, lambda _: None)


def _ways_to(source: Extraction, workbook: Path) -> list[str]:
    folder = source.folder.resolve()
    with suppress(ValueError):  # On Windows, there is no way from one drive to another.
        return [Path(os.path.relpath(folder, workbook.resolve().parent)).as_posix(), str(folder)]
    return [str(folder)]
