"""Lifting the ink off a photograph or a scan, whatever the light and the paper."""

import numpy as np
from PIL import Image, ImageFilter, ImageOps
from scipy import ndimage

from mark1.cards.pictures.filters import Grey, Strengths, greatest, least, median, middle, sample
from mark1.cards.pictures.pieces import islands, numbered

_WIDEST_STROKE = 1 / 14  # of the picture; anything wider is a filled shape, a shadow or the desk
_NARROWEST_WINDOW, _FLOOD_SIDE, _RIM = 11, 120, 5  # pixels
_BARE_PERCENTILE = 90
_DEEP_SHADE, _SHALLOWEST_FILL = 0.55, 1 / 8  # of the paper's brightness
_GRAIN, _NOISE_FLOOR = 2.5, 5  # times the noise
_SHARP = 0.6  # of a patch's depth, gained within its rim

# Grey levels.
_FAINTEST = 8  # by which the faintest pencil differs from its paper
_BOARD_GLOW = 15  # added to a board's own, since a ratio to pure black means nothing
_BOARD, _PAPER = 80, 140  # a ground under the first is likely a board, and over the second is not
_FLOOD_STEP = 16


def lift_ink(grey: Grey, noise: float) -> tuple[Strengths, float]:
    """How far ink stands out from the paper at each pixel, and how far noise may."""
    window = max(int(max(grey.shape) * _WIDEST_STROKE) | 1, _NARROWEST_WINDOW)
    dark_ink = _dark_ink(grey, window)
    tones = grey if dark_ink else ~grey
    # With paper all round, a stroke along the edge of a tight crop is still a stroke.
    bare = int(np.percentile(sample(tones), _BARE_PERCENTILE))
    padded = np.pad(tones, window, constant_values=bare)
    paper = least(greatest(padded, window), window)[window:-window, window:-window]
    paper = _under_filled_shapes(paper)

    # A shadow dims ink and paper alike, so their ratio stays. In deep shade and on a dark
    # desk it would only magnify the grain.
    usual = max(bare, 1) if dark_ink else 255 - bare + _BOARD_GLOW
    light = np.maximum(paper if dark_ink else ~paper, np.full_like(paper, _DEEP_SHADE * usual + 1))
    grain = np.full_like(paper, round(_GRAIN * noise))
    ink = np.divide(np.maximum(paper - tones, grain) - grain, light, dtype=np.float32)
    return ink, max(_NOISE_FLOOR * noise, _FAINTEST) / usual


def _dark_ink(grey: Grey, window: int) -> bool:
    """Whether the marks in the middle are darker than what they are drawn on."""
    inner = middle(grey)
    level = max(median(grey), median(inner))
    if level > _PAPER:
        return True
    blurred = np.asarray(Image.fromarray(inner).filter(ImageFilter.BoxBlur(window // 2)))
    # Cubed, a line outweighs its ground, while the two sides of a shadow's edge cancel.
    lift = np.subtract(inner, blurred, dtype=np.float32)
    cubes = lift * lift * lift
    return bool(-cubes[cubes < 0].sum() * level > cubes[cubes > 0].sum() * _BOARD)


def _under_filled_shapes(paper: Grey) -> Grey:
    """Put paper back under each dark patch that has a sharp rim and lies clear of the edge.

    Shadows and the desk reach the edge, so they stay part of the paper.
    """
    step = max(max(paper.shape) // _FLOOD_SIDE, 1)
    coarse = paper[::step, ::step]
    banks = np.minimum(_banks(coarse), _banks(coarse.T).T)
    if (banks - coarse).max() <= 2 * _FAINTEST:
        return paper  # no patch is deeper than its banks, and most pictures have none
    # Flood the picture: a patch fills up to the level at which it would drain off the edge.
    flooded = coarse.copy()
    for level in range(int(coarse.min()) + _FLOOD_STEP, int(coarse.max()), _FLOOD_STEP):
        flooded[islands(coarse < level)] = level
    depth = flooded - coarse
    patches, count = numbered(depth > np.maximum(_SHALLOWEST_FILL * flooded, 2 * _FAINTEST))
    if not count:
        return paper
    each = np.arange(1, count + 1)
    rims = np.where(greatest(patches == 0), patches, 0)
    rise = ndimage.mean(greatest(coarse, _RIM) - least(coarse, _RIM), rims, each)
    sharp = np.append(False, rise > _SHARP * ndimage.mean(depth, patches, each))
    lifted = Image.fromarray(greatest(np.where(sharp[patches], flooded, 0)))
    fine = np.asarray(ImageOps.scale(lifted, step, Image.Resampling.NEAREST))
    return np.maximum(paper, fine[: paper.shape[0], : paper.shape[1]])


def _banks(grey: Grey) -> Grey:
    """The brightest pixel on the way to the top or to the bottom, whichever is darker."""
    return np.minimum(np.maximum.accumulate(grey), np.maximum.accumulate(grey[::-1])[::-1])
