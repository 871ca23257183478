"""Protest URLs from GDELT 2.0 event exports, on disk or in the live feeds."""

import hashlib
import io
import time
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from http.client import HTTPException
from pathlib import Path
from typing import IO, NamedTuple, TypeVar
from urllib.error import HTTPError
from urllib.request import urlopen

from sparta.corpus.stages import Shard, StageResult, StageWriter, open_stage, url_id
from sparta.errors import InputError
from sparta.runtime.jobs import batched
from sparta.runtime.paths import Paths, existing, files_by_folder
from sparta.runtime.progress import say
from sparta.runtime.workers import map_parts, worker_count

BASE_URL = "http://data.gdeltproject.org/gdeltv2/"
FILE_LISTS = ("masterfilelist.txt", "masterfilelist-translation.txt")
_COLUMNS, _DATE, _EVENT_CODE, _ROOT_CODE, _URL = 61, 1, 26, 28, 60
_EXPORTS_A_DAY = 96
_ATTEMPTS = 3
T = TypeVar("T")


class Export(NamedTuple):
    url: str
    size: int
    md5: str


def gdelt(
    inputs: Paths = (),
    *,
    out: str | Path,
    since: date | str | None = None,
    until: date | str | None = None,
    base_url: str = BASE_URL,
    workers: int | None = None,
) -> StageResult:
    """Write each protest URL once, from export files or from both feeds' exports of some days."""
    workers = worker_count(workers)
    if inputs and base_url != BASE_URL:
        raise InputError(
            "--base-url would have no effect on files. Use it with --since and --until."
        )
    if inputs and not (since or until):
        files = [file for path in existing(inputs) for file in _exports_at(path)]
        with open_stage("gdelt", out, {}, files, len(files), "files", remembers=True) as stage:
            parts = stage.pending(batched(files, _EXPORTS_A_DAY))
            _write_new_urls(stage, map_parts(_scan_files, parts, workers))
        return stage.result
    if inputs or not (since and until):
        raise InputError("Give either export files, or both --since and --until (as 2019-10-24).")
    first, last = _day(since), _day(until)
    if first > last:
        raise InputError(f"--since {first} is after --until {last}. Swap them.")
    if not base_url.startswith(("http://", "https://")):
        raise InputError(f"--base-url {base_url} must start with http:// or https://.")
    settings = {"since": first, "until": last, "base_url": base_url}
    with open_stage("gdelt", out, settings, (), unit="files", remembers=True) as stage:
        if stage.job.result is None:
            days = _listed_exports(base_url.rstrip("/") + "/", first, last)
            stage.bar.total = sum(map(len, days))
            _write_new_urls(stage, map_parts(_scan_day, stage.pending(days), workers))
    return stage.result


def _write_new_urls(stage: StageWriter, scanned: Iterable[tuple[int, Shard]]) -> None:
    seen = {article["id"] for article in stage.written()}
    for index, shard in scanned:
        found, shard.articles = shard.articles, []
        for article in found:
            if article["id"] in seen:
                shard.dropped["repeated_url"] += 1
            else:
                seen.add(article["id"])
                shard.articles.append(article)
        files = sum(shard.notes[key] for key in ("files_read", "files_missing", "files_damaged"))
        stage.write(index, shard, steps=files)


def _scan_rows(file: IO[bytes], name: str, shard: Shard) -> None:
    """Add an export's protest rows to `shard`. Other rows are counted but not listed."""
    rows = others = malformed = 0
    for number, line in enumerate(file, 1):
        if line.count(b"\t") != _COLUMNS - 1 or line.startswith(b'"'):
            if line.isspace():
                continue
            malformed += 1
            shard.drop({"id": f"{name}:{number}"}, "malformed_row", f"not {_COLUMNS} plain columns")
        # The root code as text: the event codes 140 to 149 would miss 1411 to 1454.
        elif b"\t14\t" not in line or (columns := line.split(b"\t"))[_ROOT_CODE] != b"14":
            others += 1
        else:
            url, day, code = (
                columns[i].strip().decode(errors="replace") for i in (_URL, _DATE, _EVENT_CODE)
            )
            row = {"id": url_id(url), "url": url, "source": "gdelt"}
            if url.lower().startswith(("http://", "https://")):
                shard.articles.append(row | {"event_date": day, "event_code": code})
            else:
                shard.drop(row, "not_a_url")
        rows += 1
    if malformed == rows:
        raise InputError(
            f"{name} has no row of {_COLUMNS} tab-separated, unquoted columns. "
            "Give GDELT 2.0 event exports (*.export.CSV or *.export.CSV.zip) as published."
        )
    shard.read += rows
    shard.dropped["not_protest"] += others


def _scan_zip(file: Path | IO[bytes], name: str, shard: Shard) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            for member in archive.namelist():
                if not member.startswith("__MACOSX"):
                    with archive.open(member) as rows:
                        _scan_rows(io.BufferedReader(rows), name, shard)  # type: ignore[type-var]
    except (zipfile.BadZipFile, zlib.error, EOFError) as fault:
        raise InputError(f"{name} is a damaged zip ({fault}). Download it again.") from None


def _exports_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    endings = (".export.csv", ".export.csv.zip")
    files = sorted(file for file in files_by_folder(path) if file.name.lower().endswith(endings))
    if not files:
        raise InputError(f"{path} has no *.export.CSV or *.export.CSV.zip files. Check the path.")
    return files


def _scan_files(files: list[Path]) -> Shard:
    shard = Shard(notes=Counter(files_read=len(files)))
    for path in files:
        if path.suffix.lower() == ".zip":
            _scan_zip(path, str(path), shard)
        else:
            with path.open("rb") as rows:
                _scan_rows(rows, str(path), shard)
    return shard


def _day(typed: date | str) -> date:
    try:
        return date.fromisoformat(str(typed))
    except ValueError:
        raise InputError(f"{typed!r} is not a date. Write it as 2019-10-24.") from None


def _listed_exports(base_url: str, first: date, last: date) -> list[list[Export]]:
    """Both feeds' exports, day by day."""
    days: dict[str, dict[str, Export]] = {
        f"{first + timedelta(n):%Y%m%d}": {} for n in range((last - first).days + 1)
    }

    def add_exports(lines: IO[bytes]) -> bool:
        for line in lines:
            fields = line.decode(errors="replace").split()
            if len(fields) == 3 and fields[2].endswith(".export.CSV.zip") and fields[0].isdecimal():
                # Only the name is taken, so that a list cannot send us to another server.
                name = fields[2].rpartition("/")[2]
                if name[:8] in days:
                    days[name[:8]][name] = Export(base_url + name, int(fields[0]), fields[1])
        return True

    for name in FILE_LISTS:
        say(f"Reading {base_url}{name}")
        if not _download(base_url + name, add_exports):
            raise InputError(f"{base_url}{name} was not found. Check --base-url.")
    if not any(days.values()):
        raise InputError(
            f"The feeds list no export from {first} to {last}. GDELT 2.0 starts on 2015-02-18."
        )
    return [sorted(exports.values()) for exports in days.values()]


def _download(url: str, read: Callable[[IO[bytes]], T]) -> T | None:
    """What `read` makes of a file, or None if the server has no such file."""
    for attempt in range(_ATTEMPTS):
        time.sleep(attempt * 0.5)
        try:
            with urlopen(url, timeout=60) as response:
                value = read(response)
                # Reading by lines ends in silence when the connection drops.
                if not response.length:
                    return value
                fault = "the connection closed early"
        except (OSError, HTTPException) as error:
            if isinstance(error, HTTPError) and error.code in (403, 404, 410):
                return None
            fault = str(error)
    raise InputError(f"Could not download {url} ({fault}). Run the same command again to resume.")


def _verified(export: Export) -> bytes | str:
    """An export's bytes, or the word for why there are none."""
    for _ in range(_ATTEMPTS):
        content = _download(export.url, lambda response: response.read())
        if content is None:
            return "missing"
        md5 = hashlib.md5(content, usedforsecurity=False).hexdigest()
        if (len(content), md5) == (export.size, export.md5.lower()):
            return content
    return "damaged"


def _downloads(exports: list[Export]) -> Iterator[tuple[Export, bytes | str]]:
    with ThreadPoolExecutor(4) as threads:
        yield from zip(exports, threads.map(_verified, exports), strict=True)


def _scan_day(exports: list[Export]) -> Shard:
    shard = Shard()
    shard.notes["files_not_listed"] = max(0, _EXPORTS_A_DAY * len(FILE_LISTS) - len(exports))
    for export, content in _downloads(exports):
        state, detail = content, "wrong size or MD5" if content == "damaged" else None
        if isinstance(content, bytes):
            try:
                _scan_zip(io.BytesIO(content), export.url, found := Shard())
                shard.add(found)
                state = "read"
            except InputError as fault:
                state, detail = "damaged", str(fault)
        shard.notes[f"files_{state!s}"] += 1
        if state != "read":
            shard.rejects.append({"url": export.url, "reason": f"file_{state!s}", "detail": detail})
    return shard
