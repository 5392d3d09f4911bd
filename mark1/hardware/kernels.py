"""Rows of numbers that fill whole cache lines, which the processor works through fastest."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from mark1.array import Array
from mark1.compiled import stage

_LINE_BYTES, _LINE_NUMBERS = 64, 16


def padded(count: int) -> int:
    """The length of a row that holds `count` numbers. The rest of it stays zero."""
    return -(-count // _LINE_NUMBERS) * _LINE_NUMBERS


def aligned(shape: tuple[int, ...], dtype: DTypeLike, *, cleared: bool = True) -> Array:
    """An array that starts on a cache line."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = (np.zeros if cleared else np.empty)(size + _LINE_BYTES, np.uint8)
    return np.ndarray(shape, dtype, raw, -raw.ctypes.data % _LINE_BYTES)


def aligned_copy(values: Array) -> Array:
    copy = aligned(values.shape, values.dtype, cleared=False)
    copy[...] = values
    return copy


@stage
def within(value: Any, bound: Any) -> Any:
    """`value`, cut off at ±`bound`."""
    value = value if value > -bound else -bound
    return value if value < bound else bound


_LARGE_BYTES = 24_000_000
_STACK_BYTES = 100_000


def new_stack(rows: Array) -> Array:
    cards = 1 + _STACK_BYTES // rows[0].nbytes if rows.nbytes > _LARGE_BYTES else 0
    return aligned((cards, rows.shape[1]), rows.dtype)


@stage
def deal(rows: Array, order: Array, place: int, stack: Array) -> int:
    if place % len(stack) == 0:
        for card in range(min(len(stack), len(order) - place)):
            row = rows[order[place + card]]
            for cell in range(len(row)):
                stack[card, cell] = row[cell]
    return place % len(stack)
