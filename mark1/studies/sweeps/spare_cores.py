"""A process on another core. It imports this file first, and so is soon safe from Ctrl-C."""

import os
import pickle
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import loky
import psutil

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_work: Any
"""The workload of this process, if it is a spare one."""


@contextmanager
def spare_process(pickled_work: bytes) -> Iterator[Executor]:
    """It keeps a workload for `do_in_spare`, and never outlives this process."""
    pool = loky.ProcessPoolExecutor(
        1, initializer=_end_with, initargs=[os.getpid()], env=_ONE_THREAD
    )
    try:
        pool.submit(_get_ready, pickled_work)
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def do_in_spare(trials: Any) -> Any:
    return _work.do(trials)


def _end_with(parent: int) -> None:
    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            watched = psutil.Process(parent)
            while watched.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=watch, daemon=True).start()


def _get_ready(pickled_work: bytes) -> None:
    global _work
    _work = pickle.loads(pickled_work)
    for module in "mark1.compiled.jit", "mark1.training.timeline":
        import_module(module)
