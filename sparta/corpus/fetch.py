"""URLs to articles: concurrent downloads, with the text extracted on every core."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sparta import __version__
from sparta.corpus.crawler import Crawler, Limits, web_address
from sparta.corpus.guard import EVERYWHERE, Guard
from sparta.corpus.hosts import Refused
from sparta.corpus.stages import (
    Shard,
    StageResult,
    StageWriter,
    count_checked,
    open_stage,
    url_id,
    with_repeats,
)
from sparta.errors import InputError
from sparta.formats.json_lines import Object, json_line, read_objects
from sparta.formats.lines import numbered_lines
from sparta.formats.shards import read_shards, shards_of
from sparta.formats.web_pages import article_text
from sparta.runtime.jobs import batched
from sparta.runtime.paths import Paths, existing
from sparta.runtime.workers import worker_count, worker_pool

# URLs waiting for their host's turn. Many, so that one slow host does not hold up the rest.
_LOOK_AHEAD = 10_000


def fetch(
    inputs: Paths,
    *,
    out: str | Path,
    concurrency: int = 64,
    delay: float = 1.0,
    timeout: float = 30.0,
    max_bytes: int = 5_000_000,
    max_wait: float = 120.0,
    retries: int = 2,
    user_agent: str | None = None,
    allow: Sequence[str] = (),
    allow_private: bool = False,
    workers: int | None = None,
    shard_size: int = 1_000,
) -> StageResult:
    """Download the URLs of stage folders, JSON Lines files or `.txt` lists, each once."""
    agent = user_agent or f"sparta/{__version__}"
    limits = Limits(concurrency, delay, timeout, max_bytes, max_wait, retries, agent)
    _check(limits)
    allowed = EVERYWHERE if allow_private else sorted(allow)
    guard, workers, paths = Guard(allowed), worker_count(workers), existing(inputs)
    files = [file for path in paths for file in shards_of(path)]
    parts = batched(with_repeats(_read_urls(paths)), shard_size)
    total = count_checked(_read_urls(paths))
    # Pace and patience may change when a run is resumed; what counts as an article may not.
    settings = {"allow": allowed, "max_bytes": max_bytes, "shard_size": shard_size}
    with open_stage("fetch", out, settings, files, total, "URLs") as stage:
        _run(_Fetcher(stage, limits, guard, workers), stage.pending(parts))
    return stage.result


def _check(limits: Limits) -> None:
    for name in ("concurrency", "timeout", "max_bytes", "delay", "max_wait", "retries"):
        value, may_be_zero = getattr(limits, name), name in ("delay", "max_wait", "retries")
        if not (value > 0 or (may_be_zero and value == 0)):
            least = "0 or more" if may_be_zero else "more than 0"
            raise InputError(f"--{name.replace('_', '-')} {value} is out of range. Give {least}.")


def _read_urls(paths: list[Path]) -> Iterator[Object]:
    for path in paths:
        rows = _read_list(path) if path.suffix.lower() == ".txt" else read_shards(path, "url")
        for row in rows:
            # An earlier run's rejects can be fetched again as they are.
            yield {key: row[key] for key in row if key not in ("reason", "detail", "text")}


def _read_list(path: Path) -> Iterator[Object]:
    for url in (line.strip() for _, line in numbered_lines(path)):
        if url and not url.startswith("#"):
            yield {"id": url_id(url), "url": url, "lang": None, "source": path.stem}


class _Journal:
    """The outcomes of one part, on disk as they come, so that no page is downloaded twice."""

    def __init__(self, stage: StageWriter, index: int, size: int) -> None:
        self._stage, self._index, self._size = stage, index, size
        self._path = stage.job.work / f"{index:08}.journal"
        with self._path.open("ab+") as file:
            file.seek(0)
            file.truncate(file.read().rfind(b"\n") + 1)  # A kill may have cut the last line.
        self.done = {entry["position"] for entry in self._entries()}
        stage.bar.update(len(self.done))
        self._write_if_whole()

    def add(self, position: int, article: Object, refusal: Refused | None = None) -> None:
        why = refusal and (refusal.reason, refusal.detail)
        with self._path.open("ab") as file:
            file.write(json_line({"position": position, "article": article, "refusal": why}))
        self.done.add(position)
        self._stage.bar.update()
        self._write_if_whole()

    def _entries(self) -> list[Object]:
        return [entry for _, entry in read_objects(self._path)]

    def _write_if_whole(self) -> None:
        if len(self.done) < self._size:
            return
        shard = Shard(read=self._size)
        for entry in sorted(self._entries(), key=lambda entry: entry["position"]):
            if entry["refusal"]:
                shard.drop(entry["article"], *entry["refusal"])
            else:
                shard.articles.append(entry["article"])
        self._stage.write(self._index, shard, shown=self._size)
        self._path.unlink()


Parts = Iterable[tuple[int, list[tuple[Object, bool]]]]


class _Fetcher:
    def __init__(self, stage: StageWriter, limits: Limits, guard: Guard, workers: int) -> None:
        self._stage, self._limits, self._guard, self._workers = stage, limits, guard, workers
        self._room = asyncio.Semaphore(_LOOK_AHEAD)

    async def run(self, parts: Parts) -> None:
        # Names are looked up in this pool, and dead ones would fill the default's few threads.
        asyncio.get_running_loop().set_default_executor(
            ThreadPoolExecutor(self._limits.concurrency)
        )
        self._crawler = Crawler(self._limits, self._guard)
        try:
            async with asyncio.TaskGroup() as tasks:
                for index, part in parts:
                    journal = _Journal(self._stage, index, len(part))
                    for position, (article, is_repeat) in enumerate(part):
                        if position in journal.done:
                            continue
                        if is_repeat:
                            journal.add(position, article, Refused("repeated_url"))
                            continue
                        await self._room.acquire()
                        tasks.create_task(self._fetch(journal, position, article))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        finally:
            await self._crawler.close()

    async def _fetch(self, journal: _Journal, position: int, article: Object) -> None:
        try:
            journal.add(position, article | await self._text_of(article["url"]))
        except Refused as refusal:
            journal.add(position, article, refusal)
        finally:
            self._room.release()

    async def _text_of(self, link: str) -> Object:
        asked, seconds = web_address(link), self._limits.timeout
        async with self._crawler.page(link) as page:
            if page.url.path_qs == "/" and asked.path != "/":
                raise Refused("redirected_to_front_page", str(page.url))
            work = worker_pool(self._workers).submit(article_text, page.body, page.charset, seconds)
            try:
                text = await asyncio.wrap_future(work)
            except Exception as fault:  # One page must not stop this run, and every resumed one.
                raise Refused("unreadable_page", repr(fault)) from None
        if text is None:
            raise Refused("timeout", f"no text found in {seconds:g} s")
        if not text:
            raise Refused("no_text")
        return {"text": text} | ({"final_url": str(page.url)} if page.url != asked else {})


def _run(fetcher: _Fetcher, parts: Parts) -> None:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # A notebook already runs a loop in this thread.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(_run, fetcher, parts).result()
    asyncio.run(fetcher.run(parts))
