"""A first pass over the articles, so that a fault stops the job before its work and not in it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

from sparta.document import Document
from sparta.errors import InputError
from sparta.extraction.article_facts import DateColumn, require_date_column
from sparta.formats.article_files import ArticleFiles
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
    day_first: list[bool | None]
    """How each file writes a date such as 03/04/2024."""


def survey(
    files: ArticleFiles,
    for_excel: bool = False,
    date_column: str | None = None,
    day_first: bool | None = None,
) -> Survey:
    orders: list[bool | None] = []

    def with_dates_checked() -> Iterator[Document]:
        for index, source in enumerate(files.sources):
            dates = DateColumn(source.name, date_column)
            for article in files.articles_of(index):
                dates.add(article)
                yield article
            orders.append(dates.day_first(day_first))

    count = readable = 0
    meta: dict[str, None] = {}
    first_problem = None
    # A temporary database spills to disk, where a set of ids would grow with the job.
    with closing(sqlite3.connect("")) as ids, progress_bar("Checking", "articles") as bar:
        ids.execute("CREATE TABLE ids (id PRIMARY KEY) WITHOUT ROWID")
        for article in with_dates_checked():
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
    require_date_column(date_column, day_first, list(meta))
    return Survey(count, list(meta), count - distinct, orders)
