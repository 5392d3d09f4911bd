"""Stages: plain Python functions that numba can also compile.

From Python a stage is always called as `compiled(stage)(...)`, and from another stage by its name.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_WORTH_COMPILING = 150_000
"""Python works through so many numbers in about the time that numba takes to load."""

_stages: dict[Callable[..., Any], bool] = {}


def stage(function: Function) -> Function:
    """Let compiled code call `function`. It cannot allocate: its caller hands it every array."""
    _stages[function] = False
    return function


def summing_stage(function: Function) -> Function:
    """A stage that may add in any order, so that it can add many numbers at once.

    Its last bits then differ from Python's. Any other stage gives the same bits either way.
    """
    _stages[function] = True
    return function


def compiled(function: Function, *, numbers: int | None = None, cached: bool = True) -> Function:
    """The stage as machine code, which is stored on disk for the next process if it is `cached`.

    For a job of only a few `numbers` it stays Python, unless numba is loaded already.
    """
    if numbers is not None and numbers < _WORTH_COMPILING and not _entry.cache_info().currsize:
        return function
    return cast(Function, _entry(function, cached))


@cache
def _entry(function: Callable[..., Any], cached: bool) -> Any:
    from mark1.compiled import jit

    return jit.entry(function, _stages, cached)
