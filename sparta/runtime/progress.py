"""Messages and progress bars. They go to stderr, from the first process only."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tqdm import tqdm

from sparta.runtime.ranks import rank

_said: ContextVar[set[str] | None] = ContextVar("said", default=None)


@contextmanager
def each_message_once() -> Iterator[None]:
    token = _said.set(_said.get() or set())
    try:
        yield
    finally:
        _said.reset(token)


def say(message: str) -> None:
    said = _said.get()
    if rank() != 0 or message in (said or ()):
        return
    if said is not None:
        said.add(message)
    if sys.stderr.isatty():
        tqdm.write(message, file=sys.stderr)
    else:
        print(message, file=sys.stderr, flush=True)


class _LoggedBar(tqdm):
    """A whole line at a time, for a log file."""

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        print(self, file=sys.stderr, flush=True)
        return False

    def close(self) -> None:
        self.disable = True
        super().close()


def progress_bar(description: str, unit: str, total: int | None = None, done: int = 0) -> tqdm:
    # A log file gets a line every half minute instead of a redrawn bar.
    interval = 0.2 if sys.stderr.isatty() else 30
    return (tqdm if sys.stderr.isatty() else _LoggedBar)(
        desc=description,
        unit=f" {unit}",
        total=total,
        initial=done,
        disable=rank() != 0,
        mininterval=interval,
        maxinterval=max(interval, 10),
        miniters=1,
        delay=interval,
        smoothing=0.05,
        dynamic_ncols=True,
    )
