"""Pots that are not straight: the wiper follows dw/ds = step(w) over the motor's travel s."""

import math
from typing import Any, NamedTuple

import numpy as np

from mark1.array import Array
from mark1.compiled import stage
from mark1.hardware.kernels import Pieces, build_pieces, follow_short_moves

_SAMPLES = 16


class Curves(NamedTuple):
    """step(w) in each direction, at evenly spaced places. Straight lines join the entries."""

    up: Array
    down: Array
    pieces: Pieces


def build_curves(
    up: tuple[float, ...], down: tuple[float, ...], limit: float, pots: int, real: Any
) -> Curves:
    # A table of one entry has that step at both ends.
    rising, falling = np.resize(up, max(2, len(up))), np.resize(down, max(2, len(down)))
    return Curves(rising, falling, build_pieces(rising, falling, limit, pots, real))


def steps_per_move(curves: Curves, limit: float, places: Array, moves: Array) -> Array:
    """The mean of 1 / step along each of these moves."""
    total = np.zeros(places.shape)
    for share in (np.arange(_SAMPLES) + 0.5) / _SAMPLES:
        at = (places + share * moves) / limit
        up = np.interp(at, np.linspace(-1, 1, len(curves.up)), curves.up)
        down = np.interp(at, np.linspace(-1, 1, len(curves.down)), curves.down)
        total += 1 / np.maximum(np.where(moves > 0, up, down), 1e-6)
    return total / _SAMPLES


@stage
def follow_row(curves: Curves, limit: Any, places: Array, travels: Array, goals: Array) -> None:
    """Set `goals` to where each wiper of a unit ends."""
    follow_short_moves(curves.pieces, limit, places, travels, goals)
    for pot in range(len(places)):
        if np.isnan(goals[pot]):
            place, travel = np.float64(places[pot]), np.float64(travels[pot])
            goals[pot] = follow(curves.up, curves.down, np.float64(limit), place, travel)


@stage
def follow(up: Array, down: Array, limit: float, place: float, travel: float) -> float:
    """Where a wiper at `place` ends when its motor runs for `travel` steps, either way."""
    if travel >= 0:
        return _climb(up, limit, place, travel)
    return -_climb(down[::-1], limit, -place, -travel)


@stage
def _climb(table: Array, limit: float, place: float, travel: float) -> float:
    """Solves dw/ds = step(w) exactly, so that a long pulse equals many short ones.

    Along the straight line between two entries, the wiper moves by
    step × (exp(slope × travel) - 1) / slope.
    """
    if len(table) == 1 or limit == math.inf:
        return place + table[0] * travel
    width = 2 * limit / (len(table) - 1)
    for entry in range(int((place + limit) / width) + 1, len(table)):
        room = entry * width - limit - place  # up to this entry
        slope = (table[entry] - table[entry - 1]) / width
        step = table[entry] - slope * room
        moved = step * (math.expm1(min(slope * travel, 100)) / slope if slope else travel)
        if moved <= room or step <= 0 or table[entry] == 0:
            return place + min(max(moved, 0), room)
        # The wiper reaches the entry, and goes on with the travel that is left.
        travel -= math.log1p(slope * room / step) / slope if slope else room / step
        place += room
    return limit
