"""Taking the printed lines off ruled and squared paper."""

from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from mark1.cards.pictures.filters import Strengths, border, greatest

Lines = NDArray[np.float64]
"""A row for each line: its height at the left and at the right, its darkness, and its votes."""

_PROBES = 40  # places along a line at which it is looked for
_FEWEST_VOTES, _OVER_CHANCE = 16, 12  # probes at which a line must show
_FEW_LINES, _MANY_LINES = 5, 9  # a drawing may have a few long straight lines of its own
_SHORTEST = 0.7  # of a line's usual length
_WIDTH = 5  # pixels
_CLOSE_WIDTH, _MARGIN, _TILT = 0.04, 0.08, 0.3  # of the picture's side

# Times a line's usual darkness.
_TRACES = 0.4  # what is left of it
_TAKEN_OFF = 0.6  # a pen that crosses it
_PEN = 1.35  # anything darker is not the line alone


def may_be_ruled(ink: Strengths, floor: float) -> bool:
    """Whether marks reach the picture's edge in four places, as two lines would."""
    marked = border(ink) > floor
    return bool(np.count_nonzero(marked > np.roll(marked, 1)) >= 4)


def without_ruling(ink: Strengths, floor: float) -> tuple[Strengths, float]:
    """The ink less the lines that run right across the sheet, and a floor above their traces."""
    if min(ink.shape) < _PROBES:
        return ink, floor
    lines = [_lines(way, floor, _WIDTH) for way in (ink, ink.T)]
    most = max(map(len, lines))
    found = _seen_close(ink, floor) if most < _MANY_LINES and may_be_ruled(ink, floor) else None
    if not found and most < _FEW_LINES:
        return ink, floor
    ruling, usual = found or _drawn(ink, lines, _WIDTH)
    pen_alone = np.where(ink > _PEN * ruling, ink - _TAKEN_OFF * ruling, 0)
    return pen_alone, max(floor, _TRACES * usual)


def _seen_close(ink: Strengths, floor: float) -> tuple[Strengths, float] | None:
    """A few wide lines are ruling if they leave the picture at both ends, and a pen is darker."""
    width = max(int(_CLOSE_WIDTH * max(ink.shape)), _WIDTH)
    crossing, inner = [], 0
    for way in (ink, ink.T):
        lines = _lines(way, floor, width)
        rows = lines[:, :2].astype(np.int64).clip(0, len(way) - 1)
        left, right = (greatest(edge[None], 2 * width + 1)[0] for edge in (way[:, 0], way[:, -1]))
        crosses = np.minimum(left[rows[:, 0]], right[rows[:, 1]]) > _TRACES * lines[:, 2]
        crosses &= np.ptp(rows, axis=1) < _TILT * way.shape[1]
        crossing.append(lines[crosses])
        inner += np.sum(abs(rows[crosses].mean(axis=1) / len(way) - 0.5) < 0.5 - _MARGIN)
    if inner < 2:
        return None  # the sides of a figure in a tight crop
    ruling, usual = _drawn(ink, crossing, width)
    pen = (ink > usual) & (ruling == 0)
    return (ruling, usual) if inner >= _FEW_LINES or pen.sum() > len(ink) / 2 else None


def _drawn(ink: Strengths, lines: list[Lines], width: int) -> tuple[Strengths, float]:
    """The level and the upright lines as a picture, and their usual darkness."""
    level, upright = lines
    usual, length = np.median(max(level, upright, key=len)[:, 2:], axis=0).tolist()
    drawn = Image.new("F", ink.shape[::-1])
    pen = ImageDraw.Draw(drawn)
    for left, right, darkness, _ in level[level[:, 3] > _SHORTEST * length].tolist():
        pen.line((0, left, drawn.width, right), darkness, width)
    for top, bottom, darkness, _ in upright[upright[:, 3] > _SHORTEST * length].tolist():
        pen.line((top, 0, bottom, drawn.height), darkness, width)
    return np.asarray(drawn), usual


def _lines(ink: Strengths, floor: float, thickest: int) -> Lines:
    """Each long, thin line within 45° of level, after Hough."""
    height, width = ink.shape
    half = thickest // 2 + 1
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
    return np.column_stack([heights - rise, heights + rise, darkness, best[heights]])
