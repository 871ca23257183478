"""An article's text from its web page."""

import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sparta.errors import InputError
from sparta.formats.packed import extra

_SECONDS_FOR_A_SAVED_PAGE = 30


class _OutOfTime(BaseException):
    """Not an Exception, since trafilatura catches those and carries on."""


def article_text(body: bytes, charset: str | None, seconds: float) -> str | None:
    """The main text, without menus and comments. None if finding it takes over `seconds`."""
    extract = _trafilatura("Fetching pages").extract
    with suppress(_OutOfTime), _time_limit(seconds):
        return extract(decoded(body, charset), include_comments=False, include_tables=False) or ""
    return None


def saved_page(page: str | bytes, name: str) -> tuple[str | None, dict[str, Any]]:
    """The main text, and the date, source, headline and address that the page states."""
    extract = _trafilatura(f"Reading the web page {name}").bare_extraction
    # A wider search for the date would take it from the copyright line or from the text.
    dates = {"extensive_search": False, "original_date": True}
    options = {"include_comments": False, "with_metadata": True, "date_extraction_params": dates}
    with suppress(_OutOfTime), _time_limit(_SECONDS_FOR_A_SAVED_PAGE):
        if not (found := extract(page, fast=True, **options) or extract(page, **options)):
            return None, {}
        meta = {"date": found.date, "source": found.sitename, "headline": found.title}
        return found.text, meta | {"url": found.url}
    raise InputError(f"The article in {name} was not found in {_SECONDS_FOR_A_SAVED_PAGE} seconds.")


def _trafilatura(needed_for: str) -> Any:
    with warnings.catch_warnings():
        # Its own downloader, which we do not use, would warn of missing SOCKS support.
        warnings.filterwarnings("ignore", "SOCKS support")
        return extra("trafilatura", "corpus", needed_for)


def decoded(body: bytes, charset: str | None) -> str | bytes:
    """Bytes where the header does not help, for the parser to work their encoding out."""
    for encoding in ("utf-8-sig", charset or "utf-8"):
        with suppress(ValueError, LookupError):
            # As in browsers: pages that say Latin-1 use Windows' curly quotes.
            return body.decode("cp1252" if encoding.lower() == "iso-8859-1" else encoding)
    return body


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise _OutOfTime

    # Windows has no such timer, and only the main thread gets signals.
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
