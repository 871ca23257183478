"""A first pass over the articles, so that a fault stops the job before its work and not in it."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.articles import EMPTY
from sparta.formats.table_writers import as_text, check_excel_cell
from sparta.runtime.progress import progress_bar

MAX_COLUMNS = 1_000


@dataclass(frozen=True)
class Survey:
    articles: int
    meta: list[str]
    """The other columns of all articles, in order of appearance."""
    repeated_ids: int


def survey(articles: Iterable[Document], for_excel: bool = False) -> Survey:
    count = readable = 0
    meta: dict[str, None] = {}
    first_problem = None
    # A temporary database spills to disk, where a set of ids would grow with the job.
    with closing(sqlite3.connect("")) as ids, progress_bar("Checking", "articles") as bar:
        ids.execute("CREATE TABLE ids (id PRIMARY KEY) WITHOUT ROWID")
        for article in articles:
            count += 1
            bar.update()
            ids.execute("INSERT OR IGNORE INTO ids VALUES (?)", (ascii(as_text(article.id)),))
            readable += article.problem is None
            if first_problem is None and article.problem not in (None, EMPTY):
                first_problem = f"The first is {article.id!r}: {article.problem}"
            meta.update(dict.fromkeys(article.meta))
            if len(meta) > MAX_COLUMNS:
                raise InputError(
                    f"At {article.id} the articles have over {MAX_COLUMNS:,} different columns. "
                    "Keep only those that you need in the table."
                )
            for column, value in article.meta.items() if for_excel else ():
                check_excel_cell(len(as_text(value)), article.id, column)
        distinct = ids.total_changes
    if count == 0:
        raise InputError("The input holds no articles. Check the files and folders.")
    if first_problem and not readable:
        raise InputError(f"No article could be read. {first_problem}")
    return Survey(count, list(meta), count - distinct)
