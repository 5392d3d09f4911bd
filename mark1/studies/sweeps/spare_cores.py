"""Processes on the other cores. Each imports this first, and is soon safe from Ctrl-C."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from importlib import import_module

import loky
import psutil

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@contextmanager
def spare_processes(count: int) -> Iterator[Executor]:
    """They never outlive this process."""
    pool = loky.ProcessPoolExecutor(
        count, initializer=_get_ready, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    try:
        pool.submit(int)  # they start with the first task
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _get_ready(parent: int) -> None:
    def end_with_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            watched = psutil.Process(parent)
            while watched.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=end_with_parent, daemon=True).start()
    for module in "mark1.compiled.jit", "mark1.training.timeline":
        import_module(module)
