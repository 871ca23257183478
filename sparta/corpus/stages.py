"""What all stages share: shards out, rejects with their reasons, counts and progress."""

import hashlib
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, TypedDict

from sparta.errors import InputError
from sparta.formats.corpora import CorpusRows, read_articles
from sparta.formats.json_lines import Object, write_objects
from sparta.formats.shards import STAGE_RECORD
from sparta.runtime.jobs import Job, open_job
from sparta.runtime.paths import Paths, existing
from sparta.runtime.progress import progress_bar
from sparta.runtime.ranks import process_count
from sparta.runtime.records import typed
from sparta.runtime.storage import atomic_path

# Not named .jsonl, so that nothing that lists a folder's shards takes it for one.
REJECTS = "rejects.ndjson"


class StageResult(TypedDict):
    stage: str
    out: str
    read: int
    written: int
    dropped: dict[str, int]
    notes: dict[str, int]
    shards: int


class Inputs:
    """The articles of several files and folders, as a stream that can be read again."""

    def __init__(self, inputs: Paths) -> None:
        self._sources = [CorpusRows(path) for path in existing(inputs)]
        self.files = [file for source in self._sources for file in source.files]

    def __iter__(self) -> Iterator[Object]:
        return chain(*self._sources)


def count_checked(articles: Iterable[Object], check: Callable[[Object], Any] = bool) -> int:
    """Read the input through, so that a faulty line stops a stage before its work, not in it."""
    with progress_bar("Checking", "articles") as bar:
        count = 0
        for article in articles:
            check(article)
            count += 1
            bar.update()
    return count


def with_repeats(articles: Iterable[Object]) -> Iterator[tuple[Object, bool]]:
    """Each article, and whether its URL came earlier."""
    seen = set()
    for article in articles:
        page = url_id(article["url"]) if article["url"] else None
        yield article, page is not None and page in seen
        seen.add(page)


def url_id(url: str) -> str:
    """The same id for the same page, whichever source lists it."""
    page = url.partition("#")[0].encode(errors="backslashreplace")
    return hashlib.blake2b(page, digest_size=8).hexdigest()


@dataclass
class Shard:
    """What became of one part of a stage's input."""

    read: int = 0
    articles: list[Object] = field(default_factory=list)
    rejects: list[Object] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    """Counts of things other than dropped articles, such as missing files."""

    def drop(self, article: Object, reason: str, detail: Any = None) -> None:
        self.dropped[reason] += 1
        known = {key: value for key, value in article.items() if key != "text"}
        self.rejects.append(known | {"reason": reason, "detail": detail})

    def add(self, other: "Shard") -> None:
        self.read += other.read
        self.articles += other.articles
        self.rejects += other.rejects
        self.dropped += other.dropped
        self.notes += other.notes


class StageWriter:
    def __init__(self, job: Job, name: str, total: int | None, unit: str) -> None:
        self.job, self.name, self.pending = job, name, job.pending
        done = sum(receipt["steps"] for receipt in job.receipts())
        self.bar = progress_bar(name.capitalize(), unit, total, done)

    @property
    def result(self) -> StageResult:
        assert self.job.result is not None, "the stage is still open"
        stored = {"stage": self.name, "out": str(self.job.folder), **self.job.result}
        return typed(stored, StageResult, self.job.folder / STAGE_RECORD)

    def written(self) -> Iterator[Object]:
        """What an interrupted run wrote, for stages that must remember what they have seen."""
        index = 0
        while self.job.result is None and self.job.is_complete(index):
            if self._shard(index).exists():
                yield from read_articles(self._shard(index), need=None)
            index += 1

    def write(self, index: int, shard: Shard, steps: int | None = None, shown: int = 0) -> None:
        """Store a part. It moves the bar by `steps` (the articles read) less those `shown`."""
        steps = shard.read if steps is None else steps
        rejects = self.job.work / f"{index:08}.rejects"
        for path, rows in ((rejects, shard.rejects), (self._shard(index), shard.articles)):
            if rows:
                write_objects(path, rows)
            else:
                path.unlink(missing_ok=True)
        counts = {"read": shard.read, "written": len(shard.articles), "steps": steps}
        files = filter(Path.exists, (rejects, self._shard(index)))
        self.job.complete(index, counts | {"dropped": shard.dropped, "notes": shard.notes}, files)
        # The first process alone draws the bar, and the others keep about its pace.
        ahead = (steps - shown) * process_count()
        self.bar.update(min(ahead, self.bar.total - self.bar.n) if self.bar.total else ahead)

    def finish(self) -> None:
        if not self.job.wait_for_others():
            return
        with atomic_path(self.job.folder / REJECTS) as draft, draft.open("wb") as rejects:
            for path in sorted(self.job.work.glob("[0-9]*.rejects")):
                with path.open("rb") as part:
                    shutil.copyfileobj(part, rejects)
        receipts = list(self.job.receipts())
        totals = {key: sum(receipt[key] for receipt in receipts) for key in ("read", "written")}
        tallies = {
            key: dict(sum((Counter(receipt[key]) for receipt in receipts), Counter()).most_common())
            for key in ("dropped", "notes")
        }
        shards = sum(receipt["written"] > 0 for receipt in receipts)
        self.job.finish(totals | tallies | {"shards": shards})

    def _shard(self, index: int) -> Path:
        return self.job.folder / f"articles-{index:07}.jsonl"


@contextmanager
def open_stage(
    name: str,
    out: str | Path,
    settings: Mapping[str, Any],
    files: Sequence[Path],
    total: int | None = None,
    unit: str = "articles",
    spreads: bool = False,
    remembers: bool = False,
) -> Iterator[StageWriter]:
    """A stage to write shards to. It is marked finished if the block ends without an error.

    One that `spreads` runs in several processes. One that `remembers` drops what it saw before.
    """
    if process_count() > 1 and not spreads:
        raise InputError(
            f"`sparta corpus {name}` must see all of its input in one process. "
            "Run it without a launcher; only filter and translate spread over devices."
        )
    if total == 0:
        raise InputError(f"The input holds no {unit}. Check it, or the counts of its own stage.")
    record, command = Path(out) / STAGE_RECORD, f"sparta corpus {name}"
    with open_job(record, command, settings, files, in_order=remembers) as job:
        stage = StageWriter(job, name, total, unit)
        with stage.bar:
            yield stage
        stage.finish()
