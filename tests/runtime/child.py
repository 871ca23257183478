"""A command in a process of its own, which signals itself at a chosen moment of its work."""

import multiprocessing
import os
import resource
import sys
from pathlib import Path

# Forked from a server that has loaded torch, a process starts in milliseconds.
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["sparta.experiments.running", "sparta.extraction.job"])


def start(arguments, signal=None, once=None, largest_file=None):
    """The signal comes as soon as a path matches `once`. Its messages go to `child.err`."""
    given = ([str(word) for word in arguments], Path.cwd(), signal, once, largest_file)
    child = _CONTEXT.Process(target=_run, args=(dict(os.environ), *given))
    child.start()
    return child


def _run(environment, arguments, folder, signal, once, largest_file):
    from sparta.cli import main

    os.environ.update(environment)
    os.chdir(folder)
    os.umask(0o027)
    sys.stderr = Path("child.err").open("w", buffering=1)  # noqa: SIM115
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    waiting = [signal] if signal else []

    def watch(event, given):
        is_own = event == "open" and not str(given[0]).endswith((".py", ".pyc", "lock"))
        if waiting and is_own and any(Path().glob(once)):
            Path("signalled").mkdir()
            os.kill(os.getpid(), waiting.pop())

    sys.addaudithook(watch)
    main(arguments)
