"""Taking the printed lines off ruled and squared paper."""

from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from mark1.cards.pictures.filters import Strengths, greatest

_PROBES = 40  # places along a line at which it is looked for
_FEWEST_VOTES, _OVER_CHANCE = 16, 12  # probes at which a line must show
_FEWEST_LINES = 5  # a drawing may have a few long straight lines of its own
_SHORTEST = 0.7  # of a line's usual length
_WIDTH = 5  # pixels

# Times a line's usual darkness.
_TRACES = 0.4  # what is left of it
_TAKEN_OFF = 0.6  # a pen that crosses it
_PEN = 1.35  # anything darker is not the line alone


def without_ruling(ink: Strengths, floor: float) -> tuple[Strengths, float]:
    """The ink less the lines that run right across the sheet, and a floor above their traces."""
    if min(ink.shape) < _PROBES:
        return ink, floor
    level = _lines(ink, floor)
    upright = _lines(ink.T, floor)[:, [1, 0, 3, 2, 4, 5]]  # with x and y swapped back
    if max(len(level), len(upright)) < _FEWEST_LINES:
        return ink, floor
    usual, length = np.median(max(level, upright, key=len)[:, -2:], axis=0).tolist()
    drawn = Image.new("F", ink.shape[::-1])
    for *ends, darkness, votes in np.vstack([level, upright]).tolist():
        if votes > _SHORTEST * length:
            ImageDraw.Draw(drawn).line(ends, darkness, _WIDTH)
    ruling = np.asarray(drawn)
    pen_alone = np.where(ink > _PEN * ruling, ink - _TAKEN_OFF * ruling, 0)
    return pen_alone, max(floor, _TRACES * usual)


def _lines(ink: Strengths, floor: float) -> NDArray[np.float64]:
    """The ends, darkness and votes of each long, thin line within 45° of level, after Hough."""
    height, width = ink.shape
    half = _WIDTH // 2 + 1
    # The probes are spread by the golden ratio, so as not to keep step with a grid.
    columns = (np.arange(_PROBES) * (5**0.5 - 1) / 2 % 1 * width).astype(np.int64)
    strips = np.pad(ink[:, columns].T, ((0, 0), (width + half, width + half)))
    beside = np.maximum(strips[:, : -2 * half], strips[:, 2 * half :])
    strips = strips[:, half:-half]
    ridge = strips - beside > floor / 2
    ridge[:, 1:] |= ridge[:, :-1].copy()

    slopes = np.linspace(-1, 1, width // 2 | 1)
    starts = width + np.rint(np.outer(columns - width / 2, slopes)).astype(np.int64)
    windows = sliding_window_view(ridge.view(np.uint8), height, axis=1)
    votes = reduce(np.add, (windows[probe, at] for probe, at in enumerate(starts)))
    best = votes.max(axis=0)
    rank = best + np.arange(height) / height
    chance = ridge.sum() / height
    peaks = rank == greatest(rank[None], 2 * half + 1)[0]
    heights = np.flatnonzero(peaks & (best > max(_FEWEST_VOTES, chance + _OVER_CHANCE)))

    winners = votes[:, heights] == best[heights]
    chosen = (np.arange(len(slopes)) @ winners / winners.sum(axis=0)).round().astype(np.int64)
    rows = starts[:, chosen] + heights
    probes = np.arange(_PROBES)[:, None]
    along = np.maximum.reduce([strips[probes, rows + step] for step in (-1, 0, 1)])
    darkness = np.sort(along, axis=0)[-best[heights].astype(np.int64) // 2, np.arange(len(heights))]
    # A large drawing may be nearly as long as a line, but it is darker than the others.
    if heights.size:
        darkness = darkness.clip(0, _PEN * np.median(darkness))
    rise = slopes[chosen] * width / 2
    left, right = np.zeros(len(heights)), np.full(len(heights), width)
    return np.column_stack([left, heights - rise, right, heights + rise, darkness, best[heights]])
