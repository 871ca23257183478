"""A process that takes run after run: orders come in on stdin, and answers go out on stdout."""

import gc
import json
import os
import sys
import traceback
from queue import SimpleQueue
from threading import Thread

from sparta.allocator import reuse_freed_memory
from sparta.errors import InputError


def _listen(orders: SimpleQueue) -> None:
    # Not sys.stdin, whose lock would stall this process's exit.
    with open(os.dup(0), "rb") as pipe:  # noqa: PTH123
        for line in pipe:
            orders.put(json.loads(line))
    # However the parent ends, the system closes its end of the pipe.
    os._exit(0)


def main() -> None:
    reuse_freed_memory()
    answers = os.fdopen(os.dup(1), "w")
    orders: SimpleQueue = SimpleQueue()
    Thread(target=_listen, args=(orders,), daemon=True).start()
    while True:
        order = orders.get()
        with open(order["log"], "ab") as log:  # noqa: PTH123
            for descriptor in (1, 2):
                os.dup2(log.fileno(), descriptor)
        error, is_sound = None, True
        try:
            from sparta.experiments.running import carry_out

            carry_out(order)
        except (InputError, OSError) as problem:
            print(f"Error: {problem}", file=sys.stderr)
            error = str(problem)
        except Exception as problem:
            traceback.print_exc()
            # A CUDA error spoils every later call in its process.
            error, is_sound = f"{type(problem).__name__}: {problem}", False
        sys.stdout.flush()
        sys.stderr.flush()
        print(json.dumps({"error": error, "is_sound": is_sound}), file=answers, flush=True)
        gc.collect()
