"""Telling an even ground, on which ink is whatever differs from it, from a photograph."""

import numpy as np

from mark1.cards.ink import Ink
from mark1.cards.pictures import filters
from mark1.cards.pictures.filters import FLAT, Grey, Mask, Strengths, border, greatest, least
from mark1.cards.pictures.photos import lift_ink
from mark1.cards.pictures.pieces import find_drawing, islands
from mark1.cards.pictures.ruling import may_be_ruled, without_ruling

_GRAINY = 0.5  # grey levels of noise, above which a picture came from a camera or a scanner
_GRAIN_REACH = 4  # times the noise
_THUMBNAIL = 128  # pixels; in so small a picture, noise is JPEG's ripple and not a camera's grain
_RIPPLE, _PEN_VARIES = 0.1, 0.3  # of the contrast, within the ground and within the ink
_EDGE_VOTE, _PAPER_VOTES = 0.3, 0.6  # the edge's say beside the area's 1, and what paper needs
_STRAYS, _HOLE, _BAYS, _SHEET = 0.001, 0.002, 0.02, 0.4  # of the picture's area
_SLIVERS = 0.1  # the least share of paper that shows round a figure that fills the picture


def on_any_ground(grey: Grey, pale: Mask) -> Ink:
    """The ink of a picture, given which of its pixels are the paler ones."""
    steps = np.abs(np.diff(filters.sample(grey).ravel().astype(np.int16)))
    quiet = steps[steps <= _GRAIN_REACH * min(np.median(steps), FLAT) + 1]
    noise = float(quiet.sum()) / max(quiet.size, 1)
    grain = FLAT + _GRAIN_REACH * noise
    photo = noise > _GRAINY and max(grey.shape) > _THUMBNAIL
    ink = _on_even_ground(grey, pale, grain, photo)
    if ink is None:
        ink, floor = lift_ink(grey, noise)
        ink, floor = without_ruling(ink, floor)
        return find_drawing(ink, floor, photo=grey)
    floor = grain / 255
    if may_be_ruled(ink, floor):
        ink, floor = without_ruling(ink, floor)
    return find_drawing(ink, floor, photo=grey if photo else None)


def _on_even_ground(grey: Grey, pale: Mask, grain: float, photo: bool) -> Strengths | None:
    """Each pixel's distance from the ground, if the picture holds little but two tones."""
    dark_tone, pale_tone = filters.median(grey[~pale]), filters.median(grey[pale])
    contrast = pale_tone - dark_tone
    if contrast < 2 * grain:
        return None
    if _pale_is_paper(pale, photo, flat=pale_tone + FLAT >= grey.max()):
        ground, pen, inked = pale_tone, dark_tone, ~pale
    else:
        ground, pen, inked = dark_tone, pale_tone, pale
    ink = np.abs(grey - np.int16(ground))
    rim = filters.rim_width(grey)
    clear = greatest(pale, rim) == least(pale, rim)
    varies = int(_PEN_VARIES * contrast)
    in_ink = clear & inked & (np.abs(grey - np.int16(pen)) > varies)
    if (clear & ~pale).any():  # A darker pen shows that the dark patch is only a shadow.
        in_ink |= grey < max(dark_tone - varies, 0)
    on_ground = clear & ~inked & (ink > int(max(grain, _RIPPLE * contrast)))
    # Thin strays are pale strokes, but in a photo they may be the drawing, and the "ink" a shadow.
    strays = in_ink | (on_ground if photo else least(on_ground, rim))
    return ink / np.float32(255) if np.count_nonzero(strays) <= _STRAYS * grey.size else None


def _pale_is_paper(pale: Mask, photo: bool, flat: bool) -> bool:
    """The ground is the tone of which there is more, unless that is one filled shape.

    `flat` says that the pale tone is as even as paper, and not as uneven as chalk.
    """
    inner = filters.middle(pale)  # which no rough border reaches
    card = flat and inner.sum() < (1 - _SLIVERS) * pale.sum()  # a bold digit stays inside
    if _is_solid(~pale) or (card and filters.corners(inner).sum() > 1 and _is_solid(~inner)):
        return True
    if _is_solid(pale):
        return bool(photo and border(pale).any())  # a bare sheet, with the desk showing
    if pale.mean() + _EDGE_VOTE * border(pale).mean() > _PAPER_VOTES:
        return True
    # A small sheet on a dark desk is pale, and has something drawn on it.
    return bool(pale.mean() > _SHEET and _HOLE < islands(~pale).mean() < pale.mean() / 4)


def _is_solid(mask: Mask) -> bool:
    """Whether a mask is one patch over the middle, without holes or bays, and not the ground."""
    cropped = border(mask).mean() < 1 - _SLIVERS and filters.middle(mask).mean() > 1 - _HOLE
    is_ground = filters.corners(mask).sum() > 2 and not cropped
    height, width = mask.shape
    if is_ground or not mask[height // 2, width // 2]:
        return False
    bays = min((filters.between(way) > way).mean() for way in map(filters.sample, (mask, mask.T)))
    return bool(bays < _BAYS and islands(~mask).mean() < _HOLE)
