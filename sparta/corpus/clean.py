"""Drops what is not an article, not in a wanted language, a copy, or part of a test."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from sparta.corpus import rules
from sparta.corpus.duplicates import SeenTexts, Sketch, sketch_of
from sparta.corpus.stages import Inputs, Shard, StageResult, count_checked, open_stage
from sparta.errors import InputError
from sparta.formats.json_lines import Object
from sparta.formats.lines import numbered_lines
from sparta.formats.overlap import HeldOut
from sparta.formats.reading import read
from sparta.formats.shards import document_of, shards_of
from sparta.languages import NAMES, language_code
from sparta.runtime.jobs import batched
from sparta.runtime.paths import Paths, existing
from sparta.runtime.workers import map_parts, worker_count


def clean(
    inputs: Paths,
    *,
    out: str | Path,
    exclude: Paths = (),
    langs: Sequence[str] = (),
    min_length: int = 150,
    phrases: str | Path | None = None,
    encoding: str = "utf-8",
    workers: int | None = None,
    shard_size: int = 1_000,
) -> StageResult:
    """Keep the first copy of each real article. `exclude` names dev and test files to keep out."""
    articles, workers = Inputs(inputs), worker_count(workers)
    excluded = existing(exclude)
    if encoding != "utf-8" and not excluded:
        raise InputError("--encoding would have no effect: it is that of the --exclude files.")
    judge = _Judge(
        min_length=min_length,
        langs=sorted({language_code(lang) for lang in langs or NAMES}),
        phrases=_by_words([*rules.PAPER_PHRASES, *_read_phrases(phrases)]),
        notices=_by_words(rules.NOTICES),
        excluded=tuple(path.resolve() for path in excluded),
        encoding=encoding,
        run=uuid4().hex,
    )
    judge.held_out()  # A faulty file should stop the stage before it starts.
    parts, total = batched(articles, shard_size), count_checked(articles)
    settings = {
        "min_length": min_length,
        "langs": judge.langs,
        "phrases": sorted(judge.phrases.values()),
        "excluded_files": [path.name for path in excluded],
        "shard_size": shard_size,
    }
    files = articles.files + [file for path in excluded for file in shards_of(path)]
    with open_stage("clean", out, settings, files, total, remembers=True) as stage:
        seen = SeenTexts(total)
        for _, sketches in map_parts(_sketches, enumerate(batched(stage.written(), 1000)), workers):
            for sketch, id in sketches:
                seen.add(sketch, id)
        for index, (shard, survivors) in map_parts(judge, stage.pending(parts), workers):
            for article, sketch in survivors:
                if copy := seen.earlier_copy(sketch):
                    shard.drop(article, *copy)
                else:
                    seen.add(sketch, article["id"])
                    shard.articles.append(article)
                    shard.notes["labelled"] += article.get("label") is not None
            stage.write(index, shard)
    return stage.result


class _Fault(NamedTuple):
    reason: str
    detail: Any = None


@dataclass(frozen=True)
class _Judge:
    """The rules that need no other article, and so can run in any process."""

    min_length: int
    langs: list[str]
    phrases: dict[str, str]
    notices: dict[str, str]
    excluded: tuple[Path, ...]
    encoding: str
    run: str

    def __call__(self, articles: list[Object]) -> tuple[Shard, list[tuple[Object, Sketch]]]:
        shard, survivors = Shard(read=len(articles)), []
        for article in articles:
            words = rules.plain_words(article["text"])
            if fault := self._not_an_article(article["text"], words) or self._unwanted(article):
                shard.drop(article, *fault)
            else:
                survivors.append((article, sketch_of(words)))
        return shard, survivors

    def held_out(self) -> HeldOut | None:
        return _held_out(self.excluded, self.encoding, self.run) if self.excluded else None

    def _not_an_article(self, text: str, words: list[str]) -> _Fault | None:
        joined = rules.padded(words)
        is_short = len(text) < rules.NOTICE_LENGTH
        for key, phrase in (self.phrases | self.notices if is_short else self.phrases).items():
            if key in joined:
                return _Fault("unavailable_page", phrase)
        # Padding with blank lines does not make a text longer.
        length = len(joined) - 2
        if length < self.min_length:
            length = len(" ".join(text.split()))
        return _Fault("too_short", length) if length < self.min_length or not words else None

    def _unwanted(self, article: Object) -> _Fault | None:
        """Sets the article's language on the way."""
        is_translation = article.get("origin") and article["lang"] in self.langs
        lang = rules.language_of(
            article["text"], [article["lang"]] if is_translation else self.langs
        )
        if lang not in self.langs or (is_translation and lang != article["lang"]):
            return _Fault("other_language", lang)
        article["lang"] = lang
        held_out = self.held_out()
        if held_out is not None and held_out.shares_text(document_of(article)):
            return _Fault("held_out_text")
        return None


@lru_cache(maxsize=1)
def _held_out(files: tuple[Path, ...], encoding: str, run: str) -> HeldOut:
    """Read once in each process. Workers outlive a run, and the files may change between two."""
    return HeldOut([document for file in files for document in read(file, encoding)])


def _sketches(articles: list[Object]) -> list[tuple[Sketch, Any]]:
    return [(sketch_of(rules.plain_words(article["text"])), article["id"]) for article in articles]


def _by_words(phrases: Sequence[str]) -> dict[str, str]:
    return {rules.padded(words): text for text in phrases if (words := rules.plain_words(text))}


def _read_phrases(path: str | Path | None) -> list[str]:
    return [line.strip() for _, line in numbered_lines(Path(path))] if path else []
