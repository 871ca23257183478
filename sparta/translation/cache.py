"""Translations saved as they are made, so that a stopped job resumes."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from sparta.errors import InputError
from sparta.runtime.progress import progress_bar, say
from sparta.runtime.records import newer_format
from sparta.translation.translators import Translator

VERSION = 1
_SENTENCES_AT_ONCE = 64


def translate_cached(translator: Translator, sentences: Sequence[str], cache: Path) -> list[str]:
    cache.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(cache, timeout=60)) as database:
            _prepare(database, cache)
            return _translate(translator, sentences, database)
    except sqlite3.DatabaseError as problem:
        raise InputError(
            f"Cannot use the translation cache {cache}: {problem}. Name another with --cache."
        ) from None


def _prepare(database: sqlite3.Connection, cache: Path) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise newer_format(cache, version)
    database.execute(
        "CREATE TABLE IF NOT EXISTS translations "
        "(translator TEXT, source TEXT, target TEXT, PRIMARY KEY (translator, source))"
    )
    database.execute(f"PRAGMA user_version = {VERSION}")


def _translate(
    translator: Translator, sentences: Sequence[str], database: sqlite3.Connection
) -> list[str]:
    query = "SELECT source, target FROM translations WHERE translator = ?"
    known = dict(database.execute(query, [translator.identity]))
    distinct = dict.fromkeys(sentences)
    # Like lengths share a batch, and the longest go first, so that memory runs out early or never.
    waiting = sorted((text for text in distinct if text not in known), key=len, reverse=True)
    done = len(distinct) - len(waiting)
    if done:
        say(f"{done:,} of {len(distinct):,} translations are in the cache.")
    with progress_bar("Translating", "sentences", len(distinct), done) as bar:
        for start in range(0, len(waiting), _SENTENCES_AT_ONCE):
            batch = waiting[start : start + _SENTENCES_AT_ONCE]
            translated = dict(zip(batch, translator.translate(batch), strict=True))
            with database:
                database.executemany(
                    "INSERT OR REPLACE INTO translations VALUES (?, ?, ?)",
                    [(translator.identity, *pair) for pair in translated.items()],
                )
            known |= translated
            bar.update(len(batch))
    return [known[text] for text in sentences]
