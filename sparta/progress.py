"""Messages and progress bars. They go to stderr, from the first process only."""

import os
import sys

from tqdm import tqdm


def is_first_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def say(message: str) -> None:
    if not is_first_process():
        return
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
        disable=not is_first_process(),
        mininterval=interval,
        maxinterval=max(interval, 10),
        miniters=1,
        delay=interval,
        smoothing=0.05,
        dynamic_ncols=True,
    )
