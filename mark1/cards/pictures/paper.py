"""Finding the ink of a picture, and doing so quickly where it is one line on plain paper."""

import numpy as np

from mark1.cards.ink import BLANK, CUT, PALEST, Ink, cut_out, shades
from mark1.cards.pictures import filters
from mark1.cards.pictures.filters import FLAT, Grey

_LAMP = 24  # grey levels by which white paper may vary; on a board that is a deep shadow
_FRAME_DEPTH, _SMALLEST_FRAMED = 0.15, 0.1  # of the picture's side
_BOLD = 0.4  # of the pen's strength; a stroke that is nowhere so strong must be brought up
_LARGEST_PALE = 0.25  # of the picture; more may be a sheet on a desk


def find_ink(grey: Grey) -> Ink:
    """The ink of an upright picture. It may be darker or paler than its ground."""
    grey = _unframed(grey)
    darkest, lightest = int(grey.min()), int(grey.max())
    if lightest - darkest <= FLAT:
        return BLANK
    if plain := _on_plain_paper(grey, darkest, lightest):
        return plain
    from mark1.cards.pictures.grounds import on_any_ground  # scipy is slow to load

    return on_any_ground(grey, grey > (darkest + lightest) // 2)


def _unframed(grey: Grey) -> Grey:
    """What lies within four straight lines near the picture's edges, if a figure does."""
    depths = []
    for side in (grey, grey[::-1], grey.T, grey.T[::-1]):
        deep, along = (int(_FRAME_DEPTH * length) + 1 for length in side.shape)
        band = side[: deep + 1, along:-along].astype(np.int16)
        steps = (np.abs(band[1:] - band[:-1]) > _LAMP).sum(axis=1)
        lines = [
            n for n in np.flatnonzero(2 * steps > band.shape[1]) if np.ptp(band[n]) < 2 * _LAMP
        ]
        if not lines:
            return grey
        depths.append(lines[-1] + 2)  # a line's blurred rim goes with it
    top, bottom, left, right = depths
    inside = grey[top:-bottom, left:-right]
    # A bare margin round a large circle is no frame: its tone goes on into the corners.
    if not inside.size or (abs(filters.corners(inside) - band[lines[-1], 0]) > _LAMP).sum() < 3:
        return grey
    marks = np.abs(filters.middle(inside) - np.median(inside)) > _LAMP
    return inside if min(marks.any(0).mean(), marks.any(1).mean()) > _SMALLEST_FRAMED else grey


def _on_plain_paper(grey: Grey, darkest: int, lightest: int) -> Ink | None:
    """An even pen, with bare paper all the way round."""
    edge = filters.border(grey)
    low, high = int(edge.min()), int(edge.max())
    dark_ink = low - darkest >= lightest - high
    strength = max(low - darkest, lightest - high)
    if high - low > min(CUT * strength, _LAMP if dark_ink else FLAT):
        return None
    ink = low - np.minimum(grey, low) if dark_ink else np.maximum(grey, high) - high
    inked = ink > int(CUT * strength)
    faint = ink > max(int(PALEST * strength), FLAT)
    area = np.count_nonzero(inked)
    if not dark_ink and area > _LARGEST_PALE * grey.size:
        return None
    if (faint > filters.greatest(ink > int(_BOLD * strength), filters.rim_width(grey))).any():
        return None
    if area > filters.speck_size(grey) ** 2 and filters.in_one_piece(filters.halved(inked)):
        return cut_out(shades(ink, strength), inked)
    from mark1.cards.pictures.pieces import without_specks

    drawing = without_specks(inked)
    return None if drawing is None else cut_out(shades(ink, strength), drawing)
