"""Writing a run's report without the wait for matplotlib, which loads on a spare core."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mark1.output_folders import add_files


@contextmanager
def report_writer() -> Iterator[Callable[[Path], bool]]:
    """Yields a function that adds its report to a saved run, and says if all of it is there."""
    from mark1.spare_cores import call, count_cores, spare_processes

    with ExitStack() as stack:
        pool = None
        if count_cores() > 1 and "matplotlib" not in sys.modules:
            with suppress(OSError):  # a system that allows no more processes
                pool = stack.enter_context(spare_processes(1, "mark1.report.warm_up:warm_up"))

        yield lambda place: add_files(place, lambda: call(pool, _report_files, place).items())


def _report_files(place: Path) -> dict[str, bytes]:
    from mark1.report.run_page import report_files
    from mark1.runs.run import load

    return report_files(load(place))
