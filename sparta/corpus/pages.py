"""An article's text from its page. This runs in worker processes."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import trafilatura


class _OutOfTime(BaseException):
    """Not an Exception, since trafilatura catches those and carries on."""


def article_text(body: bytes, charset: str | None, seconds: float) -> str | None:
    """The main text, without menus and comments. None if finding it takes over `seconds`."""
    page: str | bytes = body
    # Without a usable charset in the header, trafilatura works the encoding out.
    for encoding in ("utf-8", charset or "utf-8"):
        with suppress(UnicodeError, LookupError):
            page = body.decode("cp1252" if encoding.lower() == "iso-8859-1" else encoding)
            break
    try:
        with _time_limit(seconds):
            return trafilatura.extract(page, include_comments=False, include_tables=False) or ""
    except _OutOfTime:
        return None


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
