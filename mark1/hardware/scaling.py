"""How a table's numbers are fitted to the photocells."""

import math
from typing import Any, NamedTuple

import numpy as np

from mark1.array import Array
from mark1.compiled import compiled, stage
from mark1.hardware.kernels import aligned, quick_log2, within

SAMPLE_ROWS = 200
"""Enough to find a column's mean within a tenth of its spread."""

_NUMBERS_SORTED = 80_000
_ROWS_SUMMED = 10_000
"""At a time, so that single precision is enough."""
_FAR = 2.0**30
"""The reach of a column that shows no spread to measure one by."""
_WILDEST = 6
_CUT_SPREADS = 3
_TAIL = 0.05
_FEWEST_FOR_TAILS = 8
_GOLDEN = (math.sqrt(5) - 1) / 2


class Scaling(NamedTuple):
    """A photocell is shown (number - centre) × scale, cut off at ±cut.

    With a `reach`, squash((number - middle) / reach) takes the place of the number, and nothing is
    cut off. All but `cut` are one number for all the inputs, or one for each.
    """

    centre: Any = 0.0
    scale: Any = 1.0
    cut: float | None = None
    middle: Any = 0.0
    reach: Any = None


@stage
def squash(u: Any) -> Any:
    """u within ±1, and ±(1 + ¾ log₂|u|) beyond, where each doubling adds as much as the last."""
    real = type(u)
    return u if abs(u) <= 1 else np.copysign(real(1) + real(0.75) * quick_log2(abs(u)), u)


def one_factor(numbers: Array) -> Scaling:
    """The largest magnitude among all the numbers becomes 1."""
    peak = float(max(numbers.max(), -numbers.min()))
    return Scaling(scale=1 / peak if np.finfo(numbers.dtype).tiny < peak < math.inf else 1.0)


@np.errstate(all="ignore")  # NaN and infinity are refused when the cards are shown
def column_by_column(numbers: Array, *, centred: bool, slips: bool = True) -> Scaling:
    """Gives each squashed column the same spread about zero or, if not `centred`, a peak of 1.

    Columns of 0 and 1 are switches, and their 0 stays 0. A picture's numbers have no `slips`.
    """
    # Sorting is slow, so in a large table only some rows tell where the squashing begins.
    count = max(SAMPLE_ROWS, _NUMBERS_SORTED // numbers.shape[1])
    columns = np.sort(sample(numbers, count), axis=0)
    middle, reach = columns[len(columns) // 2], _reach(columns)
    # Counted as no more than this, one mistyped number hardly moves the spread of the rest.
    wild = min(max(math.sqrt(len(numbers)) / 5, 1), _WILDEST) if slips else _WILDEST
    mean, spread, peak, switches = _survey(numbers, middle, reach, numbers.dtype.type(wild))
    if switches.all():
        return Scaling()
    peak[peak == 0] = peak.max()
    if not centred:
        tame_peak = np.abs(_fences(columns)).max(axis=0)
        peak = np.where(tame_peak > 0, np.minimum(peak, tame_peak), peak)
        return Scaling(scale=_usable(np.where(switches, 1, 1 / peak)))
    signal = _signal(len(middle))
    scale = signal / np.where(spread > 0, spread, peak / reach)
    return Scaling(
        centre=np.nan_to_num(np.where(switches, 0, mean)),
        scale=_usable(np.where(switches, min(_CUT_SPREADS * signal, 1), scale)),
        middle=np.nan_to_num(np.where(switches, 0, middle)),
        reach=np.where(switches, 1, reach),
    )


@np.errstate(all="ignore")
def clipped(numbers: Array, *, centred: bool) -> Scaling:
    """As `column_by_column`, but from 200 of the rows, and cut off instead of squashed."""
    columns = np.sort(sample(numbers), axis=0)
    switches = ((columns == 0) | (columns == 1)).all(axis=0)
    if switches.all():
        return Scaling()
    columns = np.clip(columns, *_fences(columns))
    peak = np.maximum(columns[-1], -columns[0]).astype(np.float64)
    peak[peak == 0] = peak.max() or 1
    if not centred:
        return Scaling(scale=_usable(np.where(switches, 1, 1 / peak)))
    signal = _signal(numbers.shape[1])
    middle = columns[len(columns) // 2]
    shares = (columns - middle) / peak.astype(numbers.dtype)
    mean = shares.mean(axis=0)
    spread = np.sqrt(np.einsum("rc,rc->c", shares, shares) / len(shares) - mean**2)
    cut = _CUT_SPREADS * signal
    scale = np.where(spread > 0, signal / spread, cut) / peak
    centre = np.nan_to_num(np.where(switches, 0, middle + mean * peak))
    return Scaling(centre, _usable(np.where(switches, min(cut, 1), scale)), cut)


def sample(numbers: Array, count: int = SAMPLE_ROWS) -> Array:
    """Rows from all over the table, spaced so that no pattern in their order shows through."""
    if len(numbers) <= count:
        return numbers
    return numbers[(np.arange(count) * _GOLDEN % 1 * len(numbers)).astype(int)]


def _survey(numbers: Array, middle: Array, reach: Array, wild: Any) -> tuple[Array, ...]:
    """From every row: each column's squashed mean and spread, its peak, and if it is a switch."""
    shared = numbers.view()
    shared.flags.writeable = False  # or numba would compile anew for a read-only table
    firsts = range(0, len(numbers), _ROWS_SUMMED)
    totals = aligned((len(firsts), 4, len(middle)), numbers.dtype)
    for first, own in zip(firsts, totals, strict=True):
        rows = shared[first : first + _ROWS_SUMMED]
        compiled(_add_up, numbers=3 * numbers.size)(rows, middle, 1 / reach, wild, *own)
    sums, squares, peaks, others = totals.astype(np.float64).swapaxes(0, 1)
    mean = sums.sum(axis=0) / len(numbers)
    spread = np.sqrt(squares.sum(axis=0) / len(numbers) - mean**2)
    return mean, spread, peaks.max(axis=0), ~others.any(axis=0)


@stage
def _add_up(
    rows: Array,
    middle: Array,
    per_reach: Array,
    wild: Any,
    sums: Array,
    squares: Array,
    peaks: Array,
    others: Array,
) -> None:
    """`others` marks the columns that have a number other than 0 and 1."""
    for row in range(len(rows)):
        for column in range(len(middle)):
            number = rows[row, column]
            squashed = within(squash((number - middle[column]) * per_reach[column]), wild)
            sums[column] += squashed
            squares[column] += squashed * squashed
            peaks[column] = max(peaks[column], abs(number))
            if number != 0 and number != 1:
                others[column] = 1


def _reach(columns: Array) -> Array:
    """Of sorted columns: the distance from the 10th to the 90th percentile."""
    tenth = max(1, len(columns) // 10) if len(columns) >= _FEWEST_FOR_TAILS else 0
    reach = columns[-1 - tenth] - columns[tenth]
    # Where that is 0, as in a column of rare events, it is the geometric mean of the distances.
    rare = reach == 0
    distances = np.abs(columns[:, rare] - columns[tenth, rare])
    logs = np.log2(np.where(distances > 0, distances, 1))
    reach[rare] = 2 ** (logs.sum(axis=0) / np.count_nonzero(distances, axis=0))
    return np.where(np.isfinite(reach) & np.isfinite(1 / reach), reach, _FAR)


def _fences(columns: Array) -> tuple[Array, Array]:
    """Of sorted columns: as far outside the bulk of the numbers, either way, as that is wide."""
    if len(columns) < _FEWEST_FOR_TAILS:
        return columns[0], columns[-1]
    tail = max(1, int(_TAIL * len(columns)))
    low, high = columns[tail], columns[-1 - tail]
    width = np.where(high > low, high - low, columns[-2] - columns[1])
    return low - width, high + width


def _signal(inputs: int) -> float:
    """Many inputs each get a smaller spread, or corrections would drive pots to their end stops."""
    return 0.6 / inputs**0.25


def _usable(scale: Array) -> Array:
    return np.where(np.isfinite(scale) & (scale > 0), scale, 1.0)
