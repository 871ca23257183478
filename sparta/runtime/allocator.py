"""Tuning how a process manages its memory."""

import atexit
import ctypes
import gc
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def reuse_freed_memory() -> None:
    """Stop glibc from handing activations back to the kernel, to be page-faulted in again.

    This lasts as long as the process, so only sparta's own processes call it.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
        libc.mallopt(_M_ARENA_MAX, 1)  # A thread's own arena would be handed back all the same.


def collect_garbage_rarely() -> None:
    """Python would search torch's objects for cycles as they load, and again at the exit.

    This too is only for sparta's own processes.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def release_freed_memory() -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
