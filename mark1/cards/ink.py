"""What is kept of a picture: its ink, told from the paper and cut out."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

INK_SIDE = 60
"""Pixels along the longer side of what is kept: three for each photocell of the usual retina."""

CUT = 0.35
"""A pixel is inked if it has this share of the pen's strength."""

PALEST = 0.14
"""The palest stroke that counts, as a share of the pen's strength."""

GREY = np.zeros(2)
"""The `tint` of a picture with no colour."""

_GRAIN = 0.15
"""Ink this near to none, as a share of the pen's strength, is none; and this near to full, full."""

_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1).astype(np.float32)
_PIXEL_RIM = (1 + _DIRECTIONS) / np.float32(2)


@dataclass(frozen=True, eq=False, slots=True, weakref_slot=True)
class Ink:
    """The ink of one card, from 0 (paper) to 255, whatever the colours were."""

    whole: NDArray[np.uint8]
    """The whole card."""
    close_up: NDArray[np.uint8]
    """The drawing alone."""
    outline: NDArray[np.float32]
    """Where a band stretched round the drawing would lie: (x, y) in the pixels of `close_up`."""
    scene: NDArray[np.uint8]
    """The darkness of the whole picture as a camera sees it, with no ink told from paper."""
    tint: NDArray[np.float64] = field(default_factory=lambda: GREY)
    """How blue and how red the picture is on the whole. No photocell sees it."""

    @property
    def blank(self) -> bool:
        """Whether the card has nothing on it."""
        return self.close_up.size == 0

    def seen_in(self, grey: NDArray[np.uint8], tint: NDArray[np.float64]) -> "Ink":
        """The same ink, with the picture that it was found in."""
        return Ink(self.whole, self.close_up, self.outline, ~_shrunk(grey), tint)


_BARE = np.zeros((1, 1), np.uint8)
BLANK = Ink(_BARE, np.zeros((0, 0), np.uint8), _DIRECTIONS, _BARE)


def shades(ink: NDArray[Any], strength: Any) -> NDArray[np.uint8]:
    """Ink from 0 to 255, with the paper's grain taken off and the pen's unevenness levelled."""
    span = 1 - 2 * _GRAIN
    scaled = ink * np.asarray(255 / (span * strength), np.float32) - np.float32(255 * _GRAIN / span)
    return scaled.clip(np.float32(0), np.float32(255), out=scaled).astype(np.uint8)


def cut_out(ink: NDArray[np.uint8], drawing: NDArray[np.bool_]) -> Ink:
    """Keep a card's ink, given which of its pixels belong to the drawing."""
    rows = np.nonzero(drawing.any(axis=1))[0]
    if not rows.size:
        return BLANK
    inked = drawing.take(rows, axis=0)
    starts = inked.argmax(axis=1)
    ends = inked.shape[1] - 1 - inked[:, ::-1].argmax(axis=1)
    left, top = max(min(starts.tolist()) - 1, 0), max(int(rows[0]) - 1, 0)
    box = ink[top : rows[-1] + 2, left : max(ends.tolist()) + 2]
    whole, close_up = _shrunk(ink), _shrunk(box)
    if whole is not ink:
        close_up = close_up.copy()  # a view would keep the large picture in memory

    rim = np.empty((2 * len(rows), 2), np.float32)
    rim[:, 0] = np.concatenate([starts, ends]) - left
    rim[:, 1] = np.concatenate([rows, rows]) - top
    outline = rim.take(_DIRECTIONS.dot(rim.T).argmax(axis=1), axis=0) + _PIXEL_RIM
    if close_up.shape != box.shape:
        outline *= np.divide(close_up.shape, box.shape)[::-1]
    return Ink(whole, close_up, outline, whole)


def _shrunk(ink: NDArray[np.uint8]) -> NDArray[np.uint8]:
    height, width = ink.shape
    scale = INK_SIDE / max(height, width)
    if scale >= 0.75:
        return ink  # near enough, and resizing would take longer than all the rest
    # Thinner than three pixels, a single stroke could fall between the camera's samples.
    size = max(round(width * scale), 3), max(round(height * scale), 3)
    return np.asarray(Image.fromarray(ink).resize(size, Image.Resampling.BILINEAR, reducing_gap=2))
