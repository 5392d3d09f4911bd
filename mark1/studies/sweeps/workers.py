"""Doing a study's runs: in this process and on the spare cores, or on a Dask cluster."""

import math
import pickle
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import loky
import numpy as np

from mark1.errors import InputError, Mark1Error
from mark1.studies.sweeps.spare_cores import spare_processes
from mark1.studies.sweeps.trials import Row, Trial, Workload

Finished = list[tuple[str, Row]]
DoTrials = Callable[[Sequence[Trial]], Iterator[Finished]]

_BATCH_S = 0.15
"""Handing a batch of runs to another process takes a few milliseconds."""
_CLUSTER_BATCH = 10
_MAPPED_BYTES = 100_000


@contextmanager
def workers(jobs: int | None, scheduler: str | None) -> Iterator[Callable[[Workload], DoTrials]]:
    """Yields a function that hands them a workload. They get ready while the cards are read."""
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(f"A study needs 1 job or more, not {jobs}.")
    cores = loky.cpu_count() if jobs is None or jobs == -1 else min(jobs, loky.cpu_count())
    spare = cores - 1
    if scheduler:
        with _connect(scheduler) as client:
            yield partial(_on_cluster, client)
    elif spare:
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            spare_processes(spare) as pool,
        ):
            yield lambda work: partial(_on_cores, work, pool, spare, _Parcel(work, Path(folder)))
    else:
        yield lambda work: partial(_in_this_process, work)


def _in_this_process(work: Workload, trials: Sequence[Trial]) -> Iterator[Finished]:
    for trial in trials:
        yield work.do([trial])


class _Parcel:
    """A workload in files, so that the processes all map one copy of its cards."""

    def __init__(self, work: Workload, folder: Path) -> None:
        self.folder, self.arrays = folder, 0
        (folder / "workload").write_bytes(pickle.dumps(work, 5, buffer_callback=self._put))

    def _put(self, buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes < _MAPPED_BYTES:
            return True
        (self.folder / str(self.arrays)).write_bytes(buffer)
        self.arrays += 1
        return False

    def do(self, trials: Sequence[Trial]) -> Finished:
        return _unpack(self.folder, self.arrays).do(trials)


@lru_cache(maxsize=1)
def _unpack(folder: Path, arrays: int) -> Workload:
    buffers = [np.memmap(folder / str(number), mode="c") for number in range(arrays)]
    return pickle.loads((folder / "workload").read_bytes(), buffers=buffers)


def _on_cores(
    work: Workload, pool: Executor, spare: int, parcel: _Parcel, trials: Sequence[Trial]
) -> Iterator[Finished]:
    """This process works too, and never waits for another to start."""
    waiting, left = deque(trials), len(trials)
    results: SimpleQueue[Finished | Exception] = SimpleQueue()

    def take(count: int) -> list[Trial]:
        taken: list[Trial] = []
        with suppress(IndexError):
            while len(taken) < count:
                taken.append(waiting.popleft())
        return taken

    def feed() -> None:
        try:
            pool.submit(int).result()  # It takes no run until it is ready.
            count = 1
            while batch := take(count):
                start = time.monotonic()
                results.put(pool.submit(parcel.do, batch).result())
                fitting = len(batch) * _BATCH_S / max(time.monotonic() - start, 1e-3)
                count = math.ceil(min(fitting, (len(waiting) + 1) / (2 * spare + 2)))
        except Exception as error:
            results.put(error)

    for _ in range(spare):
        threading.Thread(target=feed, daemon=True).start()
    while left:
        own = take(1) if results.empty() else []
        finished = work.do(own) if own else results.get()
        if isinstance(finished, BrokenExecutor):
            raise Mark1Error(
                "A worker was killed, perhaps for want of memory. The finished runs are kept: "
                "give the same command to go on, with fewer --jobs."
            ) from finished
        if isinstance(finished, Exception):
            raise finished
        left -= len(finished)
        yield finished


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "--scheduler needs Dask. In the project's folder, run: pip install '.[cluster]'"
        ) from error
    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from error


def _on_cluster(client: Any, work: Workload) -> DoTrials:
    from distributed import KilledWorker, as_completed

    try:
        client.wait_for_workers(1, timeout=60)
    except TimeoutError as error:
        raise Mark1Error("The Dask scheduler has no workers. Start some: `dask worker`.") from error
    # As a task's result the cards outlive any worker. Scattered, they would die with one.
    shared = client.submit(pickle.loads, pickle.dumps(work), pure=False)

    def do(trials: Sequence[Trial]) -> Iterator[Finished]:
        size = math.ceil(min(_CLUSTER_BATCH, len(trials) / 4 / sum(client.nthreads().values(), 1)))
        # Bytes, because Dask would take the tuples in a trial for tasks.
        batches = [pickle.dumps(trials[at : at + size]) for at in range(0, len(trials), size)]
        try:
            for future in as_completed(client.map(_do_pickled, batches, work=shared, pure=False)):
                yield future.result()
        except KilledWorker as error:
            raise Mark1Error(
                "A run killed several workers, perhaps for want of memory. The others are kept."
            ) from error

    return do


def _do_pickled(batch: bytes, work: Workload) -> Finished:
    return work.do(pickle.loads(batch))
