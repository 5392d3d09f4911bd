"""Pots that are not straight: how far a step carries the wiper depends on where it is."""

import math
from typing import Any, NamedTuple

import numpy as np

from mark1.array import Array
from mark1.compiled import stage
from mark1.hardware.kernels import aligned

_SHORT, _TERMS = 0.25, 8
"""Up to this z, so many terms of a series give (exp(z) - 1) / z to ten figures."""
_SAMPLES = 16


class Curves(NamedTuple):
    """The tables of steps. From each entry to the next, the step is base + slope × place."""

    up: Array
    down: Array
    lines: Array
    """The base and slope of each such piece: those of `up`, then those of `down`."""
    near: Array
    """Room for the base and slope that apply to each pot of a unit."""


def build_curves(
    up: tuple[float, ...], down: tuple[float, ...], limit: float, pots: int, real: Any
) -> Curves:
    tables = [np.resize(table, max(2, len(table))) for table in (up, down)]
    lines: list[tuple[float, float]] = []
    for table in tables:
        slopes = np.diff(table) * (len(table) - 1)
        at_zero = table[:-1] + slopes * (0.5 - np.arange(len(slopes)) / len(slopes))
        lines += zip(at_zero, slopes / (2 * limit), strict=True)
    return Curves(tables[0], tables[1], np.array(lines, real), aligned((2, pots), real))


def steps_per_move(curves: Curves, limit: float, places: Array, moves: Array) -> Array:
    """The mean of 1 / step along each of these moves."""
    total = np.zeros(places.shape)
    for share in (np.arange(_SAMPLES) + 0.5) / _SAMPLES:
        at = (places + share * moves) / limit
        up, down = (np.interp(at, np.linspace(-1, 1, len(table)), table) for table in curves[:2])
        total += 1 / np.maximum(np.where(moves > 0, up, down), 1e-6)
    return total / _SAMPLES


@stage
def bend(curves: Curves, limit: Any, places: Array, travels: Array, goals: Array) -> None:
    """`follow` for a row of pots, ten times as fast: short moves along one piece go together."""
    up, down, lines, near = curves
    real, ups, downs = places.dtype.type, len(up) - 1, len(down) - 1
    for pot in range(len(places)):
        falling = travels[pot] < 0
        piece = np.int32(_piece(places[pot], limit, real(downs if falling else ups)))
        line = np.uint32(piece + ups * falling)
        near[0, pot], near[1, pot] = lines[line, 0], lines[line, 1]
    for pot in range(len(places)):
        place, travel, base, slope = places[pot], travels[pot], near[0, pot], near[1, pot]
        growth, pieces = real(1), real(downs if travel < 0 else ups)
        for term in range(_TERMS, 1, -1):
            growth = real(1) + growth * (slope * travel) * real(1 / term)
        goal = place + max(base + slope * place, real(0)) * travel * growth
        same_piece = _piece(goal, limit, pieces) == _piece(place, limit, pieces)
        goals[pot] = goal if same_piece & (abs(slope * travel) < real(_SHORT)) else real(np.nan)
    for pot in range(len(places)):
        if np.isnan(goals[pot]):
            place, travel = np.float64(places[pot]), np.float64(travels[pot])
            goals[pot] = follow(up, down, np.float64(limit), place, travel)


@stage
def _piece(place: Any, limit: Any, pieces: Any) -> Any:
    """In which of so many equal pieces of the travel a place lies."""
    one = type(pieces)(1)
    half = pieces / (one + one)
    return np.floor(min(max(place * (half / limit) + half, one - one), pieces - one))


@stage
def follow(up: Array, down: Array, limit: float, place: float, travel: float) -> float:
    """Where a wiper at `place` ends when its motor runs for `travel` steps, either way."""
    if travel >= 0:
        return _climb(up, limit, place, travel)
    return -_climb(down[::-1], limit, -place, -travel)


@stage
def _climb(table: Array, limit: float, place: float, travel: float) -> float:
    """Solves d place / d travel = step(place) exactly, so that a long pulse equals many short ones.

    The step is a straight line from each entry of the table to the next. Along such a line the
    wiper moves by step × (exp(slope × travel) - 1) / slope.
    """
    if len(table) == 1 or limit == math.inf:
        return place + table[0] * travel
    width = 2 * limit / (len(table) - 1)
    for entry in range(int((place + limit) / width) + 1, len(table)):
        room = entry * width - limit - place
        slope = (table[entry] - table[entry - 1]) / width
        step = table[entry] - slope * room
        moved = step * (math.expm1(min(slope * travel, 100)) / slope if slope else travel)
        if moved <= room or step <= 0 or table[entry] == 0:
            return place + min(max(moved, 0), room)
        travel -= math.log1p(slope * room / step) / slope if slope else room / step
        place += room
    return limit
