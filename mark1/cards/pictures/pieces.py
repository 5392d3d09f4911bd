"""Which of the marks on a card are the drawing, and which are specks or lie along its edges."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from mark1.cards.ink import BLANK, CUT, PALEST, Ink, cut_out, shades
from mark1.cards.pictures import filters
from mark1.cards.pictures.filters import Grey, Mask, Strengths, between, border, greatest, least

_NEIGHBOURS = np.ones((3, 3), np.bool_)
_MARGIN = 0.07  # of the side: what keeps this near to the edge is likely a frame or the desk
_CLEAR = 0.2  # and what lies this far in is not
_STREAK = 0.09  # of the side: how far in a stray mark may reach
_CRUMB = 0.0035  # of the side: what is left of a ruled line is thin, short and faint
_HUGGING = 0.15  # of the edge, covered by a piece that lies along it
_SIDE = 0.3  # of the edge: a figure may stand on one side, but the desk lies along more
_SIZEABLE = 1.5  # times a speck
_CLOSED = 0.25  # of the square on its longer side, enclosed by a figure that is whole
_UNBROKEN = 0.93  # of what its rows or its columns enclose, enclosed by both
_LARGE, _CRISP_WITHIN = 200, 7  # pixels
_CRISP = 0.45  # of the contrast that a sharp edge has
_PEN_PERCENTILE, _RIM_PERCENTILE = 85, 25
_LEVELS = np.array([1, 0.1])  # of the strongest mark, at which the pen is sought in a photo
_CLEARLY_BETTER, _SPOILT, _TOUCHING = 1.5, 0.05, 0.1  # times a score
_SHORTEST_STROKE, _FURTHEST_STROKE = 0.12, 1.5  # of the main piece, and of its own length


class _Pieces(NamedTuple):
    """The connected marks that are stronger than `level`. Piece `i` has the number `i + 1`."""

    level: float
    numbers: NDArray[np.int32]
    boxes: NDArray[np.int64]
    strengths: NDArray[np.float64]
    marginal: Mask
    hugging: Mask
    main: int
    score: float
    """How much like a drawing the main piece is."""


def numbered(mask: Mask) -> tuple[NDArray[np.int32], int]:
    """The connected pieces of a mask, numbered from 1, and how many there are."""
    return ndimage.label(mask, _NEIGHBOURS, np.int32)


def islands(mask: Mask) -> Mask:
    """The parts of a mask that do not reach the edge."""
    numbers, count = numbered(mask)
    return (np.bincount(border(numbers), minlength=count + 1) == 0).take(numbers) & mask


def without_specks(inked: Mask) -> Mask | None:
    """The drawing among these marks, or None if there is none or some lie in the margin."""
    pieces = _pieces(inked.astype(np.float32), 0, strict=False)
    return _gather(pieces, ~pieces.marginal) if pieces.score and not pieces.marginal.any() else None


def find_drawing(ink: Strengths, floor: float, photo: Grey | None) -> Ink:
    """Cut out the drawing from a map of ink in which anything under `floor` may be noise."""
    # Pieces are sought at half size, which is quicker and closes the gaps in a faint line.
    large = min(ink.shape) > _LARGE
    strict = photo is not None
    coarse = filters.halved(ink) if large else ink
    # In a photo the darkest thing may be a speck or the desk, so the pen may be much paler.
    shares = _LEVELS if strict else _LEVELS[:1]
    levels = np.unique((CUT * ink.max() * shares).clip(floor)).tolist()
    above = cache(lambda level: _pieces(coarse, level, strict))
    best, *others = map(above, reversed(levels))
    for pieces in others:
        if pieces.score > _CLEARLY_BETTER * best.score:
            best = pieces
    if not best.score:
        return BLANK
    main_piece = coarse[best.numbers == best.main + 1].astype(np.float64)
    pen = float(np.percentile(main_piece, _PEN_PERCENTILE))
    # Take in the pale strokes too, unless that joins the drawing to the desk.
    pieces = above(max(min(max(PALEST * pen, 2 * floor), CUT * pen), floor))
    if (
        pieces.score < _SPOILT * best.score
        or pieces.marginal[pieces.main] > best.marginal[best.main]
    ):
        pieces = best
    drawing = _drawing(pieces, strict)
    if strict and pen < 2 * floor and 2 * np.sum(pieces.numbers == pieces.main + 1) < drawing.sum():
        return BLANK  # grain, or crumbs of the ruling

    if large:
        drawing = drawing.repeat(2, axis=1).repeat(2, axis=0)
    near = greatest(drawing)
    (box,) = ndimage.find_objects(greatest(near, _CRISP_WITHIN).view(np.uint8))
    # A pale stroke is measured against itself, and so shows as clearly as a dark one.
    marks = np.where(near[box], ink[box], 0)
    nearby = greatest(marks, filters.rim_width(ink)).clip(pieces.level, pen)
    drawing[box] &= marks > np.maximum(CUT * nearby, pieces.level)
    shaded = np.zeros(drawing.shape, np.uint8)
    shaded[box] = shades(marks, nearby)
    if photo is not None and not _is_crisp(photo[box], drawing[box], nearby):
        return BLANK
    return cut_out(shaded, drawing)


def _is_crisp(grey: Grey, drawing: Mask, ink: Strengths) -> bool:
    """Whether most of a mark's rim is as sharp as a pen's, and not a smudge's or a shadow's."""
    rim = np.nonzero(drawing > least(drawing))
    palest, darkest = greatest(grey, _CRISP_WITHIN)[rim], least(grey, _CRISP_WITHIN)[rim]
    contrast = (palest - darkest) / (palest + 1.0) * (1 + 1 / ink[rim])
    return bool(contrast.size and np.percentile(contrast, _RIM_PERCENTILE) > _CRISP)


def _pieces(ink: Strengths, level: float, strict: bool) -> _Pieces:
    """If `strict`, as in a photo, crumbs and what lies along one side cannot be the drawing."""
    inked = ink > level
    numbers, count = numbered(inked)
    found = [(y.start, x.start, y.stop, x.stop) for y, x in ndimage.find_objects(numbers)]
    boxes = np.array(found, np.int64).reshape(-1, 4)
    sizes = boxes[:, 2:] - boxes[:, :2]
    places = np.flatnonzero(inked)
    piece = numbers.ravel()[places] - 1
    areas = np.bincount(piece)

    def mean(values: NDArray[Any]) -> NDArray[np.float64]:
        return np.bincount(piece, values) / areas

    height, width = ink.shape
    y, x = np.divmod(places, width)
    depths = mean(0.5 - np.maximum(abs((y + 0.5) / height - 0.5), abs((x + 0.5) / width - 0.5)))
    x, y = x - mean(x)[piece], y - mean(y)[piece]
    # Large for a figure, and small for a straight line at any angle. A pixel's own is 1/12.
    spreads = np.sqrt((mean(x * x) + 1 / 12) * (mean(y * y) + 1 / 12) - mean(x * y) ** 2)
    strengths = mean(ink.ravel()[places])
    edge = border(numbers)
    hugs = np.bincount(edge, minlength=count + 1)[1:] / len(edge)

    spanning = (sizes > (1 - 2 * _MARGIN) * np.array(ink.shape)).all(axis=1)
    # A frame or the desk lies round something else. What fills the picture alone is a tight crop.
    extents = sizes.max(axis=1) / filters.speck_size(ink)
    alone = np.count_nonzero(extents > _SIZEABLE) == 1
    tight = spanning & alone & (hugs < _SIDE)
    depths[tight], hugs[tight] = _CLEAR, 0
    hugging = hugs > _HUGGING

    scores = spreads * strengths**2 * np.minimum(depths / _CLEAR, 1) ** 3
    marginal = (hugs > 0) | (depths < _MARGIN)
    penalties = np.where(hugs > 0, 1, 0)
    if strict:
        penalties[hugging] += 2
    scores *= _TOUCHING**penalties
    scores[extents < 1] = 0
    if strict:
        scores[depths <= np.where(spanning, _MARGIN / 2, _MARGIN)] = 0
        scores[spreads * strengths <= (_CRUMB * max(ink.shape)) ** 2] = 0
    main = int(scores.argmax()) if count else 0
    return _Pieces(level, numbers, boxes, strengths, marginal, hugging, main, scores.max(initial=0))


def _drawing(pieces: _Pieces, strict: bool) -> Mask:
    """The main piece with its other strokes. A figure that is whole needs none from the margin."""
    drawing = _gather(pieces, ~pieces.marginal)
    at_the_edge = pieces.marginal[pieces.main]
    others = pieces.marginal.sum() > at_the_edge
    rough = at_the_edge and (others or pieces.hugging[pieces.main])
    if rough:
        trimmed = _trimmed(drawing)
        if _is_whole(trimmed, _UNBROKEN):
            return trimmed
    if not others or _is_whole(drawing):
        return drawing
    stray = pieces.marginal if strict else pieces.hugging
    return _gather(pieces, ~stray | at_the_edge)


def _is_whole(drawing: Mask, unbroken: float = 0) -> bool:
    """Whether it encloses an area, and if so asked, with few gaps."""
    across, down = between(drawing), between(drawing.T).T
    extent = max(drawing.any(axis=0).sum(), drawing.any(axis=1).sum(), _CLEAR * len(drawing))
    return bool((across & down).sum() > max(_CLOSED * extent**2, unbroken * (across | down).sum()))


def _trimmed(drawing: Mask) -> Mask:
    """Less the streaks that hang on to it. A figure only narrows as it nears the edge."""
    kept = drawing.copy()
    for side in (kept, kept[::-1], kept.T, kept.T[::-1]):
        deep, along = (int(_STREAK * length) for length in side.shape)
        entering = np.zeros_like(side[:1])
        off_the_corners = slice(along, side.shape[1] - along)
        entering[0, off_the_corners] = side[deep, off_the_corners]
        side[:deep] &= between(entering)
    numbers, _ = numbered(kept)
    kept &= np.isin(numbers, filters.middle(numbers))
    # If all that went lay close to what stays, it was the figure's own rim in a tight crop.
    return kept if (drawing > greatest(kept, 2 * deep + 1)).any() else drawing


def _gather(pieces: _Pieces, allowed: Mask) -> Mask:
    """The main piece, and the allowed strokes that lie no further off than they are long."""
    boxes, main = pieces.boxes, pieces.main
    extents = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    # The paler a stroke is, the longer it must be.
    weights = extents * np.minimum(pieces.strengths / pieces.strengths[main], 1)
    allowed = allowed & (weights > _SHORTEST_STROKE * extents[main])
    kept = np.arange(len(boxes)) == main
    while True:
        start, stop = boxes[kept, :2].min(axis=0), boxes[kept, 2:].max(axis=0)
        gaps = np.maximum(boxes[:, :2] - stop, start - boxes[:, 2:]).max(axis=1)
        joining = allowed & ~kept & (gaps <= _FURTHEST_STROKE * np.minimum(weights, extents[main]))
        if not joining.any():
            return np.append(False, kept).take(pieces.numbers)
        kept |= joining
