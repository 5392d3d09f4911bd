"""Holds the memory level while a class makes and drops machines by the hundred."""

import ctypes
import gc
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_EVERY_S = 3
_M_ARENA_MAX, _M_MMAP_THRESHOLD = -8, -3
"""From glibc's malloc.h."""
_LARGE_BYTES = 2**18


@contextmanager
def level_memory() -> Iterator[None]:
    """A SimPy process that is dropped holds its deck in a cycle, which Python is slow to look for.

    And glibc would give each thread a heap of its own, and leave holes there where decks had been.
    """
    done = threading.Event()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)

    def tidy() -> None:
        while not done.wait(_EVERY_S):
            gc.collect()

    gc.collect()
    gc.freeze()  # What is there now stays, and searching it would hold up every answer.
    threading.Thread(target=tidy, daemon=True).start()
    try:
        yield
    finally:
        done.set()
        gc.unfreeze()
