"""An article's text from its page. This runs in worker processes."""

import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

with warnings.catch_warnings():
    # Its own downloader, which we do not use, would warn of missing SOCKS support in each worker.
    warnings.filterwarnings("ignore", "SOCKS support")
    import trafilatura


class _OutOfTime(BaseException):
    """Not an Exception, since trafilatura catches those and carries on."""


def article_text(body: bytes, charset: str | None, seconds: float) -> str | None:
    """The main text, without menus and comments. None if finding it takes over `seconds`."""
    try:
        with _time_limit(seconds):
            page = _decoded(body, charset)
            return trafilatura.extract(page, include_comments=False, include_tables=False) or ""
    except _OutOfTime:
        return None


def _decoded(body: bytes, charset: str | None) -> str | bytes:
    """Bytes where the header does not help, for trafilatura to work their encoding out."""
    for encoding in ("utf-8", charset or "utf-8"):
        with suppress(ValueError, LookupError):
            # As in browsers: pages that say Latin-1 use Windows' curly quotes.
            return body.decode("cp1252" if encoding.lower() == "iso-8859-1" else encoding)
    return body


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise _OutOfTime

    if not hasattr(signal, "setitimer"):  # Windows
        yield
        return
    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
