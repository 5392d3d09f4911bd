"""Doing a study's runs: in this process and on the spare cores, or on a Dask cluster."""

import math
import pickle
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from typing import Any

import loky

from mark1.errors import InputError, Mark1Error
from mark1.studies.sweeps.spare_cores import do_in_spare, spare_process
from mark1.studies.sweeps.trials import DoTrials, Finished, Trial, Workload

_BATCH_S = 0.15
"""Handing a batch of runs to another process takes a few milliseconds."""
_CLUSTER_BATCH = 10


@contextmanager
def workers(work: Workload, jobs: int | None, scheduler: str | None) -> Iterator[DoTrials]:
    """Yields a function that does trials, and gives their rows as they finish."""
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(f"A study needs 1 job or more, not {jobs}.")
    cores = loky.cpu_count() if jobs is None or jobs == -1 else min(jobs, loky.cpu_count())
    if scheduler:
        with _connect(scheduler) as client:
            yield _on_cluster(client, work)
        return
    pickled = pickle.dumps(work) if cores > 1 else b""
    with ExitStack() as stack:
        spares = [stack.enter_context(spare_process(pickled)) for _ in range(cores - 1)]
        yield partial(_on_cores, work, spares)


def _on_cores(
    work: Workload, spares: Sequence[Executor], trials: Sequence[Trial]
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

    def feed(spare: Executor) -> None:
        try:
            spare.submit(int).result()  # It takes no run until it is ready.
            count = 1
            while batch := take(count):
                start = time.monotonic()
                results.put(spare.submit(do_in_spare, batch).result())
                fitting = len(batch) * _BATCH_S / max(time.monotonic() - start, 1e-3)
                count = math.ceil(min(fitting, (len(waiting) + 1) / (2 * len(spares) + 2)))
        except Exception as error:
            results.put(error)

    for spare in spares:
        threading.Thread(target=feed, args=(spare,), daemon=True).start()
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
        threads = 1 + sum(client.nthreads().values())
        size = math.ceil(min(_CLUSTER_BATCH, (len(trials) + 1) / 4 / threads))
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
