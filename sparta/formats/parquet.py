"""Parquet files as rows."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.formats.json_lines import JsonLine, Object
from sparta.formats.lines import ItemNumber
from sparta.formats.packed import extra
from sparta.formats.workbooks import plain_value

_BATCH_ROWS = 64


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq")


def parquet_rows(path: Path, name: str) -> Iterator[JsonLine]:
    with _opened(path, name) as file:
        rows = (row for batch in file.iter_batches(_BATCH_ROWS) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield JsonLine(ItemNumber(number), plain_value(row), None)


def dataset_info(path: Path) -> Object:
    """What the `datasets` library noted in the file, such as the names of numbered tags."""
    with _opened(path, str(path)) as file:
        return json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))


@contextmanager
def _opened(path: Path, name: str) -> Iterator[Any]:
    arrow = extra("pyarrow", "parquet", f"Reading {name}")
    try:
        with extra("pyarrow.parquet", "parquet", f"Reading {name}").ParquetFile(path) as file:
            yield file
    except (arrow.ArrowException, OSError, OverflowError) as problem:
        raise InputError(f"{name} is not a whole Parquet file ({problem!s:.100}).") from None
