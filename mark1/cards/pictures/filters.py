"""The few operations on grids of pixels that finding ink is made of."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Strengths = NDArray[np.float32]

FLAT = 6  # grey levels by which an even ground may vary, besides its grain

_SAMPLED = 6400  # pixels
_RIM, _SPECK, _LARGEST_SPECK = 0.02, 0.012, 0.2  # of the picture's side
_THINNEST = 5  # pixels, of a rim or a mark


def rim_width(pixels: NDArray[Any]) -> int:
    """The side of a window that takes in the blur round a stroke."""
    return 2 * int(_RIM * max(pixels.shape)) + _THINNEST


def speck_size(pixels: NDArray[Any]) -> float:
    """The width under which a mark is a speck."""
    return max(_SPECK * max(pixels.shape), min(_THINNEST, _LARGEST_SPECK * max(pixels.shape)))


def border(pixels: NDArray[Any]) -> NDArray[Any]:
    """The outermost pixels, in order round the picture."""
    return np.concatenate([pixels[0], pixels[:, -1], pixels[-1, ::-1], pixels[::-1, 0]])


def corners(pixels: NDArray[Any]) -> NDArray[Any]:
    """The four pixels at the picture's corners."""
    return pixels[[0, 0, -1, -1], [0, -1, 0, -1]]


def middle(pixels: NDArray[Any]) -> NDArray[Any]:
    """All but the outer eighth on each side."""
    return pixels[tuple(slice(side // 8, side - side // 8) for side in pixels.shape)]


def sample(pixels: NDArray[Any]) -> NDArray[Any]:
    """An even grid of the pixels: enough for a median."""
    most = round(_SAMPLED ** (1 / pixels.ndim))
    return pixels[tuple(slice(None, None, side // most + 1) for side in pixels.shape)]


def median(grey: Grey) -> int:
    """Of a sample, and many times quicker than sorting it."""
    counts = np.bincount(sample(grey).ravel()).cumsum()
    return int(np.searchsorted(counts, counts[-1] / 2))


def between(mask: Mask) -> Mask:
    """What lies between the first and the last pixel of the mask in each row."""
    from_the_left = np.logical_or.accumulate(mask, axis=1)
    from_the_right = np.logical_or.accumulate(mask[:, ::-1], axis=1)[:, ::-1]
    return from_the_left & from_the_right


def greatest(pixels: NDArray[Any], window: int = 3) -> NDArray[Any]:
    """The greatest value in the square round each pixel; of a mask, the mask grown.

    Each step doubles the reach. It is not scipy's filter, for the reason given at `in_one_piece`.
    """
    height, width = pixels.shape
    half = window // 2
    wide = np.zeros((height + 2 * half, width + 2 * half), pixels.dtype)
    wide[half : half + height, half : half + width] = pixels
    reach = 1
    while reach < window:
        step = min(reach, window - reach)
        wide = np.maximum(wide[step:], wide[:-step])
        wide = np.maximum(wide[:, step:], wide[:, :-step])
        reach += step
    return wide


def least(pixels: NDArray[Any], window: int = 3) -> NDArray[Any]:
    """The least value in the square round each pixel, of bytes or a mask."""
    return ~greatest(~pixels, window)


def halved(pixels: NDArray[Any]) -> NDArray[Any]:
    """The greatest value in each square of four pixels. An odd last row or column is left out."""
    rows = np.maximum(pixels[:-1:2], pixels[1::2])
    return np.maximum(rows[:, :-1:2], rows[:, 1::2])


def in_one_piece(mask: Mask) -> bool:
    """Whether a mask is all connected. Most cards need no more.

    The mask becomes the bits of one integer, and its lowest bit is spread to its neighbours.
    Not loading scipy for this saves a third of `mark1 classify` on a drawing.
    """
    row = mask.shape[1] + 1
    apart = np.zeros((len(mask), row), np.bool_)
    apart[:, 1:] = mask
    everything = int.from_bytes(np.packbits(apart).tobytes())
    reached = everything & -everything
    before = 0
    while reached != before:
        before = reached
        wide = reached | reached << 1 | reached >> 1
        reached = (wide | wide << row | wide >> row) & everything
    return reached == everything
