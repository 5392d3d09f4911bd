"""Speed tricks. There is no physics here: each gives what the plain form that it names would give.

A gain is the time of an epoch with the plain form, over its time with the trick. It was measured on
the computer of docs/performance.md, with 6,000 cards in three classes, a tenth of them mislabelled.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from mark1.array import Array
from mark1.compiled import stage, summing_stage

_LINE_BYTES, _LINE_NUMBERS = 64, 16
_LARGE_DECK_BYTES, _STACK_BYTES = 24_000_000, 100_000
_BITS_OF_ONE = np.float32(1).view(np.int32)
_SHORT, _TERMS = 0.25, 8
"""Up to this z, so many terms of a series give (exp(z) - 1) / z to ten figures."""
_NEAR_ONE = 0.07
"""So near to 1, the series of `lower_near_one` are good to fifteen figures."""


def padded(count: int) -> int:
    """The length of a row of whole cache lines that holds `count` numbers. The rest stays zero."""
    return math.ceil(count / _LINE_NUMBERS) * _LINE_NUMBERS


def aligned(shape: tuple[int, ...], dtype: DTypeLike, *, cleared: bool = True) -> Array:
    """`np.zeros`, or `np.empty` if not `cleared`, starting on a cache line. Gain: 1.2×."""
    size = math.prod(shape) * np.dtype(dtype).itemsize + _LINE_BYTES
    raw = np.zeros(size, np.uint8) if cleared else np.empty(size, np.uint8)
    return np.ndarray(shape, dtype, buffer=raw, offset=-raw.ctypes.data % _LINE_BYTES)


def aligned_copy(values: Array) -> Array:
    copy = aligned(values.shape, values.dtype, cleared=False)
    copy[...] = values
    return copy


@stage
def within(value: Any, bound: Any) -> Any:
    """`value`, cut off at ±`bound`: `np.clip`, which numba has only for arrays."""
    value = value if value > -bound else -bound
    return value if value < bound else bound


@summing_stage
def sum_in_threes(taps: Array, inputs: Array, sums: Array) -> int:
    """`units.weighted_sum` for three units at a time, which share the fetching of each input.

    Returns how many units it has summed. Gain: 1.1×, and 1.2× if no card is mislabelled.
    """
    grouped = len(taps) - len(taps) % 3
    for unit in range(0, grouped, 3):
        first = second = third = inputs.dtype.type(0)
        for pot in range(len(inputs)):
            first += taps[unit, pot] * inputs[pot]
            second += taps[unit + 1, pot] * inputs[pot]
            third += taps[unit + 2, pot] * inputs[pot]
        sums[unit], sums[unit + 1], sums[unit + 2] = first, second, third
    return grouped


@stage
def largest_magnitude(values: Array) -> Any:
    """`max(abs(values))`, in single precision. Gain: 1.6×.

    Positive numbers have the order of their bits, and those can be compared many at a time.
    """
    bits = np.int32(0)
    for place in range(len(values)):
        bits = max(bits, np.float32(abs(values[place])).view(np.int32))
    return np.int32(bits).view(np.float32)


@stage
def quick_log2(value: Any) -> Any:
    """`np.log2` of a positive number, to within 0.01, in single precision.

    Read as a whole number, its bits rise in a straight line from one power of two to the next. A
    parabola bends each such line so that the slopes meet. Gain: 12×, in a pass over a table.
    """
    real = np.float32
    straight = real(np.int32(real(value).view(np.int32) - _BITS_OF_ONE)) * real(2.0**-23)
    along = straight - np.floor(straight)
    return straight + along * (real(1) - along) * real(1 / 3)


def new_stack(rows: Array) -> Array:
    """Room to `deal` into. It has none for a deck that fits in the processor's cache."""
    cards = 1 + _STACK_BYTES // rows[0].nbytes if rows.nbytes > _LARGE_DECK_BYTES else 0
    return aligned((cards, rows.shape[1]), rows.dtype)


@stage
def deal(rows: Array, order: Array, place: int, stack: Array) -> int:
    """Where `rows[order[place]]` lies in the stack, for each `place` in turn from 0.

    The stack is filled whenever it runs out, so that the waits for memory overlap.
    Gain: 1.6×, with 60,000 cards.
    """
    if place % len(stack) == 0:
        for card in range(min(len(stack), len(order) - place)):
            row = rows[order[place + card]]
            for cell in range(len(row)):
                stack[card, cell] = row[cell]
    return place % len(stack)


class Pieces(NamedTuple):
    """Tables of steps as straight lines: between two entries, the step is base + slope × place."""

    ups: int
    downs: int
    lines: Array
    """The base and slope of each piece: so many `ups`, and then so many `downs`."""
    near: Array
    """Room for the base and slope that apply to each pot of a unit."""


def build_pieces(up: Array, down: Array, limit: float, pots: int, real: Any) -> Pieces:
    lines: list[tuple[float, float]] = []
    for table in up, down:
        slopes = np.diff(table) * (len(table) - 1)
        bases = table[:-1] + slopes * (0.5 - np.arange(len(slopes)) / len(slopes))
        lines += zip(bases, slopes / (2 * limit), strict=True)
    return Pieces(len(up) - 1, len(down) - 1, np.array(lines, real), aligned((2, pots), real))


@stage
def follow_short_moves(
    pieces: Pieces, limit: Any, places: Array, travels: Array, goals: Array
) -> None:
    """`curves.follow` for a row of pots at once, with a series in place of the exponential.

    A move that is long, or leaves its piece, gets a goal of NaN. Gain: 6×, with soft end stops.
    """
    ups, downs, lines, near = pieces
    real = places.dtype.type
    for pot in range(len(places)):
        falling = travels[pot] < 0
        piece = np.int32(_piece(places[pot], limit, real(downs if falling else ups)))
        line = np.uint32(piece + (ups if falling else 0))
        near[0, pot], near[1, pot] = lines[line, 0], lines[line, 1]
    for pot in range(len(places)):
        place, travel, base, slope = places[pot], travels[pot], near[0, pot], near[1, pot]
        growth = real(1)
        for term in range(_TERMS, 1, -1):
            growth = real(1) + growth * (slope * travel) * real(1 / term)
        goal = place + max(base + slope * place, real(0)) * travel * growth
        count = real(downs if travel < 0 else ups)
        same_piece = _piece(goal, limit, count) == _piece(place, limit, count)
        short = abs(slope * travel) < real(_SHORT)
        goals[pot] = goal if same_piece & short else real(np.nan)


@stage
def _piece(place: Any, limit: Any, count: Any) -> Any:
    """In which of `count` equal pieces of the travel a place lies."""
    real = type(count)
    half = count / real(2)
    return np.floor(min(max(place * (half / limit) + half, real(0)), count - real(1)))


@stage
def lower_near_one(ratios: Array, powers: Array) -> bool:
    """`ratios **= -powers`, by the series of the logarithm and the exponential.

    Unless all the results are near 1, it does nothing and returns False. Gain: 4×, with a
    power law.
    """
    far = 0
    for place in range(len(ratios)):
        far += (ratios[place] - 1) * max(1.0, powers[place]) > _NEAR_ONE
    if far:
        return False
    for place in range(len(ratios)):
        u = (ratios[place] - 1) / (ratios[place] + 1)
        series = 0.0
        for term in range(9, 0, -2):
            series = series * (u * u) + 2 / term
        exponent, series = -powers[place] * u * series, 1.0
        for term in range(_TERMS, 0, -1):
            series = 1 + series * (exponent * (1 / term))
        ratios[place] = series
    return True
